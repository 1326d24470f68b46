<script lang="ts">
  import { untrack } from "svelte";
  import { request } from "../api";
  import { app } from "../app.svelte";
  import type { Check, Problem, Verdict } from "../bindings";
  import Action from "../components/Action.svelte";
  import Line from "../components/Line.svelte";
  import Notice from "../components/Notice.svelte";
  import Page from "../components/Page.svelte";
  import Section from "../components/Section.svelte";
  import { say, Task } from "../feedback.svelte";
  import { counted, t } from "../i18n";
  import Fix from "./Fix.svelte";
  import type { Trouble } from "./troubles";

  const troubles: Record<Problem, Trouble["code"]> = {
    "policy-unreadable": "policy",
    "connector-forbidden": "connector-forbidden",
    "folder-forbidden": "folder-forbidden",
    "settings-unreadable": "settings",
    "keyring-unavailable": "keyring-unavailable",
    "signed-out": "signed-out",
    "bad-sign-in": "bad-sign-in",
    "proxy-unreachable": "proxy-unreachable",
    "proxy-needs-sign-in": "proxy-needs-sign-in",
    "hub-unreachable": "hub-unreachable",
    "certificate-untrusted": "certificate-untrusted",
    "wrapper-missing": "wrapper-missing",
    "folder-offline": "folder-offline",
    "folder-stalled": "folder-stalled",
    "folder-denied": "folder-denied",
    "folder-blocked-by-macos": "folder-blocked-by-macos",
    "link-down": "link-ended",
    "http-down": "http",
  };
  const looks: Record<Verdict, { icon: string; tone?: string }> = {
    ok: { icon: "check", tone: "good" },
    skipped: { icon: "minus" },
    failed: { icon: "warning", tone: "warn" },
  };

  const task = new Task();
  let checks = $state.raw<Check[]>([]);
  const failed = $derived(checks.filter((check) => check.verdict === "failed"));
  const explained = $derived(checks.filter((check) => check.verdict === "failed" || check.problem === "signed-out"));

  // A fix that takes effect changes this, and the checks then run again.
  const basis = $derived.by(() => {
    const { shares, ...rest } = app.snapshot;
    return JSON.stringify([{ ...rest, automations: [] }, shares.map((share) => [share.state === "connected", share.activity.roots])]);
  });
  let checked = $state<string>();
  $effect(() => {
    if (basis !== checked && !task.busy) untrack(run);
  });

  function run() {
    checked = basis;
    return task.run(async () => (checks = await request("doctor")));
  }

  async function saveSupportFile() {
    if (await request("save_support_file")) say(t("support.saved"));
  }
</script>

<Page title={t("check.title")} lead={t("check.lead")}>
  {#snippet tools()}
    <Action label={t("check.again")} {run} />
  {/snippet}

  <div class="card padded" role="status">
    {#if task.busy || (checks.length === 0 && !task.failure)}
      <Line icon="busy" tone="accent" title={t("check.running")} />
    {:else if task.failure}
      <Notice tone="bad" {...task.failure} />
    {:else}
      <Line {...looks[failed.length > 0 ? "failed" : "ok"]} title={failed.length > 0 ? counted("check.failed", failed.length) : t("check.ok")} />
    {/if}
  </div>

  {#each explained as { problem, subject, detail }, index (index)}
    {#if problem === "signed-out"}
      <!-- Its detail names a command, where the window has a button. -->
      <Fix trouble={{ code: problem }} />
    {:else if problem}
      <Fix trouble={{ code: troubles[problem], share: "share" in subject ? subject.share : undefined, detail }} />
    {/if}
  {/each}

  {#if checks.length > 0}
    <ul class="card divided">
      {#each checks as { subject, verdict, detail }, index (index)}
        <li class="row" title={detail}>
          <span class="grow">{t(`subject.${subject.kind}`, subject)}</span>
          <span class="badge {looks[verdict].tone ?? ''}">{t(`verdict.${verdict}`)}</span>
        </li>
      {/each}
    </ul>
  {/if}

  <Section title={t("support.title")}>
    <div class="card divided">
      <Line title={t("support.file")} text={t("support.file-text")}>
        <Action label={t("support.save")} icon="download" look="compact" run={saveSupportFile} />
      </Line>
      <Line title={t("support.logs")} text="Hubport {app.view.version}">
        <Action label={t("support.open-logs")} icon="folder" look="compact" run={() => request("open_logs")} />
      </Line>
    </div>
  </Section>
</Page>

<style>
  li {
    padding-block: 8px;
  }
</style>
