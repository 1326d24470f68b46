<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "./Icon.svelte";

  interface Props {
    icon: string;
    title: string;
    text: string;
    children?: Snippet;
  }
  let { icon, title, text, children }: Props = $props();
</script>

<div class="empty">
  <span class="tile accent"><Icon name={icon} size={26} /></span>
  <strong>{title}</strong>
  <p class="muted">{text}</p>
  {@render children?.()}
</div>

<style>
  .empty {
    display: grid;
    align-content: center;
    justify-items: center;
    padding: 44px 24px;
    border: 1.5px dashed var(--edge);
    border-radius: 14px;
    text-align: center;
  }

  .tile {
    width: 52px;
    height: 52px;
    margin-bottom: 14px;
    border-radius: 14px;
  }

  strong {
    font-size: 16px;
  }

  p {
    max-width: 400px;
    margin-top: 4px;
    text-wrap: balance;
  }

  p:not(:last-child) {
    margin-bottom: 18px;
  }
</style>
