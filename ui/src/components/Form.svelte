<script lang="ts">
  import type { Snippet } from "svelte";
  import { Task } from "../feedback.svelte";
  import { t } from "../i18n";
  import Icon from "./Icon.svelte";
  import Notice from "./Notice.svelte";

  interface Props {
    action: string;
    submit: () => Promise<unknown>;
    look?: string;
    disabled?: boolean;
    cancel?: () => void;
    cancelLabel?: string;
    children: Snippet;
  }
  let { action, submit, look = "primary", disabled, cancel, cancelLabel, children }: Props = $props();
  const task = new Task();

  function onsubmit(event: Event) {
    event.preventDefault();
    void task.run(submit);
  }
</script>

<form class="stack" novalidate {onsubmit}>
  {@render children()}
  {#if task.failure}
    <Notice tone="bad" {...task.failure} />
  {/if}
  <div class="row end">
    {#if cancel}
      <button type="button" class="button quiet" onclick={cancel}>{cancelLabel ?? t("common.cancel")}</button>
    {/if}
    <button class="button {look}" aria-busy={task.busy} {disabled}>
      {#if task.busy}<Icon name="busy" size={16} />{/if}
      {action}
    </button>
  </div>
</form>
