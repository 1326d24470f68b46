// Values as text, for the console and for errors.

const MAX_DEPTH = 20;

const NOT_NODE = "Scripts run without Node.js";
const NO_SIGNAL = "fetch takes no signal, and ends with the script's time limit";
const IN_CHAT = "Only the chat profile has it";
/** Why a name that scripts often expect is not defined. */
const ABSENT: Record<string, string> = {
  fetch: "Only the automation profile has it",
  fs: IN_CHAT,
  mcp: IN_CHAT,
  help: IN_CHAT,
  require: `${NOT_NODE}; only "clye.ai" can be imported`,
  module: `${NOT_NODE}; write export default`,
  Buffer: `${NOT_NODE}; use Uint8Array, TextEncoder and btoa`,
  AbortController: NO_SIGNAL,
  AbortSignal: NO_SIGNAL,
  dispatchEvent: 'Import it from "clye.ai"',
  callMcpTool: 'Import it from "clye.ai"',
  getMcpResource: 'Import it from "clye.ai"',
};

function show(value: unknown, around: unknown[] = []): string {
  if (typeof value === "string") return around.length > 0 ? JSON.stringify(value) : value;
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name || "(anonymous)"}]`;
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Error || value instanceof RegExp) return String(value);
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (value instanceof Promise) return "[Promise]";
  if (around.includes(value)) return "[Circular]";
  if (around.length >= MAX_DEPTH) return "[…]";

  const path = [...around, value];
  const inner = (item: unknown) => show(item, path);
  const braced = (items: string[]) => (items.length > 0 ? `{ ${items.join(", ")} }` : "{}");
  if (value instanceof Map) return `Map ${braced([...value].map((pair) => pair.map(inner).join(" => ")))}`;
  if (value instanceof Set) return `Set ${braced([...value].map(inner))}`;
  if (Array.isArray(value) || value instanceof Uint8Array) return `[${Array.from(value, inner).join(", ")}]`;
  if ("toJSON" in value && typeof value.toJSON === "function") return inner(value.toJSON());
  const key = (name: string) => (/^[\p{L}_$][\p{L}\d_$]*$/u.test(name) ? name : JSON.stringify(name));
  return braced(Object.entries(value).map(([name, item]) => `${key(name)}: ${inner(item)}`));
}

function format(values: unknown[]): string {
  if (typeof values[0] === "string" && values.length > 1) {
    const fill = (mark: string, letter: string) => {
      if (letter === "%") return letter;
      if (values.length === 1) return mark;
      const [value] = values.splice(1, 1);
      return letter === "c" ? "" : show(letter === "i" ? Math.trunc(Number(value)) : value);
    };
    values[0] = values[0].replace(/%([%sdifjoOc])/g, fill);
  }
  return values.map((value) => show(value)).join(" ");
}

/** Without the constructors of the error's own classes, so that it starts where the error was made. */
function stackOf(error: Error) {
  const classes = new Set<string>();
  for (let above = error; (above = Object.getPrototypeOf(above)); ) classes.add(above.constructor?.name);
  const frames = String(error.stack).split("\n");
  return frames.filter((frame) => !classes.has(frame.trim().split(" ")[1])).join("\n");
}

const writer =
  (prefix: string) =>
  (...values: unknown[]) =>
    // The parent ends a script that passes the limit, so it need not get more than that.
    native.log(JSON.stringify((prefix + format(values)).slice(0, native.maxOutput).toWellFormed()));

const [log, warn, error] = ["", "[warn] ", "[error] "].map(writer);
const [started, counts] = [new Map<string, number>(), new Map<string, number>()];

export default {
  console: {
    log,
    info: log,
    debug: log,
    dir: log,
    table: log,
    trace: log,
    group: (...values) => void (values.length > 0 && log(...values)),
    groupEnd() {},
    warn,
    error,
    assert: (condition, ...values) => void (condition || error("Assertion failed:", ...values)),
    count: (label = "default") => log(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
    time: (label = "default") => void started.set(label, performance.now()),
    timeEnd: (label = "default") => log(`${label}: ${(performance.now() - Number(started.get(label))).toFixed(1)} ms`),
  } satisfies typeof console,

  /** The message and the stack trace of what a script threw. */
  describe(thrown: unknown) {
    if (!(thrown instanceof Error)) return [`Uncaught ${show(thrown)}`.toWellFormed(), ""];
    const name = /^(\w+) is not defined$/.exec(thrown.message)?.[1] ?? "";
    const hint = Object.hasOwn(ABSENT, name) ? `. ${ABSENT[name]}.` : "";
    const cause = thrown.cause === undefined ? "" : `; caused by ${show(thrown.cause)}`;
    return [`${thrown}${hint}${cause}`.toWellFormed(), stackOf(thrown).toWellFormed()];
  },
};
