<script lang="ts">
  import { go } from "../app.svelte";
  import ApprovalSettings from "../approval/ApprovalSettings.svelte";
  import type { ShareStatus } from "../bindings";
  import Action from "../components/Action.svelte";
  import Notice from "../components/Notice.svelte";
  import Page from "../components/Page.svelte";
  import State from "../components/State.svelte";
  import Tabs from "../components/Tabs.svelte";
  import { t } from "../i18n";
  import Fix from "../settings/Fix.svelte";
  import { ownTrouble } from "../settings/troubles";
  import Clients from "./Clients.svelte";
  import Exclusions from "./Exclusions.svelte";
  import Folders from "./Folders.svelte";
  import { is } from "./kinds";
  import Overview from "./Overview.svelte";
  import Remove from "./Remove.svelte";
  import Rights from "./Rights.svelte";
  import Running from "./Running.svelte";
  import ShareSwitch from "./ShareSwitch.svelte";

  let { share }: { share: ShareStatus } = $props();
  const trouble = $derived(ownTrouble(share));
  const tabs = $derived.by(() => {
    const own = is(share, "filesystem") ? (["folders", "rights", "exclusions"] as const) : (["overview"] as const);
    return ([...own, "approval", "clients"] as const).filter((tab) => !share.managed || (tab !== "exclusions" && tab !== "approval"));
  });
</script>

<Page title={share.name}>
  {#snippet before()}
    <Action label={t("share.back")} icon="back" look="square" run={() => go({ page: "shares" })} />
  {/snippet}
  {#snippet tools()}
    <State state={share.state} />
    <ShareSwitch {share} />
  {/snippet}

  {#if share.managed}<Notice tone="info" icon="lock" title={t("managed.title")} text={t("managed.share")} />{/if}
  {#if trouble}<Fix {trouble} />{/if}
  <Running shares={[share]} />
  <Tabs {tabs} label={(tab) => t(`${tab}.title`)}>
    {#snippet children(tab)}
      {#if tab === "approval"}
        <ApprovalSettings {share} />
      {:else if tab === "clients"}
        <Clients {share} />
      {:else if !is(share, "filesystem")}
        <Overview {share} />
      {:else if tab === "rights"}
        <Rights {share} />
      {:else if tab === "exclusions"}
        <Exclusions {share} />
      {:else}
        <Folders {share} />
      {/if}
      {#if tab === tabs[0] && !share.managed}<Remove share={share.name} hasStore={is(share, "js")} />{/if}
    {/snippet}
  </Tabs>
</Page>
