<!-- Names a state or a failure; its children are the buttons that fix it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "./Icon.svelte";

  interface Props {
    tone?: "info" | "warn" | "bad";
    icon?: string;
    title?: string;
    text?: string;
    detail?: string | null;
    children?: Snippet;
  }
  let { tone = "warn", icon, title, text, detail, children }: Props = $props();
</script>

<div class="notice {tone}" role={tone === "bad" ? "alert" : undefined}>
  <span><Icon name={icon ?? (tone === "info" ? "info" : "warning")} /></span>
  <div class="grow">
    {#if title}<strong>{title}</strong>{/if}
    {#if text}<p>{text}</p>{/if}
    {#if detail}<code>{detail}</code>{/if}
    {#if children}<div class="row wrap">{@render children()}</div>{/if}
  </div>
</div>

<style>
  .notice {
    --tone: var(--warn);
    display: flex;
    gap: 10px;
    padding: 12px 14px;
    border-radius: var(--radius);
    background: var(--warn-wash);
  }

  .info {
    --tone: var(--accent);
    background: var(--accent-wash);
  }

  .bad {
    --tone: var(--bad);
    background: var(--bad-wash);
  }

  span {
    display: flex;
    flex: none;
    padding-top: 1px;
    color: var(--tone);
  }

  code {
    display: block;
    margin-top: 8px;
    padding: 6px 9px;
    border-radius: 6px;
    background: var(--hover);
    white-space: pre-wrap;
  }

  .row {
    margin-top: 10px;
  }
</style>
