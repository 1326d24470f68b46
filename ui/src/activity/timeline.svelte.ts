// The entries that the owner has scrolled to so far, newest first, with a heading for each day.
import { request } from "../api";
import type { ActivityEntry, ActivityQuery } from "../bindings";
import { explain, type Failure } from "../errors";
import { midnight } from "../format";

const PAGE = 200;
/** After more new entries than this at once, the timeline starts again from the top. */
const MAX_CATCH_UP = 5000;

export type Filter = Omit<ActivityQuery, "before" | "limit">;
export interface Row {
  entry: ActivityEntry;
  isHeading: boolean;
}

export class Timeline {
  /** `undefined` until the first page has arrived. */
  rows = $state.raw<Row[]>();
  failure = $state.raw<Failure>();
  #filter: Filter;
  #hasMore = true;
  #work = Promise.resolve();
  #waiting: Record<string, boolean> = {};

  constructor(filter: Filter) {
    this.#filter = filter;
  }

  /** Reads the newest entries again, and keeps the older rows if it gets as far as them. */
  loadNewest(): void {
    this.#inTurn("newest", async () => {
      const newest = this.rows?.[0]?.entry.id ?? Infinity;
      const entries: ActivityEntry[] = [];
      let page: ActivityEntry[];
      let lastId: number | undefined;
      do {
        page = await this.#page(lastId ?? null);
        entries.push(...page);
        lastId = entries.at(-1)?.id;
      } while (page.length === PAGE && (lastId ?? 0) > newest && entries.length < MAX_CATCH_UP);
      const old = this.rows ?? [];
      const joint = old.findIndex((row) => !row.isHeading && row.entry.id === entries.at(-1)?.id);
      if (joint < 0) this.#hasMore = page.length === PAGE;
      this.rows = rowsOf(entries).concat(joint < 0 ? [] : old.slice(joint + 1));
    });
  }

  loadOlder(): void {
    this.#inTurn("older", async () => {
      const last = this.rows?.at(-1)?.entry;
      if (!last || !this.#hasMore) return;
      const entries = await this.#page(last.id);
      this.#hasMore = entries.length === PAGE;
      if (entries.length > 0) this.rows = this.rows?.concat(rowsOf(entries, last));
    });
  }

  markUndone(ids: number[]): void {
    const undone = Object.fromEntries(ids.map((id) => [id, true]));
    this.rows = this.rows?.map((row) =>
      undone[row.entry.id] ? { ...row, entry: { ...row.entry, undoable: false, undone: true } } : row,
    );
  }

  #page(before: number | null): Promise<ActivityEntry[]> {
    return request("activity", { query: { ...this.#filter, before, limit: PAGE } });
  }

  /** One load runs at a time, and at most one of each kind waits. */
  #inTurn(kind: string, load: () => Promise<void>): void {
    if (this.#waiting[kind]) return;
    this.#waiting[kind] = true;
    this.#work = this.#work
      .then(() => {
        this.#waiting[kind] = false;
        return load();
      })
      .then(() => undefined, explain)
      .then((failure) => void (this.failure = failure));
  }
}

function rowsOf(entries: ActivityEntry[], above?: ActivityEntry): Row[] {
  return entries.flatMap((entry, index) => {
    const previous = entries[index - 1] ?? above;
    const row = { entry, isHeading: false };
    return previous && midnight(previous.time) === midnight(entry.time) ? [row] : [{ entry, isHeading: true }, row];
  });
}
