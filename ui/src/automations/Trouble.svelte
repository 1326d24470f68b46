<!-- Why an automation does not run, and what the owner can do. -->
<script lang="ts">
  import { request } from "../api";
  import type { AutomationStatus } from "../bindings";
  import Action from "../components/Action.svelte";
  import Notice from "../components/Notice.svelte";
  import { ask } from "../feedback.svelte";
  import { counted, t } from "../i18n";

  let { automation }: { automation: AutomationStatus } = $props();
  const { id, cause, failed } = $derived(automation);

  function discard() {
    ask({ title: t("failed.question"), text: t("failed.text"), action: t("failed.action"), run: () => request("discard_failed", { id }) });
  }
</script>

{#if cause && !(cause.code === "failed" && failed > 0)}
  <Notice text={t(`halt.${cause.code}`, cause)} detail={"message" in cause ? cause.message : undefined} />
{/if}
{#if failed > 0}
  <Notice text={counted("failed.count", failed)}>
    <Action label={t("fix.retry")} look="compact" run={() => request("retry_automation", { id })} />
    <Action label={t("failed.discard")} look="compact" run={discard} />
  </Notice>
{/if}
