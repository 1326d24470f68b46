<!-- Shows only what is true: it moves once the change has been made. -->
<script lang="ts">
  import { attempt } from "../feedback.svelte";

  interface Props {
    label: string;
    on: boolean;
    set: (on: boolean) => unknown;
  }
  let { label, on, set }: Props = $props();
</script>

<button type="button" role="switch" aria-checked={on} aria-label={label} onclick={() => attempt(async () => set(!on))}></button>

<style>
  button {
    position: relative;
    flex: none;
    width: 40px;
    height: 24px;
    border: 1px solid transparent;
    border-radius: 12px;
    background: var(--off);
  }

  button::after {
    content: "";
    position: absolute;
    top: 2px;
    left: 2px;
    width: 18px;
    height: 18px;
    border: 1px solid transparent;
    border-radius: 50%;
    box-sizing: border-box;
    background: #fff;
    transition: left 0.12s;
  }

  [aria-checked="true"] {
    background: var(--accent-fill);
  }

  [aria-checked="true"]::after {
    left: 18px;
  }
</style>
