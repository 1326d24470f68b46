<!-- A list of short texts that the owner types in and removes one by one. -->
<script lang="ts">
  import { Task } from "../feedback.svelte";
  import { t } from "../i18n";
  import Action from "./Action.svelte";
  import Notice from "./Notice.svelte";

  interface Props {
    items: string[];
    label: string;
    example: string;
    action: string;
    set: (item: string, present: boolean) => Promise<void>;
    show?: (item: string) => string;
  }
  let { items, label, example, action, set, show = String }: Props = $props();
  const adding = new Task();
  let typed = $state("");

  function onsubmit(event: Event) {
    event.preventDefault();
    if (typed.trim()) void adding.run(() => set(typed.trim(), true).then(() => (typed = "")));
  }
</script>

<form class="row" {onsubmit}>
  <input class="grow" aria-label={label} placeholder={example} spellcheck="false" bind:value={typed} />
  <button class="button">{action}</button>
</form>
{#if adding.failure}<Notice tone="bad" {...adding.failure} />{/if}
{#if items.length > 0}
  <ul class="row wrap">
    {#each items as item, index (index)}
      <li class="row">
        {show(item)}
        <Action label={t("common.remove-named", { name: show(item) })} icon="close" look="quiet square" run={() => set(item, false)} />
      </li>
    {/each}
  </ul>
{/if}

<style>
  li {
    gap: 0;
    padding-left: 11px;
    border-radius: 8px;
    background: var(--sunken);
  }
</style>
