<script lang="ts">
  import type { Snippet } from "svelte";
  import { focus } from "./focus";

  interface Props {
    title: string;
    lead?: string;
    before?: Snippet;
    tools?: Snippet;
    /** The content fills the window and scrolls by itself. */
    filling?: boolean;
    children: Snippet;
  }
  let { title, lead, before, tools, filling = false, children }: Props = $props();
</script>

<div class={["page stack", { filling }]}>
  <header class="row">
    {@render before?.()}
    <div class="grow">
      <h1 class="clip" tabindex="-1" {@attach focus}>{title}</h1>
      {#if lead}<p class="muted">{lead}</p>{/if}
    </div>
    {@render tools?.()}
  </header>
  {@render children()}
</div>

<style>
  .page {
    max-width: 920px;
    margin: 0 auto;
    padding: 26px 30px 30px;
  }

  .filling {
    height: 100%;
    padding-bottom: 20px;
  }

  header {
    gap: 10px;
    margin-bottom: 4px;
  }
</style>
