import { svelte } from "@sveltejs/vite-plugin-svelte";

export default {
  plugins: [svelte()],
  // The content security policy admits no data: URLs.
  build: { assetsInlineLimit: 0, modulePreload: false },
};
