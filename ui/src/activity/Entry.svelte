<script lang="ts">
  import type { ActivityEntry } from "../bindings";
  import Action from "../components/Action.svelte";
  import Icon from "../components/Icon.svelte";
  import { clock, parentOf } from "../format";
  import { t } from "../i18n";
  import Sentence from "./Sentence.svelte";

  let { entry, open, undo }: { entry: ActivityEntry; open: () => void; undo: () => Promise<void> } = $props();

  const icons: Record<string, string> = {
    search_files: "search",
    glob_files: "search",
    list_directory: "folder",
    list_changes: "clock",
    write_file: "pencil",
    edit_file: "pencil",
    create_directory: "plus",
    delete_file: "bin",
    move_file: "move",
    copy_file: "copy",
    undo: "undo",
    execute_terminal: "terminal",
    execute_python: "terminal",
    stop_process: "stop",
    js_execute: "code",
    rag_search: "search",
    rag_patch: "pencil",
    event_dispatch: "bolt",
    launch_job: "form",
  };
  const ok = $derived(entry.outcome === "ok" || entry.outcome === "started");
  const place = $derived([entry.share, parentOf(entry.paths[0] ?? "")].filter(Boolean).join(" / "));
  let opener: HTMLElement;

  async function undoAndStay() {
    await undo();
    // The Undo button is gone, and the keyboard focus would go with it.
    opener?.focus();
  }
</script>

<div class="entry row">
  <button class="open row grow" bind:this={opener} onclick={open}>
    <span class={["tile", { accent: entry.undoable, warn: !ok }]}>
      <Icon name={ok ? (icons[entry.tool] ?? "eye") : entry.outcome === "refused" ? "blocked" : "warning"} size={16} />
    </span>
    <span class="words grow">
      <span class="sentence"><Sentence {entry} /></span>
      <span class="muted small clip"><time datetime={entry.time}>{clock(entry.time)}</time> · <bdi>{place}</bdi></span>
    </span>
  </button>
  {#if entry.undoable}
    <Action label={t("undo.short")} icon="undo" look="compact" run={undoAndStay} />
  {:else if entry.undone}
    <span class="badge">{t("outcome.undone")}</span>
  {:else if entry.outcome !== "ok"}
    <span class={["badge", ok ? "accent" : "warn"]}>{t(`outcome.${entry.outcome}`)}</span>
  {/if}
</div>

<style>
  .entry {
    height: 100%;
    padding-right: 16px;
  }

  .entry:hover {
    background: var(--sunken);
  }

  .open {
    gap: 12px;
    height: 100%;
    padding-left: 16px;
    border-radius: 8px;
    outline-offset: -2px;
  }

  .words {
    display: grid;
    line-height: 1.35;
  }

  .sentence {
    display: flex;
    overflow: hidden;
  }
</style>
