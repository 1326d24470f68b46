// What the owner has typed and not yet saved. It outlasts a visit to another page.
import type { Automation, Profile } from "../bindings";
import { Refusal } from "../errors";
import { t } from "../i18n";
import { triggerOf, type When, whenOf } from "./schedule";

export interface Draft {
  name: string;
  when: When;
  kind: Automation["action"]["kind"];
  scriptShare: string;
  code: string;
  toolShare: string;
  tool: string;
  arguments: string;
  /** Holds what the editor has no field for. */
  saved: Automation;
}

/** By the automation's id. */
export const drafts = $state<Record<number | "new", Draft | undefined>>({ new: undefined });
export const playground = $state<{ share: string; profile: Profile; code: string }>({ share: "", profile: "chat", code: "" });

export function newDraft(share = "", code = ""): Draft {
  const action = { kind: "script", share, code, timeout_seconds: null } as const;
  return draftOf({ name: "", enabled: true, trigger: { kind: "cron", expression: "0 8 * * *" }, action, attempts: 8 });
}

export function draftOf(saved: Automation): Draft {
  const { name, trigger, action } = saved;
  const blank = { name, when: whenOf(trigger), kind: action.kind, scriptShare: "", code: "", toolShare: "", tool: "", arguments: "{}", saved };
  if (action.kind === "script") return { ...blank, scriptShare: action.share, code: action.code };
  return { ...blank, toolShare: action.share, tool: action.tool, arguments: JSON.stringify(action.arguments, null, 2) };
}

export function automationOf(draft: Draft): Automation {
  const trigger = triggerOf(draft.when);
  if (!trigger) throw new Refusal(t(draft.when.kind === "daily" ? "when.bad-time" : "when.bad-count"));
  const before = draft.saved.action;
  const action: Automation["action"] =
    draft.kind === "script"
      ? { kind: "script", share: draft.scriptShare, code: draft.code, timeout_seconds: before.kind === "script" ? before.timeout_seconds : null }
      : { kind: "tool", share: draft.toolShare, tool: draft.tool, arguments: parseArguments(draft.arguments) };
  if (!action.share || ("share" in trigger && !trigger.share)) throw new Refusal(t("automation.choose-share"));
  return { ...draft.saved, name: draft.name.trim(), trigger, action };
}

function parseArguments(text: string): Extract<Automation["action"], { kind: "tool" }>["arguments"] {
  try {
    const value = JSON.parse(text.trim() || "{}");
    if (value?.constructor === Object) return value;
  } catch {
    // Refused below, like any other text that is no object.
  }
  throw new Refusal(t("action.bad-arguments"));
}
