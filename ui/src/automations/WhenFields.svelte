<script lang="ts">
  import Choice from "../components/Choice.svelte";
  import Field from "../components/Field.svelte";
  import { t } from "../i18n";
  import { namesOf } from "../shares/kinds";
  import { DAYS, daysInWords, type When, WHENS } from "./schedule";

  let { when = $bindable() }: { when: When } = $props();
</script>

<div class="fields">
  <Choice label={t("when.title")} options={WHENS} show={(kind) => t(`when.${kind}`)} bind:value={when.kind} />
  {#if when.kind === "daily"}
    <div class="fields tight">
      <Choice label={t("when.days")} options={DAYS} show={daysInWords} bind:value={when.days} />
      <Field label={t("when.time")} bind:value={when.time} />
    </div>
  {:else if when.kind === "every"}
    <div class="fields tight">
      <Field label={t("when.count")} inputmode="numeric" bind:value={when.count} />
      <Choice label={t("when.unit")} options={["seconds", "minutes", "hours"] as const} show={(unit) => t(`when.${unit}`)} bind:value={when.unit} />
    </div>
  {:else if when.kind === "cron"}
    <Field label={t("when.expression")} hint={t("when.expression-hint")} placeholder="0 7 1 * *" bind:value={when.expression} />
  {:else if when.kind === "files"}
    <Choice label={t("when.folder-share")} options={namesOf("filesystem")} bind:value={when.folderShare} />
    <Field label={t("when.pattern")} placeholder={t("when.pattern-example")} bind:value={when.pattern} />
    <label class="row"><input type="checkbox" bind:checked={when.existing} />{t("when.existing")}</label>
  {:else}
    <Choice label={t("when.event-share")} options={namesOf("js")} bind:value={when.eventShare} />
    <Field label={t("when.event-type")} placeholder={t("when.event-example")} bind:value={when.eventType} />
  {/if}
</div>

<style>
  .tight {
    grid-template-columns: 3fr 2fr;
    gap: 8px;
  }

  label {
    align-self: end;
    min-height: 34px;
    line-height: 1.3;
  }
</style>
