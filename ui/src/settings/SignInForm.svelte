<script lang="ts">
  import { request } from "../api";
  import { app } from "../app.svelte";
  import Field from "../components/Field.svelte";
  import Form from "../components/Form.svelte";
  import { t } from "../i18n";

  let { done, cancel, cancelLabel }: { done: () => void; cancel: () => void; cancelLabel?: string } = $props();
  const { sign_in, policy } = app.snapshot;
  let address = $state(policy.hub_url ?? (sign_in.state === "signed-in" ? sign_in.url : ""));
  const managed = policy.hub_url !== null;
  let key = $state("");

  async function submit() {
    await request("sign_in", { address, key });
    key = "";
    done();
  }
</script>

<Form action={t("sign-in.action")} {submit} {cancel} {cancelLabel}>
  <Field
    label={t("sign-in.address")}
    hint={t(managed ? "managed.hub" : "sign-in.address-hint")}
    placeholder={t("sign-in.address-example")}
    readonly={managed}
    bind:value={address}
  />
  <Field label={t("sign-in.key")} hint={t(`sign-in.key-hint-${app.view.system}`)} type="password" autofocus={managed} bind:value={key} />
</Form>
