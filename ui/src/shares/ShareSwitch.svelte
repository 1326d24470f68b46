<script lang="ts">
  import { request } from "../api";
  import type { ShareStatus } from "../bindings";
  import Switch from "../components/Switch.svelte";
  import { t } from "../i18n";

  let { share }: { share: ShareStatus } = $props();
</script>

<Switch
  label={t("share.switch", { share: share.name })}
  on={share.enabled}
  set={(enabled) => request("set_enabled", { share: share.name, enabled })}
/>
