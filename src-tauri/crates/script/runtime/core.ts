// What every run needs. All else is in parts that load at their first use, so a run starts quickly.

interface Setting {
  /** The working directory. The automation profile has none. */
  directory: string | null;
  automation: typeof automation;
}

export interface Core {
  setting: Setting;
  part<Name extends keyof Parts>(name: Name): Parts[Name];
  /** Asks the worker's parent. */
  call<T>(operation: string, given: unknown): Promise<T>;
  /** Like JSON.stringify, but keeps what is in maps, sets, errors and big integers. */
  toJson(value: unknown, indent?: number): string | undefined;
}

interface Call {
  json: string;
  resolve(value: unknown): void;
  reject(error: unknown): void;
  /** Made when the call was, so that it has the caller's line. */
  error: Error;
}

const { parse, stringify } = JSON;
const loaded: Partial<Parts> = {};
const calls = new Map<number, Call>();
const unhandled = new Map<unknown, unknown>();
let [madeCalls, sentCalls, openCalls] = [0, 0, 0];
let end: { value: unknown } | { thrown: unknown } | undefined;

function plain(_key: string, value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  if (value instanceof Map) {
    const hasPlainKeys = value.keys().every((key) => typeof key !== "object");
    return hasPlainKeys ? Object.fromEntries(value) : [...value];
  }
  if (value instanceof Set || value instanceof Uint8Array) return [...value];
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (value instanceof Promise) throw new TypeError("A promise stands in place of a value. Is an `await` missing?");
  return value;
}

function sendWaitingCalls() {
  while (sentCalls < madeCalls && openCalls < native.maxOpenCalls) {
    const id = ++sentCalls;
    const call = calls.get(id) as Call;
    openCalls++;
    try {
      native.call(id, call.json);
      call.json = "";
    } catch (error) {
      close(id).reject(Object.assign(call.error, { message: (error as Error).message }));
    }
  }
}

function close(id: number): Call {
  const call = calls.get(id) as Call;
  calls.delete(id);
  openCalls--;
  return call;
}

const shared: Core = {
  setting: undefined as never,
  part: (name) => (loaded[name] ??= native.part(name)(native, shared) as never),
  toJson: (value, indent) => stringify(value, plain, indent),
  call: <T>(operation: string, given: unknown) =>
    new Promise<T>((resolve, reject) => {
      const json = `{"${operation}":${stringify(given, plain) ?? "null"}}`;
      calls.set(++madeCalls, { json, resolve, reject, error: new Error() });
      sendWaitingCalls();
    }),
};

function define(target: object, name: string, value: unknown) {
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
  return value;
}

function offer<Name extends keyof Parts>(part: Name, ...names: (keyof Parts[Name] & string)[]) {
  for (const name of names) {
    Object.defineProperty(globalThis, name, {
      get: () => define(globalThis, name, shared.part(part)[name]),
      set: (value) => void define(globalThis, name, value),
      configurable: true,
    });
  }
}

offer("data", "Blob", "TextDecoder", "TextEncoder", "coalesce", "crypto", "parseJson", "structuredClone");
offer("dates", "addDays", "formatDate", "now");
offer("fetch", "Headers", "Response");
offer("inspect", "console");
offer("intl", "Intl");
offer("services", "addChunks", "deleteChunk", "deleteChunks", "getEvents", "lastEvent", "process", "tools");
offer("timers", "clearInterval", "clearTimeout", "setInterval", "setTimeout");
offer("url", "URL", "URLSearchParams");

// QuickJS ignores a locale, and would give a wrong order or format without a word.
define(String.prototype, "localeCompare", function (this: string, other: string, _: unknown, options?: object) {
  return shared.part("data").collate(String(this), String(other), options);
});
const LOCALISED = [
  [Array.prototype, "toLocaleString"],
  [BigInt.prototype, "toLocaleString"],
  [Number.prototype, "toLocaleString"],
  [Date.prototype, "toLocaleString"],
  [Date.prototype, "toLocaleDateString"],
  [Date.prototype, "toLocaleTimeString"],
] as const;
for (const [prototype, name] of LOCALISED) {
  define(prototype, name, function (this: unknown, locale?: unknown, options?: Record<string, unknown>) {
    return shared.part("intl").localised(this, name, locale, options);
  });
}

const importer = Object.assign((module: string, name?: string) => shared.part("services").imported(module, name), {
  later: async (module: string) => importer(module),
});

/** What `src/worker/script.rs` calls. */
const driver = {
  start(script: (imported: typeof importer) => Promise<unknown>, setting: string) {
    shared.setting = parse(setting);
    define(globalThis, "automation", shared.setting.automation);
    if (shared.setting.directory === null) {
      offer("fetch", "fetch");
    } else {
      offer("files", "fs");
      offer("services", "help", "mcp");
    }
    script(importer).then(
      (value) => (end = { value }),
      (thrown) => (end = { thrown }),
    );
  },
  answer(id: number, value: unknown) {
    close(id).resolve(value);
    sendWaitingCalls();
  },
  answerJson: (id: number, json: string) => driver.answer(id, parse(json)),
  refuse(id: number, json: string) {
    const { reject, error } = close(id);
    const { message, code } = parse(json);
    define(error, "message", message);
    reject(code ? Object.assign(error, { code }) : error);
    sendWaitingCalls();
  },
  wake: () => loaded.timers?.wake(),
  track(promise: unknown, reason: unknown, isHandled: boolean) {
    if (isHandled) unhandled.delete(promise);
    else unhandled.set(promise, reason);
  },
  /** Asked when no job is left. Throws what the script threw. */
  isDone() {
    if (end && "thrown" in end) throw end.thrown;
    // Calls that the script did not await are finished, so that no write is lost.
    if (calls.size > 0) return false;
    if (end?.value === undefined && loaded.timers?.isWaiting()) return false;
    for (const reason of unhandled.values()) throw reason;
    if (!end) throw new Error("The script waits for a promise that nothing can settle.");
    return true;
  },
  result: () => shared.toJson((end as { value: unknown }).value),
  describe: (thrown: unknown) => shared.part("inspect").describe(thrown),
};

export default driver;
