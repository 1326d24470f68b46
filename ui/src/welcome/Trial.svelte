<!-- The last step of the first run: a real call, made the way an assistant makes it. -->
<script lang="ts">
  import { onMount } from "svelte";
  import { request } from "../api";
  import { app } from "../app.svelte";
  import type { ShareStatus, TestCall } from "../bindings";
  import Action from "../components/Action.svelte";
  import Line from "../components/Line.svelte";
  import Notice from "../components/Notice.svelte";
  import TrayIcon from "../components/TrayIcon.svelte";
  import { attempt, Task } from "../feedback.svelte";
  import { t } from "../i18n";
  import Autostart from "../settings/Autostart.svelte";
  import Fix from "../settings/Fix.svelte";
  import { troubleOf } from "../settings/troubles";

  let { share }: { share: ShareStatus } = $props();
  const task = new Task();
  let result = $state.raw<TestCall>();
  const trouble = $derived(share.cause?.code === "signed-out" ? undefined : troubleOf(share));
  const run = () => task.run(async () => (result = await request("test_call", { share: share.name })));

  onMount(() => {
    void run();
    if (app.snapshot.preferences.autostart === null) void attempt(() => request("set_autostart", { enabled: true }));
  });
</script>

<div class="card divided" role="status">
  {#if result}
    {const files = $derived(result.sample.join(", "))}
    <Line icon="check" tone="good" title={t("trial.passed")} text={files ? t("trial.sample", { files }) : t("trial.empty")} />
  {:else if task.failure}
    <Notice tone="bad" {...task.failure}><Action label={t("fix.retry")} look="compact" {run} /></Notice>
  {:else}
    <Line icon="busy" tone="accent" title={t("trial.running")} />
  {/if}
  {#if share.state === "connected"}
    <Line icon="check" tone="good" title={t("status.connected")} text={t("trial.ask", { share: share.name })} />
  {:else if share.state === "connecting"}
    <Line icon="busy" tone="accent" title={t("status.connecting")} text={t("trial.waiting")} />
  {:else if share.state === "local"}
    <Line icon="info" title={t("status.local")} text={t("trial.local")} />
  {/if}
</div>
{#if trouble}<Fix {trouble} alone />{/if}

<div class="card divided">
  <Line title={t("trial.icon")} text={t(`trial.icon-${app.view.system}`)}>
    <span class="tile"><TrayIcon icon={app.view.summary.icon} size={22} /></span>
  </Line>
  <Autostart />
</div>
<div class="row end">
  <Action label={t("trial.finish")} look="primary" run={() => request("finish_first_run")} />
</div>

<style>
  .tile {
    width: 40px;
    height: 40px;
  }
</style>
