<script lang="ts">
  import type { ShareStatus } from "../bindings";
  import Action from "../components/Action.svelte";
  import Line from "../components/Line.svelte";
  import Notice from "../components/Notice.svelte";
  import Section from "../components/Section.svelte";
  import Switch from "../components/Switch.svelte";
  import { ask, Task } from "../feedback.svelte";
  import { t } from "../i18n";
  import Preview from "./Preview.svelte";
  import { edit } from "./shares.svelte";

  let { share }: { share: ShareStatus } = $props();
  const guards = ["share_secrets", "allow_autorun"] as const;
  const adding = new Task();
  let typed = $state("");

  function onsubmit(event: Event) {
    event.preventDefault();
    const pattern = typed.trim();
    if (!pattern) return;
    void adding.run(async () => {
      await edit(share.name, ({ exclude }) => ({ exclude: [...exclude.filter((it) => it !== pattern), pattern] }));
      typed = "";
    });
  }

  function drop(pattern: string) {
    return edit(share.name, ({ exclude }) => ({ exclude: exclude.filter((it) => it !== pattern) }));
  }

  function setGuard(guard: (typeof guards)[number], on: boolean) {
    const run = () => edit(share.name, () => ({ [guard]: !on }));
    if (on) return run();
    ask({ title: t("guard.question"), text: t(`guard.${guard}-risk`), action: t("guard.action"), run });
  }
</script>

<Section title={t("exclusions.heading")} lead={t("exclusions.lead")}>
  <form class="row" {onsubmit}>
    <input class="grow" aria-label={t("exclusions.field")} placeholder={t("exclusions.example")} spellcheck="false" bind:value={typed} />
    <button class="button">{t("exclusions.add")}</button>
  </form>
  {#if adding.failure}<Notice tone="bad" {...adding.failure} />{/if}
  {#if share.config.exclude.length > 0}
    <ul class="row wrap">
      {#each share.config.exclude as pattern, index (index)}
        <!-- A bracket that is part of a name is stored in brackets. -->
        {const name = $derived(pattern.replace(/\[([[{])\]/g, "$1"))}
        <li class="row">
          {name}
          <Action label={t("common.remove-named", { name })} icon="close" look="quiet square" run={() => drop(pattern)} />
        </li>
      {/each}
    </ul>
  {/if}
</Section>

<Preview {share} hiding />

<div class="card divided">
  {#each guards as guard (guard)}
    <Line title={t(`guard.${guard}`)} text={t(`guard.${guard}-text`)}>
      <Switch label={t(`guard.${guard}`)} on={!share.config[guard]} set={(on) => setGuard(guard, on)} />
    </Line>
  {/each}
</div>

<style>
  li {
    gap: 0;
    padding-left: 11px;
    border-radius: 8px;
    background: var(--sunken);
  }
</style>
