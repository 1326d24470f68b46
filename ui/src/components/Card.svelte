<!-- A share or an automation in its list. Its children are notices. -->
<script lang="ts">
  import type { ComponentProps, Snippet } from "svelte";
  import Icon from "./Icon.svelte";
  import State from "./State.svelte";

  interface Props {
    name: string;
    state: ComponentProps<typeof State>["state"];
    icon: string;
    lit: boolean;
    link: string;
    linkLabel: string;
    open: () => void;
    lines: Snippet;
    controls: Snippet;
    facts: Snippet;
    children: Snippet;
  }
  let { name, state, icon, lit, link, linkLabel, open, lines, controls, facts, children }: Props = $props();
</script>

<article class="card" aria-label={name}>
  <div class="top row">
    <span class={["tile", { accent: lit }]}><Icon name={icon} size={22} /></span>
    <div class="grow">
      <div class="name row">
        <h2 class="clip">{name}</h2>
        <State {state} />
      </div>
      <ul class="muted small">{@render lines()}</ul>
    </div>
    {@render controls()}
  </div>
  <div class="notices stack">{@render children()}</div>
  <div class="bottom row small muted">
    {@render facts()}
    <button class="fact link row" aria-label={linkLabel} onclick={open}>{link}<Icon name="next" size={14} /></button>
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
  .bottom :global(.fact) {
    flex: none;
  }

  .notices {
    gap: 8px;
    padding: 0 16px;
  }

  .notices > :global(:last-child) {
    margin-bottom: 14px;
  }

  .bottom {
    gap: 20px;
    height: 39px;
    padding: 0 16px;
    border-top: 1px solid var(--line);
  }

  .bottom :global(.row) {
    gap: 6px;
  }
</style>
