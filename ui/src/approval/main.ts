import { start } from "../start";
import Asking from "./Asking.svelte";

await start(Asking);
