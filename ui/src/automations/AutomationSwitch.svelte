<script lang="ts">
  import { request } from "../api";
  import type { AutomationStatus } from "../bindings";
  import Switch from "../components/Switch.svelte";
  import { t } from "../i18n";

  let { automation }: { automation: AutomationStatus } = $props();
  const { id, name, enabled } = $derived(automation);
</script>

<Switch label={t("automation.switch", { name })} on={enabled} set={(enabled) => request("enable_automation", { id, enabled })} />
