// Scripts are TypeScript or JavaScript. The result is what the default export returns, else the
// value of a top-level `return` or of the last expression. Top-level `await` works.
// Each run starts fresh: only files, events and chunks last. There is no Node.js.
// toLocaleString and Intl (NumberFormat, DateTimeFormat, Collator) know de-DE, de-AT, de-CH, en-US and en-GB.
//
// The chat profile has fs, mcp and help. The automation profile has fetch instead.
// Both have tools, events, chunks, the module "clye.ai", and the date and JSON helpers.
//
// Sift a share, and send back only the answer:
//   const { entries } = await tools.glob_files({ pattern: "*.pdf" });
//   const texts = await Promise.all(entries.map(({ path }) => tools.read_file({ path })));
//   return entries.filter((_, n) => /Mahnung/.test(texts[n])).map(({ path }) => path);
//
// Hand the user a file:
//   const rows = (await fs.readText("assets/preise.csv")).split(/\r?\n/);
//   await fs.writeText("out/erste-zehn.csv", rows.slice(0, 10).join("\n"));

/* eslint-disable @typescript-eslint/no-explicit-any -- what tools give is known only when they run */

/**
 * Files under /chats/<id>/: assets (read-only, filled by `files`), workspace with out and tmp, and
 * .tool-results. The working directory starts as workspace, where `assets/…` leads to the uploads.
 * Files written in out/ come back as links. Errors have a `code` such as "ENOENT". Chat profile only.
 */
declare const fs: {
  pwd(): string;
  /** Gives the new working directory. */
  cd(path: string): Promise<string>;
  /** Sorted by name. A `glob` with a slash or two stars also looks into folders. The result also reads like its `entries`. */
  ls(dir?: string, options?: { glob?: string; limit?: number; offset?: number; withStat?: boolean }): Promise<Listing>;
  /** Only the names. */
  readdir(dir?: string): Promise<string[]>;
  stat(path: string): Promise<FileStat>;
  exists(path: string): Promise<boolean>;
  mkdir(path: string, options?: { recursive?: boolean }): Promise<void>;
  /** A folder that is not empty needs `recursive`. */
  rm(path: string, options?: { recursive?: boolean }): Promise<void>;
  /** Text in any usual encoding, or the text of a PDF, Office file or mail. With `maxBytes`, its start. */
  readText(path: string, options?: { maxBytes?: number }): Promise<string>;
  /** Makes missing folders, and replaces the file. */
  writeText(path: string, content: string): Promise<void>;
  readJson<T = any>(path: string): Promise<T>;
  writeJson(path: string, value: unknown, options?: { pretty?: boolean }): Promise<void>;
  mv(source: string, destination: string, options?: { overwrite?: boolean }): Promise<void>;
  cp(source: string, destination: string, options?: { recursive?: boolean; overwrite?: boolean }): Promise<void>;
};

interface Listing extends Omit<readonly ListedEntry[], "entries">, Pick<ListedEntry[], "sort" | "reverse"> {
  entries: ListedEntry[];
  /** How many there are without `limit` and `offset`. */
  total: number;
  truncated: boolean;
}

interface ListedEntry {
  /** From the listed folder. */
  name: string;
  /** Absolute, for the other functions. */
  path: string;
  type: FileStat["type"];
  /** With `withStat`. */
  size?: number;
  mtime?: string;
}

interface FileStat {
  type: "file" | "directory" | "symlink" | "special";
  size: number;
  /** RFC 3339. */
  mtime: string;
  isFile(): boolean;
  isDirectory(): boolean;
}

/** The shares that the owner has granted, and this one as "js". Chat profile only. */
declare const mcp: {
  /** Each name is "server/tool". */
  tools(): Promise<{ name: string; server: string; tool: string; description: string; inputSchema: object }[]>;
  /** Takes "server/tool" or "server:tool". Gives what `tools.NAME` gives. */
  call(name: string, input?: object): Promise<any>;
};

/**
 * Every tool of this share and of the granted ones, by its name; where two shares have the name, use
 * callMcpTool. A call gives the tool's structured result, else its text, else `{ content }` with its
 * blocks. read_file without `limit` gives the whole text. A tool's error is thrown.
 */
declare const tools: Record<string, (input?: object) => Promise<any>>;

/** This overview, or the declarations of a topic such as "fs" or "addChunks". Chat profile only. */
declare function help(topic?: string): Promise<string>;

/** The newest event that matches, or null. */
declare function lastEvent(filter?: EventFilter): Promise<StoredEvent | null>;

/** A page of events. Pass `nextCursor` as `cursor` for the next. */
declare function getEvents(query?: EventQuery): Promise<{ events: StoredEvent[]; nextCursor: string | null }>;

interface EventFilter {
  type?: string;
  objectId?: string;
  causedBy?: string;
}

interface EventQuery extends EventFilter {
  /** 50 by default, 500 at most. */
  limit?: number;
  cursor?: string | null;
  /** "desc", newest first, by default. */
  direction?: "asc" | "desc";
}

interface NewEvent {
  type: string;
  /** An event with an id that is known is not stored again. */
  id?: string;
  objectId?: string;
  causedBy?: string;
  timestamp?: string | number | Date;
  data?: unknown;
  metadata?: Record<string, unknown>;
}

interface StoredEvent extends NewEvent {
  id: string;
  sequence: string;
  timestamp: string;
  data?: any;
}

/** Stores chunks for rag_search. One with a known id is overwritten, or indexed again if it has no `text`. */
declare function addChunks(chunks: ChunkInput[]): Promise<{ chunkIds: string[] }>;

interface ChunkInput {
  id: string;
  text?: string;
  /** Bytes and `data:` addresses are stored and become a /f/… link. `fetch` needs the automation profile. */
  url?: string | Blob | ArrayBuffer | Uint8Array | Pick<Response, "arrayBuffer"> | FetchedFile;
  metadata?: Record<string, unknown>;
  /** True by default. */
  addedAutomatically?: boolean;
}

interface FetchedFile {
  fetch: string;
  init?: RequestInit;
  filename?: string;
  mime?: string;
}

declare function deleteChunk(chunkId: string): Promise<{ deletedCount: number }>;

declare function deleteChunks(chunkIds: string[]): Promise<{ deletedCount: number }>;

/** The automation that runs the script. Outside one, `id` is null. */
declare const automation: {
  id: string | null;
  /** The name of this share. */
  spaceId: string;
  userId: string | null;
  actorId: string | null;
  name?: string;
  runId?: string | number;
  /** From 1. */
  attempt?: number;
  trigger?: "schedule" | "event" | "files" | "manual";
  event?: StoredEvent;
  changes?: { share: string; created: string[]; modified: string[]; deleted: string[] };
};

/** The only module that can be imported. */
declare module "clye.ai" {
  export function dispatchEvent(event: NewEvent): Promise<StoredEvent & { duplicate: boolean }>;
  /** `serverName` is a granted share's name. Gives what `tools.NAME` gives. */
  export function callMcpTool(serverName: string, toolName: string, input?: object): Promise<any>;
  /** `blob` is base64. */
  export function getMcpResource(serverName: string, uri: string): Promise<{ uri: string; mimeType?: string; text?: string; blob?: string }>;
  export function lastEvent(filter?: EventFilter): Promise<StoredEvent | null>;
  export function getEvents(query?: EventQuery): Promise<{ events: StoredEvent[]; nextCursor: string | null }>;
}

/** It holds nothing else. `spaceId` must be the name of this share or of a granted one. */
declare const process: {
  env: { callMcpTool(serverName: string, toolName: string, input?: object, spaceId?: string): Promise<any> };
};

/** Reaches only the hosts that the owner has listed, also through redirects. Automation profile only. */
declare function fetch(url: string | URL, init?: RequestInit): Promise<Response>;

interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: BlobPart | URLSearchParams | null;
  redirect?: "follow" | "manual" | "error";
}

/** The time now. */
declare function now(): Date;

/** Calendar days in local time, so the hour stays when the clocks change. */
declare function addDays(date: DateLike, days: number): Date;

/**
 * In local time. The pattern has yyyy, yy, MM, M, dd, d, HH, H, mm, ss and SSS (also YYYY, YY, DD and
 * D); other words go in single quotes. It is "yyyy-MM-dd" by default.
 */
declare function formatDate(date: DateLike, pattern?: string): string;

/** Text is ISO 8601 or "31.12.2026", with or without a time. Without a zone it is local time. */
type DateLike = Date | string | number;

/** Like JSON.parse, but gives `fallback` for bad text if there is one. */
declare function parseJson<T = any>(text: string, fallback?: T): T;

/** The first value that is neither null nor undefined. */
declare function coalesce<T>(...values: (T | null | undefined)[]): T | undefined;

/** Each call adds a line to `logs`. */
declare const console: Record<"log" | "info" | "debug" | "warn" | "error" | "dir" | "table" | "trace" | "group", (...values: unknown[]) => void> & {
  groupEnd(): void;
  assert(condition: unknown, ...values: unknown[]): void;
  count(label?: string): void;
  time(label?: string): void;
  timeEnd(label?: string): void;
};

/** A script that has its result does not wait for timers. One without a result does. */
declare function setTimeout<A extends unknown[]>(run: (...given: A) => void, milliseconds?: number, ...given: A): number;
declare function setInterval<A extends unknown[]>(run: (...given: A) => void, milliseconds?: number, ...given: A): number;
declare function clearTimeout(timer?: number): void;
declare function clearInterval(timer?: number): void;
declare function queueMicrotask(run: () => void): void;

/** As in browsers. */
declare function structuredClone<T>(value: T): T;
declare function atob(base64: string): string;
declare function btoa(binary: string): string;
declare const performance: { now(): number };
declare const crypto: { randomUUID(): string };

declare class TextEncoder {
  encode(text?: string): Uint8Array;
}

declare class TextDecoder {
  constructor(encoding?: string);
  decode(bytes?: ArrayBuffer | ArrayBufferView): string;
}

declare class Blob {
  constructor(parts?: BlobPart[], options?: { type?: string });
  readonly size: number;
  readonly type: string;
  slice(start?: number, end?: number, type?: string): Blob;
  bytes(): Promise<Uint8Array>;
  arrayBuffer(): Promise<ArrayBuffer>;
  text(): Promise<string>;
}

type BlobPart = string | Blob | ArrayBuffer | ArrayBufferView;

declare class Response {
  constructor(body?: BlobPart | null, init?: { status?: number; statusText?: string; headers?: HeadersInit });
  readonly ok: boolean;
  readonly status: number;
  readonly statusText: string;
  readonly url: string;
  readonly redirected: boolean;
  readonly headers: Headers;
  bytes(): Promise<Uint8Array>;
  arrayBuffer(): Promise<ArrayBuffer>;
  blob(): Promise<Blob>;
  /** In the charset that the Content-Type names, else UTF-8. */
  text(): Promise<string>;
  json(): Promise<any>;
}

declare class Headers {
  constructor(init?: HeadersInit);
  get(name: string): string | null;
  has(name: string): boolean;
  set(name: string, value: string): void;
  append(name: string, value: string): void;
  delete(name: string): void;
  forEach(each: (value: string, name: string) => void): void;
  entries(): Iterable<[string, string]>;
  keys(): Iterable<string>;
  values(): Iterable<string>;
  [Symbol.iterator](): Iterator<[string, string]>;
}

type HeadersInit = Iterable<[string, string]> | Record<string, string>;

declare class URL {
  constructor(url: string | URL, base?: string | URL);
  readonly href: string;
  readonly origin: string;
  readonly host: string;
  readonly searchParams: URLSearchParams;
  protocol: string;
  username: string;
  password: string;
  hostname: string;
  port: string;
  pathname: string;
  search: string;
  hash: string;
}

declare class URLSearchParams extends Headers {
  constructor(init?: string | HeadersInit);
  getAll(name: string): string[];
}
