import { request } from "../api";
import { app, go } from "../app.svelte";
import type { AutomationStatus } from "../bindings";
import { moment } from "../format";
import { counted, t } from "../i18n";
import { draftOf, drafts, newDraft } from "./drafts.svelte";

export function findAutomation(id: number | null): AutomationStatus | undefined {
  return app.snapshot.automations.find((automation) => automation.id === id);
}

/** Opens the editor, on the unsaved draft if there is one. `null` makes a new automation. */
export async function edit(id: number | null): Promise<void> {
  drafts[id ?? "new"] ??= id === null ? newDraft() : draftOf(await request("automation", { id }));
  go({ page: "edit-automation", id });
}

/** What is to come, in words. */
export function outlook({ next_run, last_run, waiting: unfinished }: AutomationStatus): string[] {
  const waiting = unfinished - Number(last_run?.outcome === "running");
  return [next_run === null ? [] : t("automation.next", { time: moment(next_run) }), waiting > 0 ? counted("automation.waiting", waiting) : []].flat();
}
