<!-- Adds a share that is not a folder: the owner picks a kind, reads what it allows, and agrees. -->
<script lang="ts">
  import { request } from "../api";
  import { app, go } from "../app.svelte";
  import type { ConnectorConfig } from "../bindings";
  import Action from "../components/Action.svelte";
  import Dialog from "../components/Dialog.svelte";
  import Field from "../components/Field.svelte";
  import Form from "../components/Form.svelte";
  import Icon from "../components/Icon.svelte";
  import Line from "../components/Line.svelte";
  import Notice from "../components/Notice.svelte";
  import { Refusal } from "../errors";
  import { attempt } from "../feedback.svelte";
  import { t } from "../i18n";
  import { icons, isUnconfined } from "./kinds";

  let { onclose }: { onclose: () => void } = $props();
  const kinds = $derived(app.view.kinds.filter(({ config }) => config.kind !== "filesystem"));
  let draft = $state<{ config: ConnectorConfig; name: string; isUnderstood?: boolean }>();

  async function choose(config: ConnectorConfig) {
    draft = { config: { ...config }, name: await request("free_name", { wanted: t(`kind.${config.kind}`) }) };
  }

  async function pickForms(config: { forms: string }) {
    config.forms = (await request("pick_folder")) ?? config.forms;
  }

  async function add(config: ConnectorConfig, name: string) {
    if (config.kind === "forms" && !config.forms) throw new Refusal(t("forms.choose-first"));
    await request("add_share", { share: name, config });
    onclose();
    go({ page: "share", name: name.normalize() });
  }
</script>

{#if draft}
  {const { config, name } = $derived(draft)}
  {const isRisky = $derived(isUnconfined(config))}
  <Dialog title={t("other.question", { kind: t(`kind.${config.kind}`) })} {onclose}>
    <Form
      action={t(isRisky ? "other.accept-risk" : "offer.accept")}
      look={isRisky ? "danger" : "primary"}
      disabled={isRisky && !draft.isUnderstood}
      submit={() => add(config, name.trim())}
      cancel={() => (draft = undefined)}
      cancelLabel={t("common.back")}
    >
      <p>{t(`kind.${config.kind}-text`)}</p>
      {#if isRisky}<Notice title={t("unconfined.title")} text="{t('unconfined.text')} {t('unconfined.asks')}" />{/if}
      {#if config.kind === "forms"}
        <div class="card divided">
          <Line title={t("forms.folder")} text={config.forms || t("forms.no-folder")}>
            <Action label={t("http.choose")} look="compact" run={() => pickForms(config)} />
          </Line>
        </div>
      {/if}
      <Field label={t("offer.name")} hint={t("offer.name-share")} bind:value={draft.name} />
      {#if isRisky}
        <label class="row"><input type="checkbox" bind:checked={draft.isUnderstood} />{t("other.understood")}</label>
      {/if}
    </Form>
  </Dialog>
{:else}
  <Dialog title={t("other.title")} {onclose} wide>
    <div class="kinds">
      {#each kinds as { config, forbidden, unavailable } (config.kind)}
        {const lock = $derived(forbidden ? "error.connector-forbidden" : unavailable ? "error.config.unavailable" : undefined)}
        <button class="card" disabled={lock !== undefined} onclick={() => attempt(() => choose(config))}>
          <span class="tile {isUnconfined(config) ? 'warn' : 'accent'}"><Icon name={lock ? "lock" : icons[config.kind]} /></span>
          <span class="words">
            <strong>{t(`kind.${config.kind}`)}</strong>
            <span class="muted small">{t(lock ?? `kind.${config.kind}-short`)}</span>
          </span>
        </button>
      {/each}
    </div>
    <div class="row end"><button class="button quiet" onclick={onclose}>{t("common.cancel")}</button></div>
  </Dialog>
{/if}

<style>
  .kinds {
    display: grid;
    grid-auto-flow: column;
    grid-template: repeat(3, 1fr) / 1fr 1fr;
    gap: 10px;
  }

  .kinds button {
    display: flex;
    gap: 12px;
    padding: 12px;
  }

  .kinds button:hover {
    border-color: var(--accent);
  }

  /* It says why it is locked, so it stays readable. */
  .kinds button:disabled {
    background: var(--sunken);
    opacity: 1;
  }

  .words {
    display: grid;
    align-content: start;
  }
</style>
