<script lang="ts">
  import { go } from "../app.svelte";
  import type { ShareStatus } from "../bindings";
  import Card from "../components/Card.svelte";
  import Icon from "../components/Icon.svelte";
  import Managed from "../components/Managed.svelte";
  import Notice from "../components/Notice.svelte";
  import { lastUse } from "../format";
  import { counted, locale, t } from "../i18n";
  import Fix from "../settings/Fix.svelte";
  import { ownTrouble } from "../settings/troubles";
  import { foldersOf, icons, isUnconfined, kindOf } from "./kinds";
  import Running from "./Running.svelte";
  import ShareSwitch from "./ShareSwitch.svelte";

  let { share }: { share: ShareStatus } = $props();
  const { name, config, activity } = $derived(share);
  const trouble = $derived(ownTrouble(share));
  const rights = $derived.by(() => {
    if (config.kind === "filesystem") return { icon: config.permission === "full" ? "pencil" : "eye", text: t(`permission.${config.permission}`) };
    const { ask, only } = share.approval;
    const asksAlways = ask && (only === null || kindOf(config).tools.every((tool) => !tool.acts || only.includes(tool.name)));
    return { icon: ask ? "shield" : "play", text: t(asksAlways ? "share.asks" : ask ? "share.asks-partly" : "share.asks-not") };
  });
</script>

<Card {name} state={share.state} icon={icons[config.kind]} lit={share.enabled} link={t("share.edit")} linkLabel={t("share.edit-named", { share: name })} open={() => go({ page: "share", name })}>
  {#snippet lines()}
    {#if isUnconfined(config)}
      <li class="risk">{t(`kind.${config.kind}`)}: {t("unconfined.short")}</li>
    {:else if config.kind !== "filesystem"}
      <li>{t(`kind.${config.kind}-short`)}</li>
    {/if}
    {#each foldersOf(config) as path, index (index)}
      <li class="clip" title={path}>{path}</li>
    {/each}
  {/snippet}
  {#snippet controls()}
    {#if share.managed}<span class="managed"><Managed /></span>{/if}
    <ShareSwitch {share} />
  {/snippet}
  {#if trouble}<Fix {trouble} />{/if}
  {#if activity.broken_forms.length > 0}<Notice text={counted("forms.broken", activity.broken_forms.length)} />{/if}
  <Running shares={[share]} />
  {#snippet facts()}
    <span class="fact row"><Icon name={rights.icon} size={15} />{rights.text}</span>
    {#if activity.indexing}
      {const { files_done, files_total } = $derived(activity.indexing)}
      <label class="row grow">
        <progress value={files_done} max={files_total || 1}></progress>
        <span class="clip">
          {t("share.indexing", { done: files_done.toLocaleString(locale()), total: files_total.toLocaleString(locale()) })}
        </span>
      </label>
    {:else}
      <span class="row grow"><Icon name="clock" size={15} /><span class="clip">{lastUse(activity.last_used)}</span></span>
    {/if}
  {/snippet}
</Card>

<style>
  .risk {
    color: var(--warn);
  }

  .managed {
    padding-top: 3px;
  }

  progress {
    flex: none;
    width: 56px;
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
    appearance: none;
  }

  progress::-webkit-progress-bar {
    background: var(--line);
  }

  progress::-webkit-progress-value {
    background: var(--accent-fill);
  }
</style>
