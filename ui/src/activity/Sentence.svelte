<!-- An entry in words. File names are set as text, and isolated so that they cannot reorder it. -->
<script lang="ts">
  import type { ActivityEntry } from "../bindings";
  import { baseName, parentOf } from "../format";
  import { parts, t, tOr } from "../i18n";

  let { entry }: { entry: ActivityEntry } = $props();
  /** More than fits in a line. */
  const COMMAND_CHARACTERS = 200;

  const template = $derived.by(() => {
    const tense = entry.outcome === "ok" || entry.outcome === "started" ? "did" : "tried";
    const what = tOr(`${tense}.${entry.tool}`, t(`${tense}.other`));
    const { via } = entry;
    return t(`sentence.${via === "owner" || via === "script" || via === "automation" ? via : "assistant"}-${tense}`, { what });
  });

  const names: Record<string, string> = $derived.by(() => {
    const [source = "", target = ""] = entry.paths;
    const name = (path: string) => (["", "."].includes(path) ? entry.share : baseName(path) || path);
    // Where the name stays, the news is the folder.
    const goal = name(target) === name(source) ? parentOf(target) : target;
    return { file: name(source), target: name(goal), tool: entry.tool, command: entry.command?.slice(0, COMMAND_CHARACTERS) ?? "" };
  });
</script>

{#each parts(template) as part, index (index)}
  {#if index % 2}<bdi class={["clip", { code: part === "command" }]}>{names[part]}</bdi>{:else}<span>{part}</span>{/if}
{/each}

<style>
  bdi {
    font-weight: 600;
  }

  .code {
    align-self: center;
    font: 600 0.93em var(--mono);
  }

  span {
    flex: none;
    white-space: pre;
  }
</style>
