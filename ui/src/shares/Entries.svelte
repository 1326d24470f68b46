<!-- Files and folders as the assistant is given them. -->
<script lang="ts">
  import type { PreviewEntry } from "../bindings";
  import Icon from "../components/Icon.svelte";
  import { attempt } from "../feedback.svelte";
  import { baseName, size } from "../format";
  import { locale, t } from "../i18n";

  interface Props {
    entries: PreviewEntry[];
    open: (folder: string) => void;
    hide?: (path: string) => Promise<void>;
  }
  let { entries, open, hide }: Props = $props();
  // As file managers sort: folders first, and 2 before 10.
  const { compare } = new Intl.Collator(locale(), { numeric: true });
  const sorted = $derived([...entries].sort((a, b) => Number(b.is_folder) - Number(a.is_folder) || compare(a.path, b.path)));
</script>

<ul>
  {#each sorted as { path, is_folder, size: bytes } (path)}
    <li class="row">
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
      {#if hide}
        <button class="hide link small" aria-label={t("preview.hide", { name: baseName(path) })} onclick={() => attempt(() => hide(path))}>
          {t("exclusions.add")}
        </button>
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

  li:has(button):hover {
    background: var(--sunken);
  }

  .hide {
    flex: none;
    margin-right: 16px;
    line-height: 26px;
  }

  .folder {
    color: var(--accent);
  }
</style>
