// The window's only state: the latest view from Rust, and where the owner is in it.
import { request } from "./api";
import type { View } from "./bindings";
import { oneAtATime } from "./pace";

export type Route =
  | { page: "shares" | "activity" | "automations" | "playground" | "settings" | "check" }
  | { page: "share"; name: string }
  | { page: "automation"; id: number }
  | { page: "edit-automation"; id: number | null };

let view = $state.raw<View>();
let route = $state.raw<Route>({ page: "shares" });

export const app = {
  get view(): View {
    if (!view) throw new Error("The view is read before it has arrived.");
    return view;
  },
  get snapshot() {
    return this.view.snapshot;
  },
  get route() {
    return route;
  },
};

export function go(to: Route): void {
  route = to;
}

export const refresh = oneAtATime(async () => {
  view = await request("view");
  document.documentElement.lang = view.language;
});
