<script lang="ts">
  import { request } from "../api";
  import { app } from "../app.svelte";
  import type { ActivityEntry } from "../bindings";
  import Dialog from "../components/Dialog.svelte";
  import Field from "../components/Field.svelte";
  import Form from "../components/Form.svelte";
  import Notice from "../components/Notice.svelte";
  import { exactly, localInput } from "../format";
  import { counted, t } from "../i18n";

  interface Props {
    /** Fixes share and time to this change's. */
    from?: ActivityEntry;
    preferred: string;
    undone: (ids: number[]) => void;
    onclose: () => void;
  }
  let { from, preferred, undone, onclose }: Props = $props();

  const HOUR = 3_600_000;
  /** Changes are counted this far; the undo itself has no such limit. */
  const MAX_COUNTED = 1000;

  let share = $derived(from?.share ?? (preferred || app.snapshot.shares[0]?.name) ?? "");
  let typed = $state(localInput(Date.now() - HOUR));
  const since = $derived(from?.time ?? (Number.isNaN(Date.parse(typed)) ? undefined : new Date(typed).toISOString()));
  let changes = $state.raw<ActivityEntry[]>();
  const within = $derived(changes?.filter((entry) => since && Date.parse(entry.time) >= Date.parse(since)) ?? []);
  const count = $derived(within.filter((entry) => entry.undoable).length);
  const isCut = $derived(within.length === MAX_COUNTED);

  async function load(wanted: string) {
    const found = await request("activity", { query: { share: wanted, text: null, changes_only: true, before: null, limit: MAX_COUNTED } });
    if (wanted === share) changes = found;
  }
  $effect(() => {
    changes = undefined;
    void load(share);
  });

  async function submit() {
    if (!since) return;
    try {
      undone(await request("undo_since", { share, since }));
    } catch (thrown) {
      // The changes after the one in conflict have been undone.
      await load(share);
      throw thrown;
    }
  }
</script>

<Dialog title={t("undo.since-title")} {onclose}>
  <Form action={t("undo.action")} disabled={count === 0 && !isCut} {submit} cancel={onclose}>
    {#if from}
      <p>{t("undo.since-text", { share, time: exactly(from.time) })}</p>
    {:else}
      <label>
        {t("csv.share")}
        <select bind:value={share}>
          {#each app.snapshot.shares as { name } (name)}<option>{name}</option>{/each}
        </select>
      </label>
      <Field label={t("undo.time")} hint={since && exactly(since)} type="datetime-local" bind:value={typed} />
    {/if}
    <div role="status">
      <Notice
        tone="info"
        text={!changes ? t("common.loading") : isCut ? t("undo.many") : count === 0 ? t("undo.none") : counted("undo.count", count)}
      />
    </div>
  </Form>
</Dialog>

<style>
  label {
    display: grid;
    gap: 5px;
    font-weight: 500;
  }

  select {
    font-weight: 400;
  }
</style>
