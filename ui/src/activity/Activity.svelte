<script lang="ts">
  import { listen } from "@tauri-apps/api/event";
  import { request } from "../api";
  import { app } from "../app.svelte";
  import type { ActivityEntry } from "../bindings";
  import Action from "../components/Action.svelte";
  import Empty from "../components/Empty.svelte";
  import Icon from "../components/Icon.svelte";
  import Notice from "../components/Notice.svelte";
  import Page from "../components/Page.svelte";
  import { say } from "../feedback.svelte";
  import { counted, t } from "../i18n";
  import Running from "../shares/Running.svelte";
  import Details from "./Details.svelte";
  import List from "./List.svelte";
  import { Timeline } from "./timeline.svelte";
  import UndoSince from "./UndoSince.svelte";

  const TYPING_PAUSE_MILLISECONDS = 150;

  let typed = $state("");
  let text = $state("");
  let share = $state("");
  let changes_only = $state(false);
  let opened = $state.raw<ActivityEntry>();
  let undoing = $state.raw<{ from?: ActivityEntry }>();

  const filter = $derived({ share: share || null, text: text || null, changes_only });
  const timeline = $derived(new Timeline(filter));
  const isFiltered = $derived(Boolean(share || text || changes_only));

  $effect(() => timeline.loadNewest());
  $effect(() => {
    const wanted = typed.trim();
    const timer = setTimeout(() => (text = wanted), TYPING_PAUSE_MILLISECONDS);
    return () => clearTimeout(timer);
  });
  $effect(() => {
    const listening = listen("activity", () => timeline.loadNewest());
    return () => void listening.then((stop) => stop());
  });

  function undone(ids: number[]) {
    timeline.markUndone(ids);
    opened = undoing = undefined;
    say(counted("undo.done", ids.length));
  }

  async function undo({ id }: ActivityEntry) {
    await request("undo", { id });
    undone([id]);
  }

  function undoSince(from?: ActivityEntry) {
    undoing = { from };
    opened = undefined;
  }

  async function exportCsv() {
    const count = await request("export_activity", { query: { ...filter, before: null, limit: 0 } });
    if (count !== null) say(counted("activity.exported", count));
  }
</script>

<!-- Other Hubport processes log too, and send no event. -->
<svelte:window onfocus={() => timeline.loadNewest()} />

<Page title={t("activity.title")} filling>
  {#snippet tools()}
    <Action label={t("undo.since")} icon="undo" disabled={app.snapshot.shares.length === 0} run={() => undoSince()} />
    <Action label={t("activity.export")} icon="download" disabled={!timeline.rows?.length} run={exportCsv} />
  {/snippet}

  <Running shares={app.snapshot.shares} />
  <div class="filters row">
    <div class="search grow">
      <Icon name="search" size={16} />
      <input type="search" aria-label={t("activity.search")} placeholder={t("activity.search")} spellcheck="false" bind:value={typed} />
    </div>
    <select aria-label={t("csv.share")} bind:value={share}>
      <option value="">{t("activity.all-shares")}</option>
      {#each app.snapshot.shares as { name } (name)}<option>{name}</option>{/each}
    </select>
    <label class="row"><input type="checkbox" bind:checked={changes_only} />{t("activity.changes-only")}</label>
  </div>

  {#if timeline.failure}<Notice tone="bad" {...timeline.failure} />{/if}
  {#if timeline.rows?.length}
    {#key timeline}
      <List rows={timeline.rows} more={() => timeline.loadOlder()} open={(entry) => (opened = entry)} {undo} />
    {/key}
  {:else if timeline.rows}
    {const kind = $derived(isFiltered ? "no-match" : "empty")}
    <Empty icon={isFiltered ? "search" : "clock"} title={t(`activity.${kind}`)} text={t(`activity.${kind}-text`)} />
  {:else if text && !timeline.failure}
    <p class="row muted" role="status"><Icon name="busy" size={16} />{t("activity.searching")}</p>
  {/if}
</Page>

{#if opened}
  <Details entry={opened} {undo} {undoSince} onclose={() => (opened = undefined)} />
{:else if undoing}
  <UndoSince from={undoing.from} preferred={share} {undone} onclose={() => (undoing = undefined)} />
{/if}

<style>
  .filters {
    gap: 10px;
  }

  .search {
    position: relative;
  }

  .search :global(svg) {
    position: absolute;
    top: 9px;
    left: 10px;
    color: var(--muted);
  }

  .search input {
    width: 100%;
    padding-left: 33px;
  }

  select {
    max-width: 170px;
  }

  label {
    flex: none;
    margin-left: 4px;
  }
</style>
