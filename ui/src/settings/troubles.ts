// Sorts the engine's causes by where the window shows them.
import type { Cause, Problem, RootState, ShareStatus, Snapshot } from "../bindings";

export interface Trouble {
  code:
    | Exclude<Cause["code"], "folder">
    | `folder-${Exclude<RootState, "ready">}`
    | Extract<Problem, `${"proxy" | "hub" | "certificate"}-${string}`>
    | "policy"
    | "settings"
    | "http";
  share?: string;
  detail?: string;
}

const OWN: Cause["code"][] = ["folder", "bad-config", "connector-forbidden", "link-ended"];

/** Shown on the share's card. */
export function ownTrouble(share: ShareStatus): Trouble | undefined {
  return share.cause && OWN.includes(share.cause.code) ? troubleOf(share) : undefined;
}

/** Shown once, above all cards. */
export function commonTroubles({ shares, settings_problem, policy, http }: Snapshot): Trouble[] {
  if (policy.problem !== null) return [{ code: "policy", detail: policy.problem }];
  if (settings_problem !== null) return [{ code: "settings", detail: settings_problem }];
  const all = shares.flatMap((share) => (ownTrouble(share) ? [] : (troubleOf(share) ?? [])));
  if (http.problem !== null) all.push({ code: "http", detail: http.problem });
  return [...new Map(all.map((trouble) => [trouble.code, trouble])).values()];
}

export function troubleOf({ name: share, cause }: ShareStatus): Trouble | undefined {
  if (cause === null) return undefined;
  if (cause.code === "link-ended") return { code: cause.code, share, detail: cause.last_words };
  if (cause.code !== "folder") return { code: cause.code, share, detail: "message" in cause ? cause.message : undefined };
  return cause.state === "ready" ? undefined : { code: `folder-${cause.state}`, share, detail: cause.path };
}
