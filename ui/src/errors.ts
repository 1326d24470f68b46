import type { Error as EngineError } from "./bindings";
import { t } from "./i18n";

/** `detail` is the system's or the engine's own wording, for whoever helps the owner. */
export interface Failure {
  text: string;
  detail?: string;
}

/** A failure whose message is already in the owner's language. */
export class Refusal extends Error {}

export function explain(thrown: unknown): Failure {
  if (thrown instanceof Refusal) return { text: thrown.message };
  if (!isEngineError(thrown)) return { text: t("error.io"), detail: String(thrown) };
  if (thrown.code === "config") return withDetail(t(`error.config.${thrown.error.code}`, thrown.error), thrown.error);
  if (thrown.code === "automation") return withDetail(t(`error.automation.${thrown.error.code}`, thrown.error), thrown.error);
  if (thrown.code === "undo") return withDetail(t(`error.undo.${thrown.error.code}`, thrown.error), thrown.error);
  if (thrown.code === "folder-forbidden") {
    const key = thrown.allowed.length > 0 ? "error.folder-forbidden" : "error.no-folder-allowed";
    return { text: t(key), detail: thrown.allowed.join("\n") };
  }
  return withDetail(t(`error.${thrown.code}`, thrown), thrown);
}

function isEngineError(thrown: unknown): thrown is EngineError {
  return typeof thrown === "object" && thrown !== null && "code" in thrown && !(thrown instanceof Error);
}

function withDetail(text: string, error: object): Failure {
  if ("message" in error) return { text, detail: String(error.message) };
  return "cause" in error ? { text, detail: String(error.cause) } : { text };
}
