<script lang="ts">
  import { request } from "../api";
  import { app } from "../app.svelte";
  import Line from "../components/Line.svelte";
  import Switch from "../components/Switch.svelte";
  import { t } from "../i18n";
</script>

<Line title={t("settings.autostart")} text={t("settings.autostart-text")}>
  <Switch label={t("settings.autostart")} on={app.view.autostart} set={(enabled) => request("set_autostart", { enabled })} />
</Line>
