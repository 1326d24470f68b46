import { invoke } from "@tauri-apps/api/core";
import type { Replies, Request } from "./bindings";

type Arguments = { [R in Request as R["name"]]: R["arguments"] };
type Rest<N extends keyof Arguments> =
  Record<string, never> extends Arguments[N] ? [] : [Arguments[N]];

/** Asks the Rust side. Rejects with the `Error` type of the bindings. */
export function request<N extends keyof Arguments>(name: N, ...rest: Rest<N>): Promise<Replies[N]> {
  return invoke("request", { request: { name, arguments: rest[0] ?? {} } });
}
