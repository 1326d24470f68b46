<!-- Files and folders as the assistant is given them. With `open`, folders can be entered. -->
<script lang="ts">
  import type { PreviewEntry } from "../bindings";
  import Icon from "../components/Icon.svelte";
  import { baseName, size } from "../format";

  let { entries, open }: { entries: PreviewEntry[]; open: (folder: string) => void } = $props();
  const sorted = $derived(entries.toSorted((a, b) => Number(b.is_folder) - Number(a.is_folder)));
</script>

<ul>
  {#each sorted as { path, is_folder, size: bytes } (path)}
    <li>
      {#if is_folder}
        <button class="entry row" onclick={() => open(path)}>
          <span class="folder row"><Icon name="folder" size={16} /></span>
          <bdi class="clip grow">{baseName(path)}</bdi>
          <span class="muted row"><Icon name="next" size={14} /></span>
        </button>
      {:else}
        <div class="entry row">
          <span class="muted row"><Icon name="file" size={16} /></span>
          <bdi class="clip grow">{baseName(path)}</bdi>
          <span class="muted small">{size(bytes)}</span>
        </div>
      {/if}
    </li>
  {/each}
</ul>

<style>
  .entry {
    gap: 10px;
    width: 100%;
    height: 30px;
    padding: 0 16px;
    outline-offset: -2px;
  }

  button:hover {
    background: var(--hover);
  }

  .folder {
    color: var(--accent);
  }
</style>
