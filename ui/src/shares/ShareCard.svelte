<script lang="ts">
  import { go } from "../app.svelte";
  import type { ShareStatus } from "../bindings";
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
  import State from "./State.svelte";

  let { share }: { share: ShareStatus } = $props();
  const { config, activity } = $derived(share);
  const trouble = $derived(ownTrouble(share));
  const rights = $derived.by(() => {
    if (config.kind === "filesystem") return { icon: config.permission === "full" ? "pencil" : "eye", text: t(`permission.${config.permission}`) };
    const { ask, only } = share.approval;
    const asksAlways = ask && (only === null || kindOf(config).tools.every(({ name, acts }) => !acts || only.includes(name)));
    return { icon: ask ? "shield" : "play", text: t(asksAlways ? "share.asks" : ask ? "share.asks-partly" : "share.asks-not") };
  });
</script>

<article class="card" aria-label={share.name}>
  <div class="top row">
    <span class={["tile", { accent: share.enabled }]}><Icon name={icons[config.kind]} size={22} /></span>
    <div class="grow">
      <div class="name row">
        <h2 class="clip">{share.name}</h2>
        <State {share} />
      </div>
      <ul class="muted small">
        {#if isUnconfined(config)}
          <li class="risk">{t(`kind.${config.kind}`)}: {t("unconfined.short")}</li>
        {:else if config.kind !== "filesystem"}
          <li>{t(`kind.${config.kind}-short`)}</li>
        {/if}
        {#each foldersOf(config) as path, index (index)}
          <li class="clip" title={path}>{path}</li>
        {/each}
      </ul>
    </div>
    {#if share.managed}<span class="managed"><Managed /></span>{/if}
    <ShareSwitch {share} />
  </div>
  {#if trouble}
    <div class="trouble"><Fix {trouble} /></div>
  {/if}
  {#if activity.broken_forms.length > 0}
    <div class="trouble"><Notice text={counted("forms.broken", activity.broken_forms.length)} /></div>
  {/if}
  {#if activity.running.length > 0}
    <div class="trouble"><Running shares={[share]} /></div>
  {/if}
  <div class="bottom row small muted">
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
    <button
      class="fact link row"
      aria-label={t("share.edit-named", { share: share.name })}
      onclick={() => go({ page: "share", name: share.name })}
    >
      {t("share.edit")}<Icon name="next" size={14} />
    </button>
  </div>
</article>

<style>
  .top {
    align-items: start;
    gap: 14px;
    padding: 16px 16px 14px;
  }

  .tile {
    width: 42px;
    height: 42px;
    border-radius: 11px;
  }

  .name {
    align-items: baseline;
    gap: 12px;
  }

  .name :global(.state),
  .fact {
    flex: none;
  }

  .risk {
    color: var(--warn);
  }

  .managed {
    padding-top: 3px;
  }

  .trouble {
    padding: 0 16px 14px;
  }

  .bottom {
    gap: 20px;
    padding: 9px 16px;
    border-top: 1px solid var(--line);
  }

  .bottom .row {
    gap: 6px;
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
