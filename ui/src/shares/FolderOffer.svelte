<!-- Takes dropped folders, and asks before any folder, dropped or picked, is shared. -->
<script lang="ts">
  import { listen } from "@tauri-apps/api/event";
  import { request } from "../api";
  import { app, go } from "../app.svelte";
  import type { Candidate } from "../bindings";
  import Dialog from "../components/Dialog.svelte";
  import Empty from "../components/Empty.svelte";
  import Field from "../components/Field.svelte";
  import Form from "../components/Form.svelte";
  import Line from "../components/Line.svelte";
  import Notice from "../components/Notice.svelte";
  import { Refusal } from "../errors";
  import { attempt } from "../feedback.svelte";
  import { t } from "../i18n";
  import { is } from "./kinds";
  import { edit, findShare, nextOffer, offer, offers, type Purpose } from "./shares.svelte";

  let dragging = $state(false);
  const shown = $derived(app.route.page === "share" ? findShare(app.route.name) : undefined);
  const dropPurpose: Purpose = $derived(is(shown, "filesystem") && !shown.managed ? { as: "volume", share: shown.name } : { as: "share" });

  type Drag = { paths: string[] };
  void listen<Drag>("tauri://drag-enter", ({ payload }) => (dragging = payload.paths.length > 0));
  void listen("tauri://drag-leave", () => (dragging = false));
  void listen<Drag>("tauri://drag-drop", ({ payload }) => {
    dragging = false;
    void attempt(() => offer(payload.paths, dropPurpose));
  });

  function shareOf({ share: name }: { share: string }) {
    const share = findShare(name);
    return is(share, "filesystem") ? share : undefined;
  }

  function mayChange(purpose: Purpose): boolean {
    return purpose.as === "primary" && shareOf(purpose)?.config.permission === "full";
  }

  async function accept({ path, name: typed }: Candidate, purpose: Purpose) {
    const name = typed.trim();
    if (purpose.as === "share") {
      await request("share_folder", { share: name, path });
      go({ page: "shares" });
    } else {
      const share = shareOf(purpose);
      if (!share) throw new Refusal(t("error.no-such-share", { name: purpose.share }));
      await edit(share, ({ volumes }) => (purpose.as === "volume" ? { volumes: [...volumes, { name, path, read_only: true }] } : { path }));
    }
    await nextOffer();
  }
</script>

{#if dragging}
  <div class="drop">
    <Empty icon="folder" title={t(dropPurpose.as === "share" ? "offer.drop-share" : "offer.drop-volume", dropPurpose)} text={t("offer.drop-text")} />
  </div>
{/if}

{#each offers.slice(0, 1) as first (first)}
  {const { candidate, purpose } = $derived(first)}
  {#if candidate}
    <Dialog title={t(`offer.${purpose.as}`)} onclose={nextOffer}>
      <Form
        action={t(candidate.is_broad ? "offer.accept-broad" : "offer.accept")}
        look={candidate.is_broad ? "danger" : "primary"}
        submit={() => accept(candidate, purpose)}
        cancel={nextOffer}
      >
        <Line icon="folder" tone="accent" title={candidate.path} text={t(mayChange(purpose) ? "offer.full" : "offer.read-only")} />
        {#if candidate.is_broad}
          <Notice title={t("offer.broad")} text={t("offer.broad-text")} />
        {/if}
        {#if purpose.as !== "primary"}
          <Field label={t("offer.name")} hint={t(`offer.name-${purpose.as}`)} bind:value={candidate.name} />
        {/if}
      </Form>
    </Dialog>
  {/if}
{/each}

<style>
  .drop {
    position: fixed;
    inset: 0;
    display: grid;
    padding: 16px;
    background: var(--accent-wash);
  }
</style>
