<script lang="ts">
  import { onMount } from "svelte";
  import { request } from "../api";
  import type { Answer, Asking } from "../bindings";
  import { focus } from "../components/focus";
  import Icon from "../components/Icon.svelte";
  import Notice from "../components/Notice.svelte";
  import { Task } from "../feedback.svelte";
  import { counted, t, tOr } from "../i18n";
  import { icons, isUnconfined, toolLabel } from "../shares/kinds";
  import { findShare } from "../shares/shares.svelte";
  import Proposal from "./Proposal.svelte";
  import TimeLeft from "./TimeLeft.svelte";

  /** Longer than a double click, and than it takes to notice a window under the pointer. */
  const INERT_MILLISECONDS = 1000;

  let { question, others }: Asking = $props();
  const share = $derived(findShare(question.share));
  const task = new Task();
  let isInert = $state(true);
  let isRead = $state(false);
  const answer = (answer: Answer) => task.run(() => request("answer", { id: question.id, answer }));

  // No frame is drawn while the window is hidden, so the moment starts when it can be seen.
  onMount(() => void requestAnimationFrame(() => setTimeout(() => (isInert = false), INERT_MILLISECONDS)));
</script>

<main class="stack">
  <header class="row">
    <span class="tile warn"><Icon name={icons[share?.config.kind ?? "filesystem"]} size={22} /></span>
    <div class="grow">
      <h1 tabindex="-1" {@attach focus}>{tOr(`question.${question.tool}`, t("question.other", { what: toolLabel(question.tool) }))}</h1>
      <p class="muted small clip">
        {t("question.origin", { share: question.share, via: t(`via.${question.via}`) })}
        {#if question.client}(<bdi>{question.client}</bdi>){/if}
      </p>
    </div>
  </header>

  <Proposal details={question.details} onread={(now) => (isRead = now)} />

  {#if task.failure}
    <Notice tone="bad" {...task.failure} />
  {:else if share && isUnconfined(share.config)}
    <p class="risk small">{t("question.unconfined")}</p>
  {/if}

  <div class="row wrap answers">
    <button class="button" disabled={isInert} onclick={() => answer("deny")}>{t("question.deny")}</button>
    <span class="grow"></span>
    <button class="button" disabled={isInert || !isRead} onclick={() => answer("always")}>{t("question.always")}</button>
    <button class="button primary" disabled={isInert || !isRead} onclick={() => answer("once")}>{t("question.once")}</button>
  </div>
  <footer class="row small muted">
    <TimeLeft until={question.expires} />
    {#if others > 0}
      <span role="status">{counted("question.others", others)}</span>
      <button class="link" onclick={() => request("close_window")}>{t("question.deny-all")}</button>
    {/if}
  </footer>
</main>

<style>
  main {
    gap: 12px;
    height: 100vh;
    padding: 20px 22px 14px;
    overflow-y: auto;
  }

  header {
    gap: 12px;
  }

  .tile {
    width: 42px;
    height: 42px;
    border-radius: 11px;
  }

  h1 {
    font-size: 17px;
  }

  .risk {
    color: var(--warn);
    font-weight: 500;
  }

  footer {
    white-space: nowrap;
  }
</style>
