<script lang="ts">
  import { request } from "../api";
  import type { ActivityEntry } from "../bindings";
  import Action from "../components/Action.svelte";
  import Dialog from "../components/Dialog.svelte";
  import Exact from "../components/Exact.svelte";
  import Notice from "../components/Notice.svelte";
  import { explain } from "../errors";
  import { Task } from "../feedback.svelte";
  import { exactly } from "../format";
  import { t } from "../i18n";
  import Diff from "./Diff.svelte";
  import Sentence from "./Sentence.svelte";

  interface Props {
    entry: ActivityEntry;
    undo: (entry: ActivityEntry) => Promise<void>;
    undoSince: (entry: ActivityEntry) => void;
    onclose: () => void;
  }
  let { entry, undo, undoSince, onclose }: Props = $props();
  const task = new Task();
  const isChange = $derived(entry.undoable || entry.undone);
</script>

<Dialog title={exactly(entry.time)} {onclose} wide>
  <p class="sentence"><Sentence {entry} /></p>
  <dl class="small">
    <dt>{t("csv.share")}</dt>
    <dd>{entry.share}</dd>
    {#if entry.paths.some(Boolean)}
      <dt>{t("csv.paths")}</dt>
      <dd>
        {#each entry.paths as path, index (index)}<p><bdi>{path}</bdi></p>{/each}
      </dd>
    {/if}
    <dt>{t("csv.via")}</dt>
    <dd>{t(`via.${entry.via}`)}{entry.client && ` (${entry.client})`}</dd>
    <dt>{t("csv.outcome")}</dt>
    <dd>{t(entry.undone ? "outcome.undone" : `outcome.${entry.outcome}`)}</dd>
    <dt>{t("csv.detail")}</dt>
    <dd><code>{[entry.tool, entry.detail].filter(Boolean).join(": ")}</code></dd>
  </dl>
  {#if entry.command !== null}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="command" role="group" aria-label={t("csv.command")} tabindex="0"><Exact text={entry.command} /></div>
  {/if}
  {#if isChange}
    {#await request("diff", { id: entry.id }) then diff}
      {#if diff}<Diff {diff} />{/if}
    {:catch thrown}
      <Notice {...explain(thrown)} />
    {/await}
  {/if}
  {#if task.failure}<Notice tone="bad" {...task.failure} />{/if}
  <div class="row">
    <button class="button" onclick={onclose}>{t("common.close")}</button>
    <span class="grow"></span>
    {#if entry.undoable}
      <Action label={t("undo.since-here")} look="quiet" run={() => undoSince(entry)} />
      <Action label={t("undo.action")} icon="undo" look="primary" run={() => task.run(() => undo(entry))} />
    {/if}
  </div>
</Dialog>

<style>
  .sentence {
    display: flex;
    font-size: 15px;
  }

  .command {
    max-height: min(280px, 34vh);
    padding: 10px 12px;
    overflow-y: auto;
    border-radius: var(--radius);
    background: var(--sunken);
    outline-offset: -2px;
  }

  dl {
    display: grid;
    grid-template-columns: max-content 1fr;
    gap: 3px 20px;
  }

  dt {
    color: var(--muted);
  }
</style>
