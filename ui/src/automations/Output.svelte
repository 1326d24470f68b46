<!-- What a run gave: its error, its result and its log. -->
<script lang="ts">
  import type { RunOutput } from "../bindings";
  import { t } from "../i18n";

  let { output }: { output: RunOutput } = $props();
  const parts = $derived(
    (
      [
        ["error", output.error],
        ["result", output.result === "null" ? null : output.result],
        ["log", output.logs.join("\n")],
      ] as const
    ).filter(([, text]) => text),
  );
</script>

{#each parts as [part, text] (part)}
  <div class={part}>
    <p class="muted small">{t(`output.${part}`)}</p>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <pre role="group" aria-label={t(`output.${part}`)} tabindex="0">{text}</pre>
  </div>
{:else}
  <p class="muted">{t("output.none")}</p>
{/each}

<style>
  pre {
    max-height: min(240px, 30vh);
    margin-top: 3px;
    padding: 8px 12px;
    overflow-y: auto;
    border-radius: 8px;
    background: var(--sunken);
    font: 12.5px/1.5 var(--mono);
    white-space: pre-wrap;
    outline-offset: -2px;
    cursor: text;
  }

  .error pre {
    background: var(--bad-wash);
  }
</style>
