<!-- Stands apart from the notice that opens it, which may vanish while the owner types. -->
<script lang="ts">
  import Dialog from "../components/Dialog.svelte";
  import { feedback } from "../feedback.svelte";
  import { t } from "../i18n";
  import SignInForm from "./SignInForm.svelte";

  const close = () => (feedback.signingIn = false);
</script>

{#if feedback.signingIn}
  <Dialog title={t("sign-in.title")} onclose={close}>
    <SignInForm done={close} cancel={close} />
  </Dialog>
{/if}
