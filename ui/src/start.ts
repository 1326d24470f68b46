import { listen } from "@tauri-apps/api/event";
import { type Component, mount } from "svelte";
import sprite from "../../icons/window.svg?raw";
import { refresh } from "./app.svelte";
import "./styles/base.css";
import "./styles/controls.css";

/** Fills a window, once the first view has arrived. */
export async function start(root: Component): Promise<void> {
  const icons = new DOMParser().parseFromString(sprite, "image/svg+xml").documentElement;
  icons.classList.add("sprite");
  document.body.append(icons);

  // A browser's "Back" and "Reload" mean nothing here; copy and paste do.
  addEventListener("contextmenu", (event) => {
    const isField = event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement;
    if (!isField && !getSelection()?.toString()) event.preventDefault();
  });

  // WebView2 has a browser's keys, and a reload loses unsaved text. Its own switch would take zooming too.
  addEventListener("keydown", (event) => {
    if (event.key === "F5" || (event.ctrlKey && event.key.toLowerCase() === "r")) event.preventDefault();
  });

  await listen("view", refresh);
  await refresh();
  mount(root, { target: document.body });
}
