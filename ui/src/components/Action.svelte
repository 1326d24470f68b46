<!-- A button that does something, shows that it is at work, and reports a failure. -->
<script lang="ts">
  import { attempt } from "../feedback.svelte";
  import Icon from "./Icon.svelte";

  interface Props {
    label: string;
    run: () => unknown;
    icon?: string;
    /** Classes of styles/controls.css. With `square`, the label is for screen readers only. */
    look?: string;
    disabled?: boolean;
  }
  let { label, run, icon, look = "", disabled }: Props = $props();
  let busy = $state(false);
  const hidden = $derived(look.includes("square") ? label : undefined);

  async function onclick() {
    if (busy) return;
    busy = true;
    await attempt(async () => run());
    busy = false;
  }
</script>

<button type="button" class="button {look}" aria-label={hidden} title={hidden} aria-busy={busy} {disabled} {onclick}>
  {#if icon}<Icon name={icon} size={16} />{/if}
  {#if !hidden}{label}{/if}
</button>

<style>
  [aria-busy="true"] {
    cursor: progress;
  }
</style>
