<script lang="ts">
  import Chips from "../components/Chips.svelte";
  import Line from "../components/Line.svelte";
  import Section from "../components/Section.svelte";
  import Switch from "../components/Switch.svelte";
  import { ask } from "../feedback.svelte";
  import { t } from "../i18n";
  import type { FolderShare } from "./kinds";
  import Preview from "./Preview.svelte";
  import { edit, toggled } from "./shares.svelte";

  let { share }: { share: FolderShare } = $props();
  const guards = ["share_secrets", "allow_autorun"] as const;
  const set = (pattern: string, on: boolean) => edit(share, ({ exclude }) => ({ exclude: toggled(exclude, pattern, on) }));
  /** A bracket that is part of a name is stored in brackets. */
  const show = (pattern: string) => pattern.replace(/\[([[{])\]/g, "$1");

  function setGuard(guard: (typeof guards)[number], on: boolean) {
    const run = () => edit(share, () => ({ [guard]: !on }));
    if (on) return run();
    ask({ title: t("guard.question"), text: t(`guard.${guard}-risk`), action: t("guard.action"), run });
  }
</script>

<Section title={t("exclusions.heading")} lead={t("exclusions.lead")}>
  <Chips items={share.config.exclude} label={t("exclusions.field")} example={t("exclusions.example")} action={t("exclusions.add")} {set} {show} />
</Section>

<Preview {share} hiding />

<div class="card divided">
  {#each guards as guard (guard)}
    <Line title={t(`guard.${guard}`)} text={t(`guard.${guard}-text`)}>
      <Switch label={t(`guard.${guard}`)} on={!share.config[guard]} set={(on) => setGuard(guard, on)} />
    </Line>
  {/each}
</div>
