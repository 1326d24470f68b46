<!-- A modal dialog that is open for as long as it is rendered. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    title: string;
    onclose: () => void;
    wide?: boolean;
    children: Snippet;
  }
  let { title, onclose, wide = false, children }: Props = $props();
  const id = $props.id();

  function show(dialog: HTMLDialogElement) {
    const opener = document.activeElement;
    dialog.showModal();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }
</script>

<dialog class={["card", { wide }]} aria-labelledby={id} {onclose} {@attach show}>
  <div class="stack">
    <h2 {id}>{title}</h2>
    {@render children()}
  </div>
</dialog>

<style>
  dialog {
    width: 480px;
    margin: auto;
    padding: 22px;
    border-radius: 14px;
    color: inherit;
    box-shadow: var(--shadow);
  }

  .wide {
    width: 680px;
  }

  dialog::backdrop {
    background: #0b0e1470;
  }

  h2 {
    font-size: 17px;
  }
</style>
