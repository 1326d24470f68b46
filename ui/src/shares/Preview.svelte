<script lang="ts">
  import { request } from "../api";
  import type { Preview, ShareStatus } from "../bindings";
  import Action from "../components/Action.svelte";
  import Section from "../components/Section.svelte";
  import { explain, type Failure } from "../errors";
  import { parentOf } from "../format";
  import { t } from "../i18n";
  import Entries from "./Entries.svelte";
  import { inTurn } from "./shares.svelte";

  /** With `hiding`, each entry has a button that excludes it. */
  let { share, hiding = false }: { share: ShareStatus; hiding?: boolean } = $props();
  let folder = $state("");
  let result = $state.raw<Preview | Failure>();
  let list = $state<HTMLElement>();

  const name = $derived(share.name);
  const closed = $derived(share.state === "off" || share.state === "paused");
  // The view changes with each use of the share; only these parts of it change the listing.
  const basis = $derived(JSON.stringify([share.config, share.activity.roots]));

  $effect(() => {
    if (!basis) return;
    let current = true;
    void request("preview", { share: name, folder })
      .catch(explain)
      .then((answer) => current && (result = answer));
    return () => (current = false);
  });

  async function hide(path: string) {
    await inTurn(() => request("hide", { share: name, path }));
    list?.focus();
  }

  function open(path: string) {
    folder = path;
    list?.scrollTo(0, 0);
    list?.focus();
  }
</script>

<Section title={t("preview.title")} lead={closed ? t("preview.closed") : undefined}>
  <div class="card">
    {#if folder}
      <div class="place row">
        <Action label={t("preview.up")} icon="back" look="quiet square" run={() => open(parentOf(folder))} />
        <bdi class="clip">{folder}</bdi>
      </div>
    {/if}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="list" role="group" aria-label={t("preview.title")} tabindex="0" bind:this={list}>
      {#if !result}
        <p class="muted">{t("common.loading")}</p>
      {:else if "entries" in result}
        <Entries entries={result.entries} {open} hide={hiding ? hide : undefined} />
        {#if result.entries.length === 0}<p class="muted">{t("preview.empty")}</p>{/if}
        {#if result.truncated}<p class="muted">{t("preview.truncated")}</p>{/if}
      {:else}
        <p class="muted">{t("preview.failed")}</p>
        <p class="muted"><code>{result.detail ?? result.text}</code></p>
      {/if}
    </div>
  </div>
</Section>

<style>
  .place {
    gap: 4px;
    padding: 4px 9px;
    border-bottom: 1px solid var(--line);
    font-weight: 500;
  }

  .list {
    max-height: 214px;
    padding: 6px 0;
    overflow-y: auto;
    border-radius: var(--radius);
  }

  .list p {
    padding: 5px 16px;
  }
</style>
