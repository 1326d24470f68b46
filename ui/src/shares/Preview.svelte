<script lang="ts">
  import { request } from "../api";
  import type { Preview, ShareStatus } from "../bindings";
  import Action from "../components/Action.svelte";
  import Section from "../components/Section.svelte";
  import { explain, type Failure } from "../errors";
  import { parentOf } from "../format";
  import { t } from "../i18n";
  import Entries from "./Entries.svelte";

  let { share }: { share: ShareStatus } = $props();
  let folder = $state("");
  let result = $state.raw<Preview | Failure>();
  let list = $state<HTMLElement>();

  const name = $derived(share.name);
  const closed = $derived(share.state === "off" || share.state === "paused");
  // A listing is itself a use of the share, so only what decides its content may trigger one.
  const basis = $derived(JSON.stringify([share.config, share.activity.roots]));

  $effect(() => {
    if (closed || !basis) return;
    let current = true;
    void request("preview", { share: name, folder })
      .catch(explain)
      .then((answer) => current && (result = answer));
    return () => (current = false);
  });

  function open(path: string) {
    folder = path;
    list?.scrollTo(0, 0);
    list?.focus();
  }
</script>

<Section title={t("preview.title")}>
  <div class="card">
    {#if closed}
      <p class="padded muted">{t("preview.closed")}</p>
    {:else}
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
          <Entries entries={result.entries} {open} />
          {#if result.entries.length === 0}<p class="muted">{t("preview.empty")}</p>{/if}
          {#if result.truncated}<p class="muted">{t("preview.truncated")}</p>{/if}
        {:else}
          <p class="muted">{t("preview.failed")}</p>
          <p class="muted"><code>{result.detail ?? result.text}</code></p>
        {/if}
      </div>
    {/if}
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
    max-height: 208px;
    padding: 6px 0;
    overflow-y: auto;
    border-radius: var(--radius);
  }

  .list p {
    padding: 5px 16px;
  }
</style>
