<!-- A labelled list to choose from. It starts on its first option. -->
<script lang="ts" generics="Value extends string">
  interface Props {
    label: string;
    options: readonly Value[];
    value: Value;
    show?: (option: Value) => string;
  }
  let { label, options, value = $bindable(), show = String }: Props = $props();
  const id = $props.id();
  // A saved choice that is no longer on offer is shown, never swapped for another unnoticed.
  const shown = $derived(value && !options.includes(value) ? [value, ...options] : options);

  $effect(() => {
    if (!value && options[0]) value = options[0];
  });
</script>

<div class="labelled">
  <label for={id}>{label}</label>
  <select {id} bind:value>
    {#each shown as option (option)}<option value={option}>{show(option)}</option>{/each}
  </select>
</div>
