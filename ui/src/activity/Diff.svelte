<!-- A unified diff, without the headers that only programs read. -->
<script lang="ts">
  import { counted, t } from "../i18n";

  let { diff }: { diff: string } = $props();
  const MAX_LINES = 1000;
  const MAX_LINE_LENGTH = 2000;

  const lines = $derived.by(() => {
    const all = diff.split(/\r?\n/);
    return all.slice(all.findIndex((line) => line.startsWith("@@")) + 1).filter((line) => line && !line.startsWith("\\"));
  });

  function content(line: string): string {
    return line.length > MAX_LINE_LENGTH ? `${line.slice(1, MAX_LINE_LENGTH)} …` : line.slice(1);
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="diff card" role="group" aria-label={t("diff.title")} tabindex="0">
  {#each lines.slice(0, MAX_LINES) as line, index (index)}
    {#if line.startsWith("@@")}
      <hr />
    {:else if line.startsWith("+")}
      <ins><span class="unseen">{t("diff.added")}</span>{content(line)}</ins>
    {:else if line.startsWith("-")}
      <del><span class="unseen">{t("diff.removed")}</span>{content(line)}</del>
    {:else}
      <p>{content(line)}</p>
    {/if}
  {/each}
  {#if lines.length > MAX_LINES}<p class="muted">{counted("diff.more", lines.length - MAX_LINES)}</p>{/if}
</div>

<style>
  .diff {
    max-height: min(280px, 34vh);
    padding: 6px 0;
    overflow-y: auto;
    font: 12.5px/20px var(--mono);
  }

  p,
  ins,
  del {
    position: relative;
    display: block;
    min-height: 20px;
    padding: 0 12px 0 30px;
    text-decoration: none;
    white-space: pre-wrap;
  }

  ins {
    background: var(--good-wash);
  }

  del {
    background: var(--bad-wash);
  }

  ins::before,
  del::before {
    content: "+";
    position: absolute;
    left: 12px;
    color: var(--good);
  }

  del::before {
    content: "−";
    color: var(--bad);
  }

  hr {
    margin: 6px 0;
    border: 0;
    border-top: 1px dashed var(--edge);
  }
</style>
