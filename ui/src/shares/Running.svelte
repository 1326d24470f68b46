<!-- The commands that run now, each with a button that stops it. -->
<script lang="ts">
  import { request } from "../api";
  import type { ShareStatus } from "../bindings";
  import Action from "../components/Action.svelte";
  import { clock } from "../format";
  import { t } from "../i18n";

  let { shares }: { shares: ShareStatus[] } = $props();
  const running = $derived(shares.flatMap(({ name, activity }) => activity.running.map((command) => ({ share: name, ...command }))));
</script>

{#if running.length > 0}
  <ul class="running" aria-label={t("running.title")}>
    {#each running as { share, id, command, since, in_background } (`${share}/${id}`)}
      <li class="row">
        <div class="grow">
          <p class="clip" title={command}><code>{command}</code></p>
          <p class="muted small clip">
            {shares.length > 1 ? `${share} · ` : ""}{t(in_background ? "running.in-background" : "running.since", { time: clock(since) })}
          </p>
        </div>
        <Action label={t("running.stop")} icon="stop" look="compact" run={() => request("stop_command", { share, id })} />
      </li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    flex: none;
    max-height: 26vh;
    padding: 4px 0;
    overflow-y: auto;
    border-radius: var(--radius);
    background: var(--accent-wash);
  }

  li {
    gap: 12px;
    padding: 6px 14px;
  }

  code {
    font-size: 13px;
  }
</style>
