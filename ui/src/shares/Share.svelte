<script lang="ts">
  import { go } from "../app.svelte";
  import type { ShareStatus } from "../bindings";
  import Action from "../components/Action.svelte";
  import Notice from "../components/Notice.svelte";
  import Page from "../components/Page.svelte";
  import { t } from "../i18n";
  import Fix from "../settings/Fix.svelte";
  import { ownTrouble } from "../settings/troubles";
  import Clients from "./Clients.svelte";
  import Exclusions from "./Exclusions.svelte";
  import Folders from "./Folders.svelte";
  import Rights from "./Rights.svelte";
  import ShareSwitch from "./ShareSwitch.svelte";
  import State from "./State.svelte";

  let { share }: { share: ShareStatus } = $props();
  const allTabs = ["folders", "rights", "exclusions", "clients"] as const;
  const tabs = $derived(allTabs.filter((name) => name !== "exclusions" || !share.managed));
  let tab = $state<(typeof allTabs)[number]>("folders");
  const trouble = $derived(ownTrouble(share));

  function onkeydown(event: KeyboardEvent, index: number) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && tabs.at((index + step) % tabs.length);
    if (!next) return;
    tab = next;
    document.getElementById(`tab-${next}`)?.focus();
  }
</script>

<Page title={share.name}>
  {#snippet before()}
    <Action label={t("share.back")} icon="back" look="square" run={() => go({ page: "shares" })} />
  {/snippet}
  {#snippet tools()}
    <State {share} />
    <ShareSwitch {share} />
  {/snippet}

  {#if share.managed}<Notice tone="info" icon="lock" title={t("managed.title")} text={t("managed.share")} />{/if}
  {#if trouble}<Fix {trouble} />{/if}
  <div role="tablist" class="row">
    {#each tabs as name, index (name)}
      <button
        id="tab-{name}"
        role="tab"
        aria-selected={name === tab}
        tabindex={name === tab ? 0 : -1}
        onclick={() => (tab = name)}
        onkeydown={(event) => onkeydown(event, index)}
      >
        {t(`${name}.title`)}
      </button>
    {/each}
  </div>
  <div role="tabpanel" class="stack" aria-labelledby="tab-{tab}">
    {#if tab === "folders"}
      <Folders {share} />
    {:else if tab === "rights"}
      <Rights {share} />
    {:else if tab === "exclusions"}
      <Exclusions {share} />
    {:else}
      <Clients {share} />
    {/if}
  </div>
</Page>

<style>
  [role="tablist"] {
    gap: 22px;
    border-bottom: 1px solid var(--line);
  }

  [role="tab"] {
    margin-bottom: -1px;
    padding: 6px 0 8px;
    border-bottom: 2px solid transparent;
    color: var(--muted);
    font-weight: 500;
  }

  [aria-selected="true"] {
    border-color: var(--accent);
    color: var(--text);
  }
</style>
