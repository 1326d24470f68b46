<script lang="ts">
  import { request } from "../api";
  import { app, go } from "../app.svelte";
  import Action from "../components/Action.svelte";
  import Card from "../components/Card.svelte";
  import Empty from "../components/Empty.svelte";
  import Icon from "../components/Icon.svelte";
  import Notice from "../components/Notice.svelte";
  import Page from "../components/Page.svelte";
  import { moment } from "../format";
  import { t } from "../i18n";
  import AutomationSwitch from "./AutomationSwitch.svelte";
  import { inWords } from "./schedule";
  import { edit, outlook } from "./status";
  import Trouble from "./Trouble.svelte";

  const { automations, automations_problem } = $derived(app.snapshot);
</script>

{#snippet add()}
  <Action label={t("automations.add")} icon="plus" look="primary" run={() => edit(null)} />
{/snippet}

<Page title={t("automations.title")} lead={t("automations.lead")} tools={automations.length > 0 ? add : undefined}>
  {#if automations_problem !== null}
    <Notice title={t("cause.automations")} text={t("advice.automations")} detail={automations_problem} />
  {/if}
  {#each automations as automation (automation.id)}
    {const { id, name, enabled, state, trigger, last_run } = $derived(automation)}
    <Card {name} {state} icon="bolt" lit={enabled} link={t("automation.open")} linkLabel={t("automation.open-named", { name })} open={() => go({ page: "automation", id })}>
      {#snippet lines()}
        <li>{inWords(trigger)}</li>
        {#each outlook(automation) as line (line)}<li>{line}</li>{/each}
      {/snippet}
      {#snippet controls()}<AutomationSwitch {automation} />{/snippet}
      <Trouble {automation} />
      {#snippet facts()}
        <span class="row grow">
          <Icon name="clock" size={15} />
          <span class="clip">{last_run ? `${t(`run.${last_run.outcome}`)}: ${moment(last_run.started)}` : t("runs.none")}</span>
        </span>
        <span class="fact row"><Action label={t("automation.run")} icon="play" look="quiet compact" run={() => request("run_automation", { id })} /></span>
      {/snippet}
    </Card>
  {:else}
    {#if automations_problem === null}
      <Empty icon="bolt" title={t("automations.empty")} text={t("automations.empty-text")}>{@render add()}</Empty>
    {/if}
  {/each}
  <div><Action label={t("playground.title")} icon="code" look="quiet compact" run={() => go({ page: "playground" })} /></div>
</Page>
