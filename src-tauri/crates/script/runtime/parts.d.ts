// Each file of the runtime is a part. The worker runs it with `native` and `core` in scope, and
// takes its default export. Parts import nothing but types.

/** See `src/worker/native.rs`. */
declare const native: {
  maxOpenCalls: number;
  maxOutput: number;
  part(name: string): (...scope: unknown[]) => unknown;
  call(id: number, json: string): void;
  log(json: string): void;
  alarm(milliseconds: number): void;
  encode(text: string): Uint8Array;
  decode(bytes: Uint8Array, label: string): string | undefined;
  url(address: string, base: string | undefined): string[] | undefined;
  random(): number;
  zoneOffset(name: string, milliseconds: number): number | undefined;
};

declare const core: import("./core").Core;

interface Parts {
  data: typeof import("./data").default;
  dateFormat: typeof import("./date-format").default;
  dates: typeof import("./dates").default;
  fetch: typeof import("./fetch").default;
  files: typeof import("./files").default;
  inspect: typeof import("./inspect").default;
  intl: typeof import("./intl").default;
  numberFormat: typeof import("./number-format").default;
  services: typeof import("./services").default;
  timers: typeof import("./timers").default;
  url: typeof import("./url").default;
}
