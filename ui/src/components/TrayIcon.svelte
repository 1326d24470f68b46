<!-- The picture that the tray shows, so that the owner learns to read it. -->
<script lang="ts">
  import type { Icon } from "../bindings";

  let { icon, size = 20 }: { icon: Icon; size?: number } = $props();
  const files = import.meta.glob<string>("../../../icons/tray/*.svg", { eager: true, import: "default" });
</script>

<img src={files[`../../../icons/tray/${icon}.svg`]} alt="" width={size} height={size} />

<style>
  img {
    flex: none;
  }
</style>
