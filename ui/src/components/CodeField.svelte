<script lang="ts">
  import type { HTMLTextareaAttributes } from "svelte/elements";

  interface Props extends HTMLTextareaAttributes {
    label: string;
    value: string;
    hint: string;
  }
  let { label, value = $bindable(), hint, ...rest }: Props = $props();
  const id = $props.id();
</script>

<div class="labelled">
  <label for={id}>{label}</label>
  <textarea {id} aria-describedby="{id}-hint" autocomplete="off" autocapitalize="off" {...{ autocorrect: "off" }} spellcheck="false" bind:value {...rest}></textarea>
  <p id="{id}-hint" class="muted small">{hint}</p>
</div>

<style>
  textarea {
    padding: 8px 10px;
    border: 1px solid var(--edge);
    border-radius: 8px;
    background: var(--card);
    color: inherit;
    font: 13px/1.5 var(--mono);
    outline-offset: -1px;
    resize: vertical;
    tab-size: 2;
  }

  textarea::placeholder {
    color: var(--off);
  }
</style>
