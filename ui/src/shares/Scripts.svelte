<!-- What the scripts of a share may reach. -->
<script lang="ts">
  import type { Profile } from "../bindings";
  import Chips from "../components/Chips.svelte";
  import Line from "../components/Line.svelte";
  import Section from "../components/Section.svelte";
  import { attempt } from "../feedback.svelte";
  import { t } from "../i18n";
  import Grants from "./Grants.svelte";
  import type { ShareOf } from "./kinds";
  import { edit, toggled } from "./shares.svelte";
  import Workspace from "./Workspace.svelte";

  let { share }: { share: ShareOf<"js"> } = $props();
  const profiles: Profile[] = ["chat", "automation"];
  const setProfile = (profile: Profile) => attempt(() => edit(share, () => ({ profile })));
  const setHost = (host: string, on: boolean) => edit(share, ({ fetch_hosts }) => ({ fetch_hosts: toggled(fetch_hosts, host, on) }));
</script>

<Section title={t("grants.heading")} lead={t("grants.lead")}>
  <Grants granted={share.config.uses} except={share.name} set={(name, on) => edit(share, ({ uses }) => ({ uses: toggled(uses, name, on) }))} />
</Section>

<div class="card divided">
  <Line title={t("profile.title")} text={t(`profile.${share.config.profile}-text`)}>
    <select aria-label={t("profile.title")} bind:value={() => share.config.profile, setProfile}>
      {#each profiles as value (value)}<option {value}>{t(`profile.${value}`)}</option>{/each}
    </select>
  </Line>
  {#if share.config.profile === "chat"}<Workspace {share} />{/if}
</div>

{#if share.config.profile === "automation"}
  <Section title={t("hosts.heading")} lead={t("hosts.lead")}>
    <Chips items={share.config.fetch_hosts} label={t("hosts.field")} example={t("hosts.example")} action={t("hosts.add")} set={setHost} />
  </Section>
{/if}

<style>
  select {
    flex: none;
  }
</style>
