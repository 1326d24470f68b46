<!-- A command or code, character for character and from left to right. -->
<script lang="ts">
  /** `text` comes from Rust with its invisible characters spelled out, and those are marked here. */
  let { text }: { text: string } = $props();
  const MAX_MARKS = 500;

  const pieces = $derived.by(() => {
    const all = text.split(/((?:⟨U\+[0-9A-F]+⟩)+)/);
    return [...all.slice(0, 2 * MAX_MARKS), all.slice(2 * MAX_MARKS).join("")];
  });
</script>

<!-- prettier-ignore -->
<code>{#each pieces as piece, index (index)}{#if index % 2 && index < pieces.length - 1}<mark>{piece}</mark>{:else}{piece}{/if}{/each}</code>

<style>
  code {
    display: block;
    direction: ltr;
    unicode-bidi: bidi-override;
    font-size: 13px;
    font-variant-ligatures: none;
    /* A run of spaces wraps too, so it cannot push text out of sight. */
    white-space: break-spaces;
    cursor: text;
  }

  mark {
    border-radius: 3px;
    background: var(--bad-wash);
    color: var(--bad);
  }
</style>
