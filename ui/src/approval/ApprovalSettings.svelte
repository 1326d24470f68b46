<script lang="ts">
  import { request } from "../api";
  import type { Approval, ShareStatus } from "../bindings";
  import Action from "../components/Action.svelte";
  import Exact from "../components/Exact.svelte";
  import Line from "../components/Line.svelte";
  import Section from "../components/Section.svelte";
  import Switch from "../components/Switch.svelte";
  import { ask } from "../feedback.svelte";
  import { t } from "../i18n";
  import { isUnconfined, kindOf, toolLabel } from "../shares/kinds";
  import { findShare, inTurn, toggled } from "../shares/shares.svelte";

  let { share }: { share: ShareStatus } = $props();
  const { name, approval, config } = $derived(share);
  const tools = $derived([...kindOf(config).tools].sort((a, b) => Number(b.acts) - Number(a.acts)));
  const acting = $derived(tools.filter((tool) => tool.acts).map((tool) => tool.name));

  /** Where a shell is left unwatched, the owner is asked to confirm. */
  function save(loosens: boolean, change: (now: Approval) => Pick<Approval, "ask" | "only">) {
    const run = () => inTurn(() => request("set_approval", { share: name, ...change(findShare(name)?.approval ?? approval) }));
    if (!loosens || !isUnconfined(config)) return run();
    ask({ title: t("approval.off-question"), text: t("approval.off-text"), action: t("approval.off-action"), run });
  }

  function cover(tool: string, covered: boolean) {
    return save(!covered && acting.includes(tool), ({ only }) => {
      const names = toggled(only ?? acting, tool, covered);
      const isDefault = names.length === acting.length && acting.every((it) => names.includes(it));
      return { ask: names.length > 0, only: isDefault || names.length === 0 ? null : names };
    });
  }
</script>

<div class="card divided">
  <Line title={t("approval.ask")} text={t("approval.ask-text")}>
    <Switch label={t("approval.ask")} on={approval.ask} set={(on) => save(!on, ({ only }) => ({ ask: on, only }))} />
  </Line>
</div>

{#if approval.ask}
  <Section title={t("approval.tools")}>
    <div class="tools card">
      {#each tools as { name: tool } (tool)}
        <div class="row">
          <Switch label={toolLabel(tool)} on={(approval.only ?? acting).includes(tool)} set={(on) => cover(tool, on)} />
          <span aria-hidden="true">{toolLabel(tool)}</span>
        </div>
      {/each}
    </div>
  </Section>
{/if}

{#if approval.ask || approval.always_allowed.length > 0}
  <Section title={t("approval.allowed")} lead={t(approval.always_allowed.length > 0 ? "approval.allowed-lead" : "approval.none-allowed")}>
    {#if approval.always_allowed.length > 0}
      <ul class="card divided">
        {#each approval.always_allowed as { digest, tool, summary } (digest)}
          <li class="row">
            <div class="grow">
              <p class="muted small">{toolLabel(tool)}</p>
              <Exact text={summary} />
            </div>
            <Action label={t("approval.revoke")} look="compact" run={() => request("revoke_allowance", { share: name, digest })} />
          </li>
        {/each}
      </ul>
    {/if}
  </Section>
{/if}

<style>
  .tools {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(210px, 1fr));
    gap: 10px 16px;
    padding: 14px 16px;
  }

  .row {
    gap: 10px;
  }
</style>
