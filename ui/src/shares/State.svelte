<script lang="ts">
  import type { ShareStatus } from "../bindings";
  import { t } from "../i18n";

  let { share }: { share: ShareStatus } = $props();
</script>

<span class="state small {share.state}">{t(`state.${share.state}`)}</span>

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

  .connected {
    color: var(--good);
  }

  .local,
  .connecting {
    color: var(--accent);
  }

  .retrying,
  .attention {
    color: var(--warn);
  }

  :is(.connected, .local, .attention)::before {
    background: currentColor;
  }
</style>
