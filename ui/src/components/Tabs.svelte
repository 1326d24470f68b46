<script lang="ts" generics="Tab extends string">
  import type { Snippet } from "svelte";

  interface Props {
    tabs: readonly Tab[];
    label: (tab: Tab) => string;
    children: Snippet<[Tab]>;
  }
  let { tabs, label, children }: Props = $props();
  let chosen = $state<Tab>();
  const current = $derived(chosen ?? tabs[0]);

  function onkeydown(event: KeyboardEvent, index: number) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && tabs.at((index + step) % tabs.length);
    if (!next) return;
    chosen = next;
    document.getElementById(`tab-${next}`)?.focus();
  }
</script>

<div role="tablist" class="row wrap">
  {#each tabs as tab, index (tab)}
    <button
      id="tab-{tab}"
      role="tab"
      aria-selected={tab === current}
      tabindex={tab === current ? 0 : -1}
      onclick={() => (chosen = tab)}
      onkeydown={(event) => onkeydown(event, index)}
    >
      {label(tab)}
    </button>
  {/each}
</div>
<div role="tabpanel" class="stack" aria-labelledby="tab-{current}">
  {#if current}{@render children(current)}{/if}
</div>

<style>
  [role="tablist"] {
    gap: 0 clamp(14px, 2.2vw, 22px);
    border-bottom: 1px solid var(--line);
  }

  [role="tab"] {
    margin-bottom: -1px;
    padding: 6px 0 8px;
    border-bottom: 2px solid transparent;
    color: var(--muted);
    font-weight: 500;
  }

  [aria-selected="true"] {
    border-color: var(--accent);
    color: var(--text);
  }
</style>
