<script lang="ts">
  import { request } from "../api";
  import { app, go, refresh } from "../app.svelte";
  import Choice from "../components/Choice.svelte";
  import CodeField from "../components/CodeField.svelte";
  import Field from "../components/Field.svelte";
  import Form from "../components/Form.svelte";
  import { say } from "../feedback.svelte";
  import { t } from "../i18n";
  import { kindOf, toolLabel } from "../shares/kinds";
  import { findShare } from "../shares/shares.svelte";
  import { automationOf, type Draft, drafts } from "./drafts.svelte";
  import ScriptShare from "./ScriptShare.svelte";
  import { findAutomation } from "./status";
  import WhenFields from "./WhenFields.svelte";

  let { id, draft = $bindable() }: { id: number | null; draft: Draft } = $props();
  const shares = $derived(app.snapshot.shares.map(({ name }) => name));
  const toolsOf = (name: string) => {
    const config = findShare(name)?.config;
    return config ? kindOf(config).tools.map((tool) => tool.name) : [];
  };

  function setToolShare(name: string) {
    draft.toolShare = name;
    if (!toolsOf(name).includes(draft.tool)) draft.tool = "";
  }

  function leave(to: number | null) {
    go(to === null ? { page: "automations" } : { page: "automation", id: to });
    drafts[id ?? "new"] = undefined;
  }

  async function save() {
    // Its switch may have been moved since the draft was made.
    const enabled = findAutomation(id)?.enabled ?? true;
    const saved = await request("save_automation", { id, automation: { ...automationOf(draft), enabled } });
    await refresh();
    leave(saved);
    say(t("automation.saved"));
  }
</script>

<Form action={t("common.save")} submit={save} cancel={() => leave(id)}>
  <Field label={t("offer.name")} bind:value={draft.name} />
  <WhenFields bind:when={draft.when} />
  <div class="fields">
    <Choice label={t("action.title")} options={["script", "tool"] as const} show={(kind) => t(`action.${kind}`)} bind:value={draft.kind} />
    {#if draft.kind === "script"}
      <ScriptShare bind:value={draft.scriptShare} />
    {:else}
      <Choice label={t("csv.share")} options={shares} bind:value={() => draft.toolShare, setToolShare} />
      <Choice label={t("csv.tool")} options={toolsOf(draft.toolShare)} show={toolLabel} bind:value={draft.tool} />
    {/if}
  </div>
  {#if draft.kind === "script"}
    <CodeField label={t("action.code")} hint={t("action.code-hint")} rows={8} bind:value={draft.code} />
  {:else}
    <CodeField label={t("action.arguments")} hint={t("action.arguments-hint", { example: "{{event.objectId}}" })} rows={5} bind:value={draft.arguments} />
  {/if}
</Form>
