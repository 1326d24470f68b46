<!-- Draws only the rows in sight, so its cost does not grow with their number. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { ActivityEntry } from "../bindings";
  import { day } from "../format";
  import { t } from "../i18n";
  import Entry from "./Entry.svelte";
  import type { Row } from "./timeline.svelte";

  interface Props {
    rows: Row[];
    more: () => void;
    open: (entry: ActivityEntry) => void;
    undo: (entry: ActivityEntry) => Promise<void>;
  }
  let { rows, more, open, undo }: Props = $props();

  const ROW_HEIGHT = 52;
  /** Rows drawn beyond each edge, so that Tab always has a next row to reach. */
  const MARGIN_ROWS = 4;
  const READ_AHEAD_ROWS = 100;

  let box: HTMLElement;
  let top = $state(0);
  let height = $state(0);
  const first = $derived(Math.max(Math.floor(top / ROW_HEIGHT) - MARGIN_ROWS, 0));
  const end = $derived(Math.ceil((top + height) / ROW_HEIGHT) + MARGIN_ROWS);

  $effect(() => {
    if (end + READ_AHEAD_ROWS > rows.length) more();
  });

  // New entries must not move the row that the owner is reading or about to click.
  let earlier: Row[] = [];
  $effect(() => {
    const [before, now] = [earlier, rows];
    earlier = now;
    const index = Math.floor(untrack(() => top) / ROW_HEIGHT) + 1;
    const id = before[index]?.entry.id;
    if (box.scrollTop === 0 || id === undefined || now[index]?.entry.id === id) return;
    const moved = now.findIndex((row) => row.entry.id === id && row.isHeading === before[index]?.isHeading);
    top = box.scrollTop = moved < 0 ? 0 : box.scrollTop + (moved - index) * ROW_HEIGHT;
  });
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="timeline card grow" role="group" aria-label={t("activity.title")} tabindex="0" bind:this={box} bind:clientHeight={height} onscroll={() => (top = box.scrollTop)}>
  <ul style:height="{rows.length * ROW_HEIGHT}px">
    {#each rows.slice(first, end) as { entry, isHeading }, index (isHeading ? -entry.id : entry.id)}
      <li style:top="{(first + index) * ROW_HEIGHT}px" style:height="{ROW_HEIGHT}px">
        {#if isHeading}
          <h2 class="muted">{day(entry.time)}</h2>
        {:else}
          <Entry {entry} open={() => open(entry)} undo={() => undo(entry)} />
        {/if}
      </li>
    {/each}
  </ul>
</div>

<style>
  .timeline {
    min-height: 0;
    overflow-y: auto;
    overflow-anchor: none;
  }

  ul {
    position: relative;
  }

  li {
    position: absolute;
    width: 100%;
    contain: strict;
  }

  h2 {
    padding: 20px 16px 0;
    font-size: 13px;
  }
</style>
