<script lang="ts">
  import { app } from "../app.svelte";
  import Action from "../components/Action.svelte";
  import Empty from "../components/Empty.svelte";
  import Page from "../components/Page.svelte";
  import { t } from "../i18n";
  import Fix from "../settings/Fix.svelte";
  import { commonTroubles } from "../settings/troubles";
  import AddOther from "./AddOther.svelte";
  import ShareCard from "./ShareCard.svelte";
  import { pickFolder } from "./shares.svelte";

  const { shares, settings_problem, policy } = $derived(app.snapshot);
  const isReadable = $derived(settings_problem === null && policy.problem === null);
  let isAdding = $state(false);
</script>

{#snippet add()}
  <Action label={t("shares.add")} icon="plus" look="primary" run={() => pickFolder({ as: "share" })} />
{/snippet}

<Page title={t("shares.title")} lead={t("shares.lead")} tools={shares.length > 0 ? add : undefined}>
  {#each commonTroubles(app.snapshot) as trouble (trouble.code)}
    <Fix {trouble} />
  {/each}
  {#each shares as share (share.name)}
    <ShareCard {share} />
  {:else}
    {#if isReadable}
      <Empty icon="folder" title={t("status.no-shares")} text={t("shares.empty")}>{@render add()}</Empty>
    {/if}
  {/each}
  {#if isReadable}
    <div><Action label={t("other.add")} icon="plus" look="quiet compact" run={() => (isAdding = true)} /></div>
  {/if}
</Page>

{#if isAdding}<AddOther onclose={() => (isAdding = false)} />{/if}
