<script lang="ts">
  import { request } from "../api";
  import { go } from "../app.svelte";
  import type { AutomationStatus } from "../bindings";
  import Action from "../components/Action.svelte";
  import Line from "../components/Line.svelte";
  import Page from "../components/Page.svelte";
  import State from "../components/State.svelte";
  import { ask } from "../feedback.svelte";
  import { t } from "../i18n";
  import { toolLabel } from "../shares/kinds";
  import AutomationSwitch from "./AutomationSwitch.svelte";
  import { drafts } from "./drafts.svelte";
  import Runs from "./Runs.svelte";
  import { inWords } from "./schedule";
  import { edit, outlook } from "./status";
  import Trouble from "./Trouble.svelte";

  let { automation }: { automation: AutomationStatus } = $props();
  const { id, name, share, tool, trigger } = $derived(automation);
  const what = $derived(t("automation.in-share", { what: tool === null ? t("action.script") : toolLabel(tool), share }));

  function remove() {
    const target = { id };
    async function run() {
      await request("remove_automation", target);
      drafts[target.id] = undefined;
      go({ page: "automations" });
    }
    ask({ title: t("remove.question", { share: name }), text: t("automation.remove-text"), action: t("automation.remove"), run });
  }
</script>

<Page title={name}>
  {#snippet before()}
    <Action label={t("automation.back")} icon="back" look="square" run={() => go({ page: "automations" })} />
  {/snippet}
  {#snippet tools()}
    <State state={automation.state} />
    <AutomationSwitch {automation} />
  {/snippet}

  <Trouble {automation} />
  <div class="card divided">
    <Line icon="bolt" tone="accent" title={inWords(trigger)} text={[what, ...outlook(automation)].join(" · ")} />
  </div>
  <div class="row">
    <Action label={t("automation.run")} icon="play" look="primary compact" run={() => request("run_automation", { id })} />
    <Action label={t("share.edit")} icon="pencil" look="compact" run={() => edit(id)} />
    <span class="grow"></span>
    <Action label={t("remove.button")} icon="bin" look="quiet compact" run={remove} />
  </div>
  <Runs {automation} />
</Page>
