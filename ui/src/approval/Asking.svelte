<!-- The small window in which calls wait for the owner. -->
<script lang="ts">
  import { listen } from "@tauri-apps/api/event";
  import { request } from "../api";
  import type { Asking } from "../bindings";
  import { oneAtATime } from "../pace";
  import Question from "./Question.svelte";

  let asking = $state.raw<Asking | null>(null);
  const load = oneAtATime(async () => void (asking = await request("question")));
  void listen("question", load).then(load);

  // Closing denies every call that waits.
  function onkeydown({ key, ctrlKey, metaKey }: KeyboardEvent) {
    if (key === "Escape" || ((ctrlKey || metaKey) && key === "w")) void request("close_window");
  }
</script>

<svelte:window {onkeydown} />

{#if asking}
  <!-- Each question gets buttons of its own, so no click or key meant for one can answer the next. -->
  {#key asking.question.id}
    <Question {...asking} />
  {/key}
{/if}
