<script lang="ts">
  import logo from "../../icons/app.svg";
  import { request } from "./api";
  import { app, go } from "./app.svelte";
  import Action from "./components/Action.svelte";
  import Dialog from "./components/Dialog.svelte";
  import Icon from "./components/Icon.svelte";
  import TrayIcon from "./components/TrayIcon.svelte";
  import { t } from "./i18n";

  const pages = [
    ["shares", "folder"],
    ["activity", "clock"],
    ["automations", "bolt"],
    ["settings", "sliders"],
    ["check", "pulse"],
  ] as const;
  const parents: Record<string, string> = { share: "shares", automation: "automations", "edit-automation": "automations", playground: "automations" };
  const current = $derived(parents[app.route.page] ?? app.route.page);
  const paused = $derived(app.snapshot.pause !== null);
  let choosing = $state(false);

  function pause(for_an_hour: boolean) {
    choosing = false;
    return request("pause", { for_an_hour });
  }

  function togglePause() {
    if (paused) return request("resume");
    choosing = true;
  }
</script>

<aside>
  <p class="brand row"><img src={logo} alt="" width="30" height="30" />Hubport</p>
  <nav class="grow">
    {#each pages as [page, icon] (page)}
      <button class="row" aria-current={page === current ? "page" : undefined} onclick={() => go({ page })}>
        <Icon name={icon} />{t(`${page}.title`)}
      </button>
    {/each}
  </nav>
  <div class="status card stack">
    <p class="row small" role="status"><TrayIcon icon={app.view.summary.icon} />{app.view.summary.text}</p>
    {#if paused || app.snapshot.shares.some((share) => share.enabled)}
      <Action
        label={t(paused ? "menu.resume" : "pause.action")}
        icon={paused ? "play" : "pause"}
        look="compact {paused ? 'primary' : ''}"
        run={togglePause}
      />
    {/if}
  </div>
</aside>

{#if choosing}
  <Dialog title={t("pause.title")} onclose={() => (choosing = false)}>
    <p>{t("pause.text")}</p>
    <div class="choices stack">
      <Action label={t("menu.pause-hour")} look="primary" run={() => pause(true)} />
      <Action label={t("menu.pause")} run={() => pause(false)} />
      <button class="button quiet" onclick={() => (choosing = false)}>{t("common.cancel")}</button>
    </div>
  </Dialog>
{/if}

<style>
  aside {
    display: flex;
    flex-direction: column;
    padding: 24px 12px 12px;
    border-right: 1px solid var(--line);
    background: var(--side);
  }

  .brand {
    margin: 0 6px 20px;
    font-size: 17px;
    font-weight: 650;
    letter-spacing: -0.01em;
  }

  nav button {
    gap: 11px;
    width: 100%;
    height: 36px;
    margin-bottom: 2px;
    padding: 0 12px;
    border-radius: 8px;
    color: var(--muted);
    font-weight: 500;
  }

  nav button:hover {
    color: var(--text);
  }

  nav [aria-current] {
    background: var(--hover);
    color: var(--text);
  }

  .status {
    gap: 10px;
    padding: 12px;
  }

  .status p {
    gap: 10px;
    font-weight: 500;
    line-height: 1.3;
  }

  .choices {
    gap: 8px;
  }
</style>
