<script lang="ts">
  import Page from "../components/Page.svelte";
  import { t } from "../i18n";
  import { drafts } from "./drafts.svelte";
  import Editor from "./Editor.svelte";

  let { id }: { id: number | null } = $props();
  // Held here, since saving takes it out of `drafts` while its fields are still drawn.
  // svelte-ignore state_referenced_locally
  let draft = $state(drafts[id ?? "new"]);
</script>

<Page title={t(id === null ? "automations.add" : "automation.edit")}>
  {#if draft}<Editor {id} bind:draft />{/if}
</Page>
