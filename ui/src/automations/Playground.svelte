<script lang="ts">
  import { request } from "../api";
  import { app, go } from "../app.svelte";
  import type { RunOutput } from "../bindings";
  import Action from "../components/Action.svelte";
  import Choice from "../components/Choice.svelte";
  import CodeField from "../components/CodeField.svelte";
  import Notice from "../components/Notice.svelte";
  import Page from "../components/Page.svelte";
  import { Task } from "../feedback.svelte";
  import { t } from "../i18n";
  import Running from "../shares/Running.svelte";
  import { drafts, newDraft, playground } from "./drafts.svelte";
  import Output from "./Output.svelte";
  import ScriptShare from "./ScriptShare.svelte";
  import { edit } from "./status";

  const task = new Task();
  let output = $state.raw<RunOutput>();
  const isReady = $derived(Boolean(playground.share && playground.code.trim()));

  function run() {
    if (!isReady || task.busy) return;
    output = undefined;
    void task.run(async () => (output = await request("try_script", { ...playground })));
  }

  function keep() {
    drafts.new = newDraft(playground.share, playground.code);
    return edit(null);
  }

  function onkeydown({ key, ctrlKey, metaKey }: KeyboardEvent) {
    if (key === "Enter" && (ctrlKey || metaKey)) run();
  }
</script>

<Page title={t("playground.title")} lead={t("playground.lead")}>
  {#snippet before()}
    <Action label={t("automation.back")} icon="back" look="square" run={() => go({ page: "automations" })} />
  {/snippet}

  <div class="fields">
    <ScriptShare bind:value={playground.share} />
    <Choice label={t("profile.title")} options={["chat", "automation"] as const} show={(profile) => t(`profile.${profile}`)} bind:value={playground.profile} />
  </div>
  <CodeField label={t("action.code")} hint={t("playground.hint")} placeholder="await help()" rows={7} {onkeydown} bind:value={playground.code} />
  <div class="row">
    <Action label={t("playground.run")} icon={task.busy ? "busy" : "play"} look="primary" disabled={!isReady} {run} />
    <Action label={t("playground.keep")} look="quiet" disabled={!isReady} run={keep} />
  </div>
  {#if task.busy}<Running shares={app.snapshot.shares.filter(({ name }) => name === playground.share)} />{/if}
  {#if task.failure}<Notice tone="bad" {...task.failure} />{/if}
  <div class="stack" role="status">
    {#if output}<div class="stack" {@attach (it) => it.scrollIntoView({ block: "nearest" })}><Output {output} /></div>{/if}
  </div>
</Page>
