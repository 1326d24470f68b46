<script lang="ts">
  import { request } from "../api";
  import { app } from "../app.svelte";
  import Action from "../components/Action.svelte";
  import Dialog from "../components/Dialog.svelte";
  import Field from "../components/Field.svelte";
  import Form from "../components/Form.svelte";
  import Line from "../components/Line.svelte";
  import Managed from "../components/Managed.svelte";
  import Page from "../components/Page.svelte";
  import Section from "../components/Section.svelte";
  import { ask, askToSignIn, attempt } from "../feedback.svelte";
  import { t } from "../i18n";
  import Autostart from "./Autostart.svelte";
  import HttpDialog from "./HttpDialog.svelte";

  const { sign_in, wrapper, proxy, http, preferences, policy } = $derived(app.snapshot);
  let dialog = $state<"proxy" | "http">();
  let typedProxy = $state("");
  const close = () => (dialog = undefined);

  const account = $derived.by(() => {
    if (sign_in.state !== "signed-in") return t(`account.${sign_in.state}`);
    return sign_in.from_environment ? t("account.from-environment", sign_in) : sign_in.url;
  });

  function signOut() {
    ask({ title: t("sign-out.question"), text: t("sign-out.text"), action: t("sign-out.action"), run: () => request("sign_out") });
  }

  function editProxy() {
    typedProxy = proxy ?? "";
    dialog = "proxy";
  }

  function setLanguage(language: string) {
    void attempt(() => request("set_language", { language: language || null }));
  }
</script>

<Page title={t("settings.title")}>
  <Section title="AI Hub">
    <div class="card divided">
      <Line title={t("account.title")} text={account}>
        {#if sign_in.state === "signed-in" && !sign_in.from_environment}
          <Action label={t("sign-out.action")} look="quiet compact" run={signOut} />
          <Action label={t("account.change")} look="compact" run={askToSignIn} />
        {:else if sign_in.state !== "signed-in"}
          <Action label={t("fix.sign-in")} look="primary compact" run={askToSignIn} />
        {/if}
      </Line>
      {#if policy.hub_url !== null}
        <Line title={t("sign-in.address")} text={policy.hub_url}><Managed /></Line>
      {/if}
      <Line title={t("settings.wrapper")} text={wrapper.found ?? t("settings.wrapper-missing")}>
        {#if wrapper.chosen !== null}
          <Action label={t("settings.wrapper-forget")} look="quiet compact" run={() => request("forget_wrapper")} />
        {:else if wrapper.found === null}
          <Action label={t("fix.wrapper-docs")} icon="external" look="quiet compact" run={() => request("open_wrapper_docs")} />
        {/if}
        <Action label={t("fix.choose-wrapper")} look="compact" run={() => request("choose_wrapper")} />
      </Line>
    </div>
  </Section>

  <Section title={t("settings.general")}>
    <div class="card divided">
      <Autostart />
      <Line title={t("settings.language")}>
        <select aria-label={t("settings.language")} value={preferences.language ?? ""} onchange={({ currentTarget }) => setLanguage(currentTarget.value)}>
          <option value="">{t("settings.language-system")}</option>
          <option value="de" lang="de">Deutsch</option>
          <option value="en" lang="en">English</option>
        </select>
      </Line>
      <Line title={t("menu.quit")} text={t("settings.quit-text")}>
        <Action label={t("settings.quit")} look="compact" run={() => request("quit")} />
      </Line>
    </div>
  </Section>

  <Section title={t("settings.network")} lead={t("settings.network-lead")}>
    <div class="card divided">
      <Line title={t("proxy.title")} text={proxy ?? t("proxy.system")}>
        {#if policy.proxy !== null}
          <Managed />
        {:else}
          <Action label={t("proxy.edit")} look="compact" run={editProxy} />
        {/if}
      </Line>
      {#if policy.forbid_http}
        <Line title={t("http.title")} text={t("managed.http")}><Managed /></Line>
      {:else}
        <Line title={t("http.title")} text={http.problem ?? t(http.listening ? "http.listening" : "http.idle", http.settings)}>
          <Action label={t("http.edit")} look="compact" run={() => (dialog = "http")} />
        </Line>
      {/if}
    </div>
  </Section>
</Page>

{#if dialog === "http"}
  <HttpDialog onclose={close} />
{:else if dialog === "proxy"}
  <Dialog title={t("proxy.title")} onclose={close}>
    <Form action={t("common.save")} submit={() => request("set_proxy", { url: typedProxy.trim() || null }).then(close)} cancel={close}>
      <Field label={t("proxy.address")} hint={t("proxy.hint")} placeholder={t("proxy.example")} bind:value={typedProxy} />
    </Form>
  </Dialog>
{/if}
