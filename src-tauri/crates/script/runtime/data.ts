// Bytes, text and plain values.

function bytesOf(part: unknown): Uint8Array {
  if (part instanceof Blob) return Blob.contentOf(part);
  if (part instanceof ArrayBuffer) return new Uint8Array(part);
  if (ArrayBuffer.isView(part)) return new Uint8Array(part.buffer, part.byteOffset, part.byteLength);
  return native.encode(String(part).toWellFormed());
}

class TextEncoder {
  encode(text = "") {
    return bytesOf(String(text));
  }
}

class TextDecoder {
  constructor(readonly encoding = "utf-8") {
    if (native.decode(new Uint8Array(), encoding) === undefined) throw new RangeError(`There is no encoding "${encoding}".`);
  }

  decode(bytes?: ArrayBuffer | ArrayBufferView) {
    return native.decode(bytesOf(bytes ?? ""), this.encoding) ?? "";
  }
}

class Blob {
  readonly size: number;
  readonly type: string;
  readonly #content: Uint8Array<ArrayBuffer>;

  constructor(parts: unknown[] = [], { type = "" } = {}) {
    const pieces = parts.map(bytesOf);
    this.size = pieces.reduce((size, piece) => size + piece.length, 0);
    this.type = type.toLowerCase();
    this.#content = new Uint8Array(this.size);
    pieces.reduce((at, piece) => (this.#content.set(piece, at), at + piece.length), 0);
  }

  static contentOf(blob: Blob) {
    return blob.#content;
  }

  slice(start?: number, end?: number, type?: string) {
    return new Blob([this.#content.subarray(start, end)], { type });
  }

  async bytes() {
    return this.#content.slice();
  }

  async arrayBuffer() {
    return this.#content.slice().buffer;
  }

  async text() {
    return new TextDecoder().decode(this.#content);
  }
}

function clone(value: unknown, copies: Map<unknown, unknown>): unknown {
  if (typeof value === "function" || typeof value === "symbol") throw new TypeError(`A ${typeof value} cannot be cloned.`);
  if (typeof value !== "object" || value === null || value instanceof Blob) return value;
  if (copies.has(value)) return copies.get(value);
  const kept = <T>(copy: T) => (copies.set(value, copy), copy);
  if (value instanceof Date) return kept(new Date(value));
  if (value instanceof RegExp) return kept(new RegExp(value));
  if (value instanceof Error) return kept(Object.assign(new Error(value.message), { name: value.name }));
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return kept((value as Uint8Array).slice(0));
  if (value instanceof Map) {
    return value.entries().reduce((copy, [key, item]) => copy.set(clone(key, copies), clone(item, copies)), kept(new Map()));
  }
  if (value instanceof Set) return value.values().reduce((copy, item) => copy.add(clone(item, copies)), kept(new Set()));
  const copy = kept(Array.isArray(value) ? new Array(value.length) : {});
  for (const [key, item] of Object.entries(value)) {
    Object.defineProperty(copy, key, { value: clone(item, copies), writable: true, enumerable: true, configurable: true });
  }
  return copy;
}

/** As in a German or English dictionary: by letters, then by accents, then small before capital. */
function collate(one: string, other: string, { numeric = false, sensitivity = "variant" } = {}) {
  const decomposed = (text: string) => (numeric ? text.replace(/\d+/g, (digits) => digits.padStart(30, "0")) : text).normalize("NFD");
  const [left, right] = [decomposed(one), decomposed(other)];
  const order = (key: (text: string) => string) => {
    const [first, second] = [key(left), key(right)];
    return Number(first > second) - Number(first < second);
  };
  const bare = (text: string) => text.replace(/\p{M}/gu, "").replaceAll("ß", "ss");
  const counts = (level: string) => sensitivity === "variant" || sensitivity === level;
  return (
    order((text) => bare(text.toLowerCase())) ||
    (counts("accent") ? order((text) => text.toLowerCase()) : 0) ||
    (counts("case") ? 0 - order(bare) : 0)
  );
}

function randomUUID() {
  const digit = (mark: string) => (mark === "x" ? native.random() & 15 : (native.random() & 3) | 8).toString(16);
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, digit);
}

export default {
  Blob,
  TextDecoder,
  TextEncoder,
  bytesOf,
  collate,
  crypto: { randomUUID },
  structuredClone: (value: unknown) => clone(value, new Map()),
  coalesce: (...values: unknown[]) => values.find((value) => value !== null && value !== undefined),
  parseJson(text: string, ...fallback: unknown[]) {
    try {
      return JSON.parse(text.replace(/^\uFEFF/, ""));
    } catch (error) {
      if (fallback.length === 0) throw error;
      return fallback[0];
    }
  },
};
