<!-- Stands in the place of a control that the policy locks. -->
<script lang="ts">
  import { t } from "../i18n";
  import Icon from "./Icon.svelte";
</script>

<span class="row muted small"><Icon name="lock" size={15} />{t("managed.title")}</span>

<style>
  span {
    flex: none;
    gap: 6px;
  }
</style>
