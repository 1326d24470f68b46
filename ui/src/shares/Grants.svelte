<!-- Which shares a script may call. -->
<script lang="ts">
  import { app } from "../app.svelte";
  import Line from "../components/Line.svelte";
  import Switch from "../components/Switch.svelte";
  import { t } from "../i18n";
  import { icons, is, isUnconfined } from "./kinds";
  import { findShare } from "./shares.svelte";

  interface Props {
    granted: string[];
    except?: string;
    set: (share: string, granted: boolean) => unknown;
  }
  let { granted, except, set }: Props = $props();
  // A grant outlives its share, and would hold for the next share of that name.
  const names = $derived([...new Set([...app.snapshot.shares.map(({ name }) => name).filter((name) => name !== except), ...granted])]);

  function describe(name: string) {
    const share = findShare(name);
    if (!share) return { icon: "warning", tone: "warn", text: t("grants.gone") };
    const icon = icons[share.config.kind];
    if (isUnconfined(share.config)) return { icon, tone: "warn", text: t("unconfined.title") };
    return { icon, text: t(is(share, "filesystem") ? `permission.${share.config.permission}` : `kind.${share.config.kind}`) };
  }
</script>

<div class="card divided">
  {#each names as name (name)}
    <Line title={name} {...describe(name)}>
      <Switch label={t("grants.switch", { share: name })} on={granted.includes(name)} set={(on) => set(name, on)} />
    </Line>
  {:else}
    <p class="muted">{t("grants.none")}</p>
  {/each}
</div>

<style>
  div {
    max-height: 290px;
    overflow-y: auto;
  }
</style>
