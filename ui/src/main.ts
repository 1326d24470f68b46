import App from "./App.svelte";
import { start } from "./start";

await start(App);
