<script lang="ts">
  import Activity from "./activity/Activity.svelte";
  import { request } from "./api";
  import { app } from "./app.svelte";
  import Automation from "./automations/Automation.svelte";
  import Automations from "./automations/Automations.svelte";
  import EditPage from "./automations/EditPage.svelte";
  import Playground from "./automations/Playground.svelte";
  import { findAutomation } from "./automations/status";
  import Feedback from "./components/Feedback.svelte";
  import Check from "./settings/Check.svelte";
  import Settings from "./settings/Settings.svelte";
  import SignInDialog from "./settings/SignInDialog.svelte";
  import FolderOffer from "./shares/FolderOffer.svelte";
  import Share from "./shares/Share.svelte";
  import Shares from "./shares/Shares.svelte";
  import { findShare } from "./shares/shares.svelte";
  import Sidebar from "./Sidebar.svelte";
  import Welcome from "./welcome/Welcome.svelte";

  const { preferences, shares, settings_problem, policy } = app.snapshot;
  const startedEmpty = !preferences.first_run_done && shares.every((share) => share.managed) && !settings_problem && !policy.problem;
  const isFirstRun = $derived(startedEmpty && !app.snapshot.preferences.first_run_done);
  const share = $derived(app.route.page === "share" ? findShare(app.route.name) : undefined);
  const automation = $derived(app.route.page === "automation" ? findAutomation(app.route.id) : undefined);

  function onkeydown(event: KeyboardEvent) {
    if ((event.ctrlKey || event.metaKey) && event.key === "w") void request("close_window");
  }
</script>

<svelte:window {onkeydown} />

{#if isFirstRun}
  <Welcome />
{:else}
  <div>
    <Sidebar />
    {#key app.route}
      <main>
        {#if share}
          <Share {share} />
        {:else if automation}
          <Automation {automation} />
        {:else if app.route.page === "automations" || app.route.page === "automation"}
          <Automations />
        {:else if app.route.page === "edit-automation"}
          <EditPage id={app.route.id} />
        {:else if app.route.page === "playground"}
          <Playground />
        {:else if app.route.page === "activity"}
          <Activity />
        {:else if app.route.page === "settings"}
          <Settings />
        {:else if app.route.page === "check"}
          <Check />
        {:else}
          <Shares />
        {/if}
      </main>
    {/key}
  </div>
{/if}
<FolderOffer />
<SignInDialog />
<Feedback />

<style>
  div {
    display: grid;
    grid-template: 100vh / 224px 1fr;
  }

  main {
    position: relative;
    overflow-y: auto;
  }
</style>
