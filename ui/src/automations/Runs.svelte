<script lang="ts">
  import { untrack } from "svelte";
  import { request } from "../api";
  import type { AutomationStatus, Run } from "../bindings";
  import Dialog from "../components/Dialog.svelte";
  import Icon from "../components/Icon.svelte";
  import Notice from "../components/Notice.svelte";
  import Section from "../components/Section.svelte";
  import { explain, type Failure } from "../errors";
  import { exactly, moment } from "../format";
  import { t } from "../i18n";
  import { oneAtATime } from "../pace";
  import Output from "./Output.svelte";

  let { automation }: { automation: AutomationStatus } = $props();
  const looks: Record<Run["outcome"], [icon: string, tone: string]> = {
    running: ["busy", "accent"],
    ok: ["check", "good"],
    failed: ["warning", "warn"],
    interrupted: ["stop", ""],
    loop: ["blocked", "warn"],
  };

  let runs = $state.raw<Run[]>();
  let failure = $state.raw<Failure>();
  let clicked = $state.raw<Run>();
  // It follows the run to its end, and stays when newer runs push it off the list.
  const opened = $derived(runs?.find((run) => run.id === clicked?.id) ?? clicked);
  const load = oneAtATime(async () => void (runs = await request("automation_runs", { id: automation.id })));
  const basis = $derived(JSON.stringify(automation.last_run));

  $effect(() => {
    if (basis) void untrack(load).then(() => undefined, explain).then((found) => (failure = found));
  });

  function reason({ trigger, subject, attempt }: Run): string {
    return [t(`run.by-${trigger}`), subject, attempt > 1 && t("run.attempt", { attempt })].filter(Boolean).join(" · ");
  }
</script>

<Section title={t("runs.heading")} lead={runs?.length === 0 ? t("runs.none") : undefined}>
  {#if failure}<Notice tone="bad" {...failure} />{/if}
  {#if runs?.length}
    <ul class="card">
      {#each runs as run (run.id)}
        {const [icon, tone] = $derived(looks[run.outcome])}
        <li>
          <button class="row" onclick={() => (clicked = run)}>
            <span class="tile {tone}"><Icon name={icon} size={16} /></span>
            <span class="words grow">
              <span class="clip"><strong>{t(`run.${run.outcome}`)}</strong>{run.output.error ? `: ${run.output.error.slice(0, 200)}` : ""}</span>
              <span class="muted small clip">{moment(run.started)} · {reason(run)}</span>
            </span>
            <Icon name="next" size={14} />
          </button>
        </li>
      {/each}
    </ul>
  {/if}
</Section>

{#if opened}
  <Dialog title={exactly(opened.started)} onclose={() => (clicked = undefined)} wide>
    <p><strong>{t(`run.${opened.outcome}`)}</strong> · {reason(opened)}</p>
    {#if opened.outcome !== "running"}<Output output={opened.output} />{/if}
    <div><button class="button" onclick={() => (clicked = undefined)}>{t("common.close")}</button></div>
  </Dialog>
{/if}

<style>
  ul {
    overflow: hidden;
  }

  li button {
    gap: 12px;
    width: 100%;
    height: 52px;
    padding: 0 16px;
    border-radius: 8px;
    outline-offset: -2px;
  }

  li:hover {
    background: var(--sunken);
  }

  .words {
    display: grid;
    line-height: 1.35;
  }
</style>
