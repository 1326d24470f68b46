<!-- All that a call would do. `onread` is told whether its very end is in sight, or was scrolled to. -->
<script lang="ts">
  import type { Detail } from "../bindings";
  import Exact from "../components/Exact.svelte";
  import Icon from "../components/Icon.svelte";
  import { size } from "../format";
  import { t, tOr } from "../i18n";

  let { details, onread }: { details: Detail[]; onread: (isRead: boolean) => void } = $props();
  /** Less than the padding, so that no text fits in it. */
  const SLACK_PIXELS = 6;
  const FLAGS = ["is_background", "recursive", "overwrite", "append"];

  let box = $state<HTMLElement>();
  let boxHeight = $state(0);
  let contentHeight = $state(0);
  let top = $state(0);
  let wasAtEnd = $state(false);
  const isMeasured = $derived(boxHeight > 0 && contentHeight > 0);
  const goesOn = $derived(top + boxHeight + SLACK_PIXELS < contentHeight);

  $effect(() => onread(isMeasured && (!goesOn || wasAtEnd)));

  function onscroll() {
    top = box?.scrollTop ?? 0;
    wasAtEnd ||= !goesOn;
  }
</script>

<div class="proposal card grow">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="box" role="group" aria-label={t("question.details")} tabindex="0" bind:this={box} bind:clientHeight={boxHeight} {onscroll}>
    <dl bind:offsetHeight={contentHeight}>
      {#each details as { name, text, omitted_bytes }, index (index)}
        <dt class="muted small">{tOr(`detail.${name}`, name)}</dt>
        <dd>
          {#if FLAGS.includes(name) && (text === "true" || text === "false")}{t(`question.${text}`)}{:else}<Exact {text} />{/if}
          {#if omitted_bytes > 0}<p class="omitted small">{t("question.omitted", { size: size(omitted_bytes) })}</p>{/if}
        </dd>
      {/each}
    </dl>
  </div>
  {#if isMeasured && goesOn}
    <button class="more row small" onclick={() => box?.scrollBy(0, boxHeight * 0.7)}>
      <Icon name="down" size={15} />{t("question.read-on")}
    </button>
  {/if}
</div>

<style>
  .proposal {
    position: relative;
    min-height: 110px;
    overflow: hidden;
    background: var(--sunken);
  }

  .box {
    position: absolute;
    inset: 0;
    overflow-y: auto;
    border-radius: inherit;
    outline-offset: -2px;
  }

  dl {
    padding: 2px 14px 12px;
  }

  dt {
    margin-top: 9px;
  }

  .omitted {
    color: var(--warn);
    font-weight: 600;
  }

  .more {
    position: absolute;
    inset: auto 0 0;
    justify-content: center;
    width: 100%;
    padding: 6px;
    border-top: 1px solid var(--line);
    background: var(--accent-wash);
    color: var(--accent);
    font-weight: 500;
    outline-offset: -2px;
  }
</style>
