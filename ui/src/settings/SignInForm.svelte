<script lang="ts">
  import { request } from "../api";
  import { app } from "../app.svelte";
  import Field from "../components/Field.svelte";
  import Form from "../components/Form.svelte";
  import { t } from "../i18n";

  let { done, cancel, cancelLabel }: { done: () => void; cancel: () => void; cancelLabel?: string } = $props();
  const { sign_in } = app.snapshot;
  let address = $state(sign_in.state === "signed-in" ? sign_in.url : "");
  let key = $state("");

  async function submit() {
    await request("sign_in", { address, key });
    key = "";
    done();
  }
</script>

<Form action={t("sign-in.action")} {submit} {cancel} {cancelLabel}>
  <Field label={t("sign-in.address")} hint={t("sign-in.address-hint")} placeholder={t("sign-in.address-example")} bind:value={address} />
  <Field label={t("sign-in.key")} hint={t(`sign-in.key-hint-${app.view.system}`)} type="password" bind:value={key} />
</Form>
