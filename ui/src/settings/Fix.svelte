<!-- Names what is wrong and offers the fix. -->
<script lang="ts">
  import { request } from "../api";
  import { app, go } from "../app.svelte";
  import Action from "../components/Action.svelte";
  import Notice from "../components/Notice.svelte";
  import { ask, askToSignIn } from "../feedback.svelte";
  import { t } from "../i18n";
  import type { Trouble } from "./troubles";

  /** In the first run there are no other pages to go to. */
  let { trouble, alone = false }: { trouble: Trouble; alone?: boolean } = $props();

  const remedies = {
    retry: () => request("retry"),
    "sign-in": askToSignIn,
    "sign-in-again": askToSignIn,
    "wrapper-docs": () => request("open_wrapper_docs"),
    "choose-wrapper": () => request("choose_wrapper"),
    "macos-privacy": () => request("open_macos_privacy"),
    check: () => go({ page: "check" }),
    settings: () => go({ page: "settings" }),
    share: () => go({ page: "share", name: trouble.share ?? "" }),
    reset: () =>
      ask({ title: t("reset.question"), text: t("reset.text"), action: t("reset.action"), run: () => request("reset_settings") }),
  };
  type Remedy = keyof typeof remedies;
  const offered: Record<Trouble["code"], Remedy[]> = {
    policy: ["retry"],
    settings: ["retry", "reset"],
    http: ["retry", "settings"],
    "signed-out": ["sign-in"],
    "bad-sign-in": ["sign-in-again"],
    "keyring-unavailable": ["retry"],
    "wrapper-missing": ["wrapper-docs", "choose-wrapper"],
    "wrapper-failed": ["choose-wrapper", "retry"],
    "link-ended": ["retry", "check", "sign-in-again"],
    "proxy-unreachable": ["settings"],
    "proxy-needs-sign-in": ["settings"],
    "hub-unreachable": ["sign-in-again", "settings"],
    "certificate-untrusted": ["sign-in-again"],
    "bad-config": ["share"],
    "connector-forbidden": [],
    "folder-forbidden": ["share"],
    "folder-offline": ["retry", "share"],
    "folder-stalled": ["retry"],
    "folder-denied": ["retry", "share"],
    "folder-blocked-by-macos": ["macos-privacy", "retry"],
  };

  function leadsSomewhere(remedy: Remedy): boolean {
    return !["check", "settings", "share"].includes(remedy) || (!alone && remedy !== app.route.page);
  }
</script>

<Notice
  tone={trouble.code === "signed-out" ? "info" : "warn"}
  title={t(`cause.${trouble.code}`)}
  text={t(`advice.${trouble.code}`)}
  detail={trouble.detail}
>
  {#each offered[trouble.code].filter(leadsSomewhere) as remedy (remedy)}
    <Action label={t(`fix.${remedy}`)} icon={remedy === "wrapper-docs" ? "external" : undefined} look="compact" run={remedies[remedy]} />
  {/each}
</Notice>
