<script lang="ts">
  /** `name` is an outline in icons/window.svg. */
  let { name, size = 18 }: { name: string; size?: number } = $props();
</script>

<svg viewBox="0 0 20 20" width={size} height={size} class={{ turning: name === "busy" }} aria-hidden="true">
  <use href="#icon-{name}" />
</svg>

<style>
  svg {
    flex: none;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.6;
    stroke-linecap: round;
    stroke-linejoin: round;
  }

  .turning {
    animation: turn 1s steps(12) infinite;
  }

  @keyframes turn {
    to {
      rotate: 1turn;
    }
  }
</style>
