// What the window shows of each kind of share.
import { app } from "../app.svelte";
import type { ConnectorConfig, ShareKind, ShareStatus } from "../bindings";
import { tOr } from "../i18n";

type KindName = ConnectorConfig["kind"];
export type ShareOf<K extends KindName> = ShareStatus & { config: Extract<ConnectorConfig, { kind: K }> };
export type FolderShare = ShareOf<"filesystem">;

export const icons: Record<KindName, string> = {
  filesystem: "folder",
  js: "code",
  forms: "form",
  sandbox: "box",
  terminal: "terminal",
  python: "terminal",
  combined: "terminal",
};

export function is<K extends KindName>(share: ShareStatus | undefined, kind: K): share is ShareOf<K> {
  return share?.config.kind === kind;
}

export function kindOf({ kind }: { kind: KindName }): ShareKind {
  const found = app.view.kinds.find(({ config }) => config.kind === kind);
  if (!found) throw new Error(`The view lacks the kind ${kind}.`);
  return found;
}

export function namesOf(kind: KindName): string[] {
  return app.snapshot.shares.filter((share) => is(share, kind)).map(({ name }) => name);
}

/** It can reach all that the owner can. */
export function isUnconfined({ kind }: ConnectorConfig): boolean {
  return kind === "terminal" || kind === "python" || kind === "combined";
}

export function foldersOf(config: ConnectorConfig): string[] {
  if (config.kind === "forms") return [config.forms];
  if (config.kind === "filesystem") return [config.path ?? [], config.volumes.map(({ path }) => path)].flat();
  return "workspace" in config && config.workspace !== null ? [config.workspace] : [];
}

export function toolLabel(tool: string): string {
  return tOr(`tool.${tool}`, tool);
}
