<script lang="ts">
  import type { Volume } from "../bindings";
  import Action from "../components/Action.svelte";
  import Line from "../components/Line.svelte";
  import Managed from "../components/Managed.svelte";
  import Section from "../components/Section.svelte";
  import Switch from "../components/Switch.svelte";
  import { t } from "../i18n";
  import type { FolderShare } from "./kinds";
  import Preview from "./Preview.svelte";
  import { edit, pickFolder } from "./shares.svelte";

  let { share }: { share: FolderShare } = $props();
  const { name, config } = $derived(share);

  function look(volume: string | null) {
    const root = share.activity.roots.find((root) => root.volume === volume);
    return root && root.state !== "ready" ? { icon: "warning", tone: "warn" } : { icon: "folder", tone: "accent" };
  }

  function setWritable(volume: Volume, writable: boolean) {
    return edit(share, ({ volumes }) => ({
      volumes: volumes.map((it) => (it.name === volume.name ? { ...it, read_only: !writable } : it)),
    }));
  }

  function drop(volume: Volume) {
    return edit(share, ({ volumes }) => ({ volumes: volumes.filter((it) => it.name !== volume.name) }));
  }
</script>

<Section title={t("folders.heading")} lead={share.managed ? undefined : t("folders.lead")}>
  <div class="card divided">
    {#if config.path !== null}
      <Line {...look(null)} title={t("folders.primary")} text={config.path}>
        {#if share.managed}
          <Managed />
        {:else}
          <Action label={t("folders.change")} look="compact" run={() => pickFolder({ as: "primary", share: name })} />
        {/if}
      </Line>
    {/if}
    {#each config.volumes as volume, index (index)}
      <Line {...look(volume.name)} title={volume.name} text={volume.path}>
        {#if config.permission === "full"}
          <span class="muted small" aria-hidden="true">{t("folders.writable")}</span>
          <Switch label={t("folders.writable-named", volume)} on={!volume.read_only} set={(on) => setWritable(volume, on)} />
        {/if}
        <Action label={t("common.remove-named", volume)} icon="close" look="quiet square" run={() => drop(volume)} />
      </Line>
    {/each}
  </div>
  {#if !share.managed}
    <div>
      <Action label={t("folders.add")} icon="plus" look="compact" run={() => pickFolder({ as: "volume", share: name })} />
    </div>
  {/if}
</Section>

<Preview {share} />
