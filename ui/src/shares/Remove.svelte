<script lang="ts">
  import { request } from "../api";
  import { go } from "../app.svelte";
  import Action from "../components/Action.svelte";
  import Line from "../components/Line.svelte";
  import { ask } from "../feedback.svelte";
  import { t } from "../i18n";

  /** With `hasStore`, the share has events and knowledge, which go with it. */
  let { share, hasStore }: { share: string; hasStore: boolean } = $props();

  function remove() {
    ask({
      title: t("remove.question", { share }),
      text: t(hasStore ? "remove.text-store" : "remove.text"),
      action: t("remove.action"),
      run: () => request("remove_share", { share }).then(() => go({ page: "shares" })),
    });
  }
</script>

<div class="card divided">
  <Line title={t("remove.action")} text={t("remove.hint")}>
    <Action label={t("remove.button")} icon="bin" look="compact" run={remove} />
  </Line>
</div>
