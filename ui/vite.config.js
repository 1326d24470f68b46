import { fileURLToPath } from "node:url";
import { svelte } from "@sveltejs/vite-plugin-svelte";

const pages = ["index.html", "question.html"].map((page) => fileURLToPath(new URL(page, import.meta.url)));

export default {
  plugins: [svelte()],
  // The content security policy admits no data: URLs.
  build: { assetsInlineLimit: 0, modulePreload: false, rolldownOptions: { input: pages } },
};
