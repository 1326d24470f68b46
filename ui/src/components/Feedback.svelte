<script lang="ts">
  import { untrack } from "svelte";
  import { app } from "../app.svelte";
  import { dismissFailure, feedback } from "../feedback.svelte";
  import { t } from "../i18n";
  import Dialog from "./Dialog.svelte";
  import Form from "./Form.svelte";
  import Icon from "./Icon.svelte";

  const close = () => (feedback.question = undefined);

  $effect(() => {
    if (app.route) untrack(dismissFailure);
  });
</script>

{#if feedback.question}
  {const { title, text, action, run } = $derived(feedback.question)}
  <Dialog {title} onclose={close}>
    <Form {action} look="danger" submit={() => run().then(close)} cancel={close}>
      <p>{text}</p>
    </Form>
  </Dialog>
{/if}

<div class="toasts" role="status">
  {#if feedback.toast}
    <div class={["card row", { failed: feedback.toast.failed }]}>
      <span class="row"><Icon name={feedback.toast.failed ? "warning" : "check"} /></span>
      <div class="grow">
        <p>{feedback.toast.text}</p>
        {#if feedback.toast.detail}<code class="muted">{feedback.toast.detail}</code>{/if}
      </div>
      <button class="button quiet square" aria-label={t("common.close")} onclick={() => (feedback.toast = undefined)}>
        <Icon name="close" size={16} />
      </button>
    </div>
  {/if}
</div>

<style>
  /* In the middle, as the controls of each line are on the right. */
  .toasts {
    position: fixed;
    inset: auto 0 20px;
    width: fit-content;
    max-width: 460px;
    margin: auto;
  }

  .card {
    gap: 10px;
    padding: 8px 8px 8px 14px;
    box-shadow: var(--shadow);
  }

  span {
    flex: none;
    color: var(--good);
  }

  .failed span {
    color: var(--bad);
  }
</style>
