<!-- An entry in words. File names are set as text, and isolated so that they cannot reorder it. -->
<script lang="ts">
  import type { ActivityEntry } from "../bindings";
  import { baseName, parentOf } from "../format";
  import { isKey, parts, t } from "../i18n";

  let { entry }: { entry: ActivityEntry } = $props();

  const template = $derived.by(() => {
    const tense = entry.outcome === "ok" ? "did" : "tried";
    const key = `${tense}.${entry.tool}`;
    const what = t(isKey(key) ? key : `${tense}.other`);
    return t(`sentence.${entry.via === "owner" ? "owner" : "assistant"}-${tense}`, { what });
  });

  const names: Record<string, string> = $derived.by(() => {
    const [source = "", target = ""] = entry.paths;
    const name = (path: string) => (["", "."].includes(path) ? entry.share : baseName(path) || path);
    // Where the name stays, the news is the folder.
    const goal = name(target) === name(source) ? parentOf(target) : target;
    return { file: name(source), target: name(goal), tool: entry.tool };
  });
</script>

{#each parts(template) as part, index (index)}
  {#if index % 2}<bdi class="clip">{names[part]}</bdi>{:else}<span>{part}</span>{/if}
{/each}

<style>
  bdi {
    font-weight: 600;
  }

  span {
    flex: none;
    white-space: pre;
  }
</style>
