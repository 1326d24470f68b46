<script lang="ts">
  import { request } from "../api";
  import Action from "../components/Action.svelte";
  import Line from "../components/Line.svelte";
  import { Refusal } from "../errors";
  import { ask } from "../feedback.svelte";
  import { t } from "../i18n";
  import type { ShareOf } from "./kinds";
  import { edit } from "./shares.svelte";

  let { share }: { share: ShareOf<"sandbox" | "js"> } = $props();
  const set = (workspace: string | null) => edit(share, () => ({ workspace }));

  async function choose() {
    const path = await request("pick_folder");
    if (path === null) return;
    if ((await request("inspect_folder", { path, share: null })).is_broad) throw new Refusal(t("offer.broad-text"));
    ask({ title: t("workspace.question"), text: t("workspace.risk", { path }), action: t("workspace.accept"), run: () => set(path) });
  }
</script>

<Line title={t("workspace.title")} text={share.config.workspace ?? t("workspace.own")}>
  {#if share.config.workspace !== null}
    <Action label={t("workspace.reset")} look="quiet compact" run={() => set(null)} />
  {/if}
  <Action label={t("folders.change")} look="compact" run={choose} />
</Line>
