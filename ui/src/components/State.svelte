<script lang="ts">
  import type { AutomationStatus, ShareState } from "../bindings";
  import { t } from "../i18n";

  let { state }: { state: ShareState | AutomationStatus["state"] } = $props();
</script>

<span class="state small {state}">{t(`state.${state}`)}</span>

<style>
  .state {
    color: var(--muted);
    font-weight: 500;
    white-space: nowrap;
  }

  .state::before {
    content: "";
    display: inline-block;
    width: 8px;
    height: 8px;
    margin-right: 6px;
    border: 1.5px solid;
    border-radius: 50%;
    box-sizing: border-box;
  }

  .connected,
  .idle {
    color: var(--good);
  }

  .local,
  .running,
  .connecting {
    color: var(--accent);
  }

  .blocked,
  .retrying,
  .attention {
    color: var(--warn);
  }

  :is(.connected, .idle, .running, .local, .attention)::before {
    background: currentColor;
  }
</style>
