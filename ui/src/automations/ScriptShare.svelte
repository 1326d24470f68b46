<!-- Chooses the share that a script runs in, or offers to add the first one. -->
<script lang="ts">
  import { request } from "../api";
  import Action from "../components/Action.svelte";
  import Choice from "../components/Choice.svelte";
  import Notice from "../components/Notice.svelte";
  import { t } from "../i18n";
  import { kindOf, namesOf } from "../shares/kinds";

  let { value = $bindable() }: { value: string } = $props();
  const { config, forbidden } = $derived(kindOf({ kind: "js" }));
  const options = $derived(namesOf("js"));

  async function add() {
    await request("add_share", { share: await request("free_name", { wanted: t("kind.js") }), config });
  }
</script>

{#if options.length > 0}
  <Choice label={t("action.script-share")} {options} bind:value />
{:else if forbidden}
  <div class="whole"><Notice tone="info" icon="lock" title={t("managed.title")} text={t("action.scripts-forbidden")} /></div>
{:else}
  <div class="whole">
    <Notice tone="info" text={t("action.no-script-share")}>
      <Action label={t("action.add-script-share")} look="compact" run={add} />
    </Notice>
  </div>
{/if}

<style>
  .whole {
    order: 1;
    grid-column: 1 / -1;
  }
</style>
