<script lang="ts">
  import { t } from "../i18n";

  let { until }: { until: string } = $props();
  let now = $state(Date.now());
  const seconds = $derived(Math.max(Math.ceil((Date.parse(until) - now) / 1000), 0));
  const time = $derived(`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);

  $effect(() => {
    const timer = setInterval(() => (now = Date.now()), 1000);
    return () => clearInterval(timer);
  });
</script>

<span class="grow clip" role="timer">{t("question.time-left", { time })}</span>

<style>
  span {
    font-variant-numeric: tabular-nums;
  }
</style>
