<!-- One line of a card: what it is about, and its controls. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "./Icon.svelte";

  interface Props {
    title: string;
    text?: string;
    icon?: string;
    tone?: string;
    children?: Snippet;
  }
  let { title, text, icon, tone = "", children }: Props = $props();
</script>

<div class="line row">
  {#if icon}<span class="tile {tone}"><Icon name={icon} /></span>{/if}
  <div class="grow">
    <p class="title">{title}</p>
    {#if text}<p class="muted small">{text}</p>{/if}
  </div>
  {@render children?.()}
</div>

<style>
  .line {
    gap: 12px;
  }

  .title {
    font-weight: 500;
  }
</style>
