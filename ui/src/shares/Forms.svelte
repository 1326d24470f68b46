<script lang="ts">
  import { request } from "../api";
  import Action from "../components/Action.svelte";
  import Line from "../components/Line.svelte";
  import Notice from "../components/Notice.svelte";
  import Section from "../components/Section.svelte";
  import { t } from "../i18n";
  import type { ShareOf } from "./kinds";
  import { edit } from "./shares.svelte";

  let { share }: { share: ShareOf<"forms"> } = $props();
  const { forms, broken_forms } = $derived(share.activity);

  async function choose() {
    const folder = await request("pick_folder");
    if (folder !== null) await edit(share, () => ({ forms: folder }));
  }
</script>

<div class="card divided">
  <Line icon="folder" tone="accent" title={t("forms.folder")} text={share.config.forms}>
    <Action label={t("folders.change")} look="compact" run={choose} />
  </Line>
</div>

{#if broken_forms.length > 0}
  <Section title={t("forms.broken-heading")} lead={t("forms.broken-lead")}>
    {#each broken_forms as { file, line, cause }, index (index)}
      <Notice title={line === null ? file : t("forms.place", { file, line })} detail={cause} />
    {/each}
  </Section>
{/if}

<Section title={t("forms.heading")} lead={forms.length > 0 ? undefined : t(share.enabled ? "forms.none" : "forms.off")}>
  {#if forms.length > 0}
    <ul class="card divided">
      {#each forms as name, index (index)}<li><bdi>{name}</bdi></li>{/each}
    </ul>
  {/if}
</Section>
