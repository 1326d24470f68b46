// Adding folders and editing shares.
import { request } from "../api";
import { app, go, refresh } from "../app.svelte";
import type { Candidate, ConnectorConfig, ShareStatus } from "../bindings";
import { complain, say } from "../feedback.svelte";
import { t } from "../i18n";

/** What a folder is to become. */
export type Purpose = { as: "share" } | { as: "volume" | "primary"; share: string };

/** Folders that wait for the owner's consent, first one first. */
export const offers = $state<{ path: string; purpose: Purpose; candidate?: Candidate }[]>([]);

let edits: Promise<unknown> = Promise.resolve();

export function findShare(name: string): ShareStatus | undefined {
  return app.snapshot.shares.find((share) => share.name === name);
}

/** Edits run in turn, each on the result of the last, so that quick clicks lose nothing. */
export function inTurn(work: () => Promise<unknown>): Promise<void> {
  const done = edits.then(work).then(refresh);
  edits = done.catch(() => undefined);
  return done;
}

export function edit<C extends ConnectorConfig>({ name }: { name: string; config: C }, change: (config: C) => Partial<NoInfer<C>>): Promise<void> {
  return inTurn(async () => {
    // A share keeps its kind.
    const config = findShare(name)?.config as C | undefined;
    if (config) await request("update_share", { share: name, config: { ...config, ...change(config) } });
  });
}

export function toggled(items: string[], item: string, present: boolean): string[] {
  return items.filter((it) => it !== item).concat(present ? item : []);
}

export async function pickFolder(purpose: Purpose): Promise<void> {
  const path = await request("pick_folder");
  if (path !== null) await offer([path], purpose);
}

export async function offer(paths: string[], purpose: Purpose): Promise<void> {
  offers.push(...paths.map((path) => ({ path, purpose })));
  await inspectFirst();
}

export async function nextOffer(): Promise<void> {
  offers.shift();
  await inspectFirst();
}

/** One at a time, as the name that is free depends on the folders accepted before. */
async function inspectFirst(): Promise<void> {
  const [first] = offers;
  if (!first || first.candidate) return;
  const share = first.purpose.as === "share" ? null : first.purpose.share;
  const candidate = await request("inspect_folder", { path: first.path, share });
  if (first !== offers[0]) return;
  if (!candidate.is_folder) {
    complain({ text: t("offer.not-a-folder"), detail: candidate.path });
  } else if (candidate.shared_as !== null) {
    say(t("offer.already-shared", { share: candidate.shared_as }));
    go({ page: "share", name: candidate.shared_as });
  } else {
    first.candidate = candidate;
    return;
  }
  await nextOffer();
}
