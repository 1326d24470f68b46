<script lang="ts">
  import type { HTMLInputAttributes } from "svelte/elements";

  interface Props extends HTMLInputAttributes {
    label: string;
    value: string;
    hint?: string;
  }
  let { label, value = $bindable(), hint, ...rest }: Props = $props();
  const id = $props.id();
</script>

<div class="labelled">
  <label for={id}>{label}</label>
  <input {id} aria-describedby={hint && `${id}-hint`} autocomplete="off" autocapitalize="off" spellcheck="false" bind:value {...rest} />
  {#if hint}<p id="{id}-hint" class="muted small">{hint}</p>{/if}
</div>

<style>
  input[readonly] {
    background: var(--sunken);
  }
</style>
