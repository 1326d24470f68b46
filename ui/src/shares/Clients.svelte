<script lang="ts">
  import { request } from "../api";
  import { app } from "../app.svelte";
  import type { ShareStatus } from "../bindings";
  import Action from "../components/Action.svelte";
  import Line from "../components/Line.svelte";
  import Managed from "../components/Managed.svelte";
  import Section from "../components/Section.svelte";
  import Switch from "../components/Switch.svelte";
  import { ask, copy, say } from "../feedback.svelte";
  import { t } from "../i18n";
  import Fix from "../settings/Fix.svelte";

  let { share }: { share: ShareStatus } = $props();
  const target = $derived({ share: share.name });

  const copyConfig = () => copy(request("client_config", target), t("clients.config-copied"));
  const copyAddress = (url: string) => copy(Promise.resolve(url), t("common.copied"));
  const copyToken = () => copy(request("enable_http", target).then(({ token }) => token), t("common.copied"));

  function renew() {
    ask({
      title: t("clients.renew-question"),
      text: t("clients.renew-text"),
      action: t("clients.renew-action"),
      run: () => request("renew_http_token", target).then(() => say(t("clients.renewed"))),
    });
  }
</script>

<Section title={t("clients.local")} lead={t("clients.local-lead")}>
  <div class="card divided">
    <Line title={t("clients.config")} text={t("clients.config-text")}>
      <Action label={t("clients.copy-config")} icon="copy" look="compact" run={copyConfig} />
    </Line>
  </div>
</Section>

<Section title={t("clients.http")} lead={t("clients.http-lead")}>
  <div class="card divided">
    {#if app.snapshot.policy.forbid_http}
      <Line title={t("clients.http-switch")} text={t("managed.http")}><Managed /></Line>
    {:else}
      <Line title={t("clients.http-switch")} text={t("clients.http-text")}>
        <Switch label={t("clients.http-switch")} on={share.http_url !== null} set={(on) => request(on ? "enable_http" : "disable_http", target)} />
      </Line>
    {/if}
    {#if share.http_url !== null}
      {const url = $derived(share.http_url)}
      <Line title={t("clients.address")} text={url}>
        <Action label={t("clients.copy-address")} icon="copy" look="compact" run={() => copyAddress(url)} />
      </Line>
      <Line title={t("clients.token")} text={t("clients.token-text")}>
        <Action label={t("clients.renew")} look="quiet compact" run={renew} />
        <Action label={t("clients.copy-token")} icon="copy" look="compact" run={copyToken} />
      </Line>
    {/if}
  </div>
  {#if share.http_url !== null && app.snapshot.http.problem !== null}
    <Fix trouble={{ code: "http", detail: app.snapshot.http.problem }} />
  {/if}
</Section>
