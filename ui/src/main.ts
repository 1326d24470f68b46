import { listen } from "@tauri-apps/api/event";
import { mount } from "svelte";
import sprite from "../../icons/window.svg?raw";
import App from "./App.svelte";
import { refresh } from "./app.svelte";
import "./styles/base.css";
import "./styles/controls.css";

const icons = new DOMParser().parseFromString(sprite, "image/svg+xml").documentElement;
icons.classList.add("sprite");
document.body.append(icons);

await listen("view", refresh);
await refresh();
mount(App, { target: document.body });
