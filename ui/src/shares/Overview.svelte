<!-- The first tab of a share that is not a folder. -->
<script lang="ts">
  import type { ShareStatus } from "../bindings";
  import Line from "../components/Line.svelte";
  import Notice from "../components/Notice.svelte";
  import Switch from "../components/Switch.svelte";
  import { ask } from "../feedback.svelte";
  import { t } from "../i18n";
  import Forms from "./Forms.svelte";
  import { is, isUnconfined, type ShareOf } from "./kinds";
  import Scripts from "./Scripts.svelte";
  import { edit } from "./shares.svelte";
  import Workspace from "./Workspace.svelte";

  let { share }: { share: ShareStatus } = $props();

  function setNetwork(sandbox: ShareOf<"sandbox">, allow_network: boolean) {
    const run = () => edit(sandbox, () => ({ allow_network }));
    if (!allow_network) return run();
    ask({ title: t("sandbox.network-question"), text: t("sandbox.network-risk"), action: t("sandbox.network"), run });
  }
</script>

<p>{t(`kind.${share.config.kind}-text`)}</p>
{#if isUnconfined(share.config)}
  <Notice title={t("unconfined.title")} text={t("unconfined.text")} />
{:else if is(share, "sandbox")}
  {const sandbox = $derived(share)}
  <div class="card divided">
    <Workspace {share} />
    <Line title={t("sandbox.network")} text={t("sandbox.network-text")}>
      <Switch label={t("sandbox.network")} on={share.config.allow_network} set={(on) => setNetwork(sandbox, on)} />
    </Line>
  </div>
{:else if is(share, "js")}
  <Scripts {share} />
{:else if is(share, "forms")}
  <Forms {share} />
{/if}
