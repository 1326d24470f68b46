<script lang="ts">
  import type { Snippet } from "svelte";

  let { title, lead, children }: { title: string; lead?: string; children: Snippet } = $props();
</script>

<section class="stack">
  <div>
    <h2>{title}</h2>
    {#if lead}<p class="muted small">{lead}</p>{/if}
  </div>
  {@render children()}
</section>

<style>
  section {
    gap: 10px;
    margin: 4px 0 8px;
  }
</style>
