<script lang="ts">
  import { request } from "../api";
  import { app } from "../app.svelte";
  import type { Permission } from "../bindings";
  import Notice from "../components/Notice.svelte";
  import Section from "../components/Section.svelte";
  import { attempt, complain } from "../feedback.svelte";
  import { t } from "../i18n";
  import { type FolderShare, kindOf, toolLabel } from "./kinds";
  import { edit, inTurn } from "./shares.svelte";

  let { share }: { share: FolderShare } = $props();
  const permissions: Permission[] = ["read-only", "full"];

  const ticked = $derived(app.view.allowed_tools[share.name] ?? []);
  const forced = $derived(app.snapshot.policy.read_only);
  /** A click moves a control before the change is saved, so after a failure all are drawn anew. */
  let failures = $state(0);

  function save(work: Promise<void>) {
    return attempt(
      () => work,
      (failure) => {
        complain(failure);
        failures++;
      },
    );
  }

  function setPermission(permission: Permission) {
    return save(edit(share, () => ({ permission })));
  }

  function allow(tool: string, allowed: boolean) {
    return save(inTurn(() => request("allow_tool", { share: share.name, tool, allowed })));
  }
</script>

<Section title={t("rights.heading")}>
  {#if forced && !share.managed}<Notice tone="info" icon="lock" title={t("managed.title")} text={t("managed.read-only")} />{/if}
  <div class="pair" role="radiogroup" aria-label={t("rights.heading")}>
    {#each permissions as value (value + failures)}
      <label class="choice card">
        <input
          type="radio"
          name="permission"
          {value}
          checked={value === share.config.permission}
          disabled={forced || share.managed}
          onchange={() => setPermission(value)}
        />
        <span>
          <strong>{t(`permission.${value}`)}</strong>
          <span class="muted small">{t(`permission.${value}-text`)}</span>
        </span>
      </label>
    {/each}
  </div>
</Section>

<Section title={t("rights.tools")} lead={share.managed ? undefined : t("rights.tools-lead")}>
  <div class="pair">
    {#each permissions as needs (needs)}
      {const locked = $derived(needs === "full" && share.config.permission !== "full")}
      <div class="tools card" role="group" aria-labelledby="tools-{needs}">
        <h3 id="tools-{needs}" class="muted small">{t(locked ? "rights.locked" : `rights.${needs}`)}</h3>
        {#each kindOf(share.config).tools.filter((tool) => tool.needs === needs) as { name } (name + failures)}
          <label class={["row", { muted: locked }]}>
            {#if locked}
              <input type="checkbox" disabled />
            {:else}
              <input
                type="checkbox"
                checked={ticked.includes(name)}
                disabled={share.managed}
                onchange={({ currentTarget }) => allow(name, currentTarget.checked)}
              />
            {/if}
            <span class="grow">{toolLabel(name)}</span>
            <code class="muted">{name}</code>
          </label>
        {/each}
      </div>
    {/each}
  </div>
</Section>

<style>
  .pair {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(300px, 1fr));
    gap: 12px;
  }

  .choice {
    display: flex;
    gap: 10px;
    padding: 13px 14px;
    cursor: pointer;
  }

  .choice:has(:checked) {
    border-color: var(--accent);
    background: var(--accent-wash);
  }

  .choice:has(:disabled) {
    cursor: default;
  }

  .choice input {
    margin-top: 2px;
  }

  .choice > span {
    display: grid;
    align-content: start;
  }

  .tools {
    padding: 12px 14px 8px;
  }

  .tools h3 {
    margin-bottom: 4px;
    font-weight: 500;
  }

  .tools label {
    gap: 10px;
    padding: 6px 0;
  }

  code {
    flex: none;
    font-size: 11px;
  }
</style>
