<script lang="ts">
  import Dialog from "../components/Dialog.svelte";
  import { t } from "../i18n";
  import SignInForm from "./SignInForm.svelte";

  let { onclose }: { onclose: () => void } = $props();
</script>

<Dialog title={t("sign-in.title")} {onclose}>
  <SignInForm done={onclose} cancel={onclose} />
</Dialog>
