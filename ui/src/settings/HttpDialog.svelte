<script lang="ts">
  import { request } from "../api";
  import { app } from "../app.svelte";
  import Action from "../components/Action.svelte";
  import Dialog from "../components/Dialog.svelte";
  import Field from "../components/Field.svelte";
  import Form from "../components/Form.svelte";
  import Line from "../components/Line.svelte";
  import { Refusal } from "../errors";
  import { t } from "../i18n";

  let { onclose }: { onclose: () => void } = $props();
  const files = ["certificate", "private_key"] as const;
  const settings = $state({ ...app.snapshot.http.settings });
  let hosts = $state(settings.hosts.join(", "));

  async function submit() {
    const address = settings.address.trim();
    if (!(await request("is_socket_address", { text: address }))) throw new Refusal(t("http.bad-address"));
    await request("configure_http", { settings: { ...settings, address, hosts: hosts.split(/[\s,;]+/).filter(Boolean) } });
    onclose();
  }

  async function choose(file: (typeof files)[number]) {
    settings[file] = (await request("pick_file")) ?? settings[file];
  }
</script>

<Dialog title={t("http.title")} {onclose}>
  <Form action={t("common.save")} {submit} cancel={onclose}>
    <Field label={t("http.address")} hint={t("http.address-hint")} bind:value={settings.address} />
    <Field label={t("http.hosts")} hint={t("http.hosts-hint")} bind:value={hosts} />
    <div class="card divided">
      {#each files as file (file)}
        {const name = $derived(t(`http.${file}`))}
        <Line title={name} text={settings[file] ?? t("http.no-file")}>
          {#if settings[file] !== null}
            <Action label={t("common.remove-named", { name })} icon="close" look="quiet square" run={() => (settings[file] = null)} />
          {/if}
          <Action label={t("http.choose")} look="compact" run={() => choose(file)} />
        </Line>
      {/each}
    </div>
  </Form>
</Dialog>
