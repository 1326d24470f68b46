// Addresses, and the lists of names and values that queries and headers are.

type Pair = [string, string];

class Pairs {
  protected pairs: Pair[] = [];

  constructor(init: HeadersInit = []) {
    const given = Symbol.iterator in init ? init : Object.entries(init);
    for (const [name, value] of given) this.append(name, value);
  }

  /** The spelling under which a name is kept. */
  protected key(name: string) {
    return String(name);
  }

  getAll(name: string) {
    return this.pairs.filter(([key]) => key === this.key(name)).map(([, value]) => value);
  }

  has(name: string) {
    return this.getAll(name).length > 0;
  }

  append(name: string, value: string) {
    this.pairs.push([this.key(name), String(value)]);
  }

  set(name: string, value: string) {
    const at = this.pairs.findIndex(([key]) => key === this.key(name));
    this.delete(name);
    this.pairs.splice(at < 0 ? this.pairs.length : at, 0, [this.key(name), String(value)]);
  }

  delete(name: string) {
    this.pairs = this.pairs.filter(([key]) => key !== this.key(name));
  }

  forEach(each: (value: string, name: string) => void) {
    for (const [name, value] of this) each(value, name);
  }

  entries() {
    return this.pairs.values().map((pair): Pair => [...pair]);
  }

  keys() {
    return this.entries().map(([name]) => name);
  }

  values() {
    return this.entries().map(([, value]) => value);
  }

  [Symbol.iterator]() {
    return this.entries();
  }
}

function decode(text: string) {
  const { TextDecoder } = core.part("data");
  const bytes = (escapes: string) => Uint8Array.fromHex(escapes.replaceAll("%", ""));
  return text.replaceAll("+", " ").replace(/(%[\da-f]{2})+/gi, (escapes) => new TextDecoder().decode(bytes(escapes)));
}

function encode(text: string) {
  const escape = (letter: string) => `%${letter.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text.toWellFormed()).replace(/[!'()~]/g, escape).replaceAll("%20", "+");
}

function parseQuery(query: string) {
  const fields = query.replace(/^\?/, "").split("&").filter(Boolean);
  return fields.map((field): Pair => {
    const [name, ...value] = field.split("=");
    return [decode(name), decode(value.join("="))];
  });
}

class URLSearchParams extends Pairs {
  constructor(init?: string | HeadersInit) {
    super(typeof init === "string" ? parseQuery(init) : init);
  }

  get(name: string) {
    return this.getAll(name)[0] ?? null;
  }

  toString() {
    return this.pairs.map((pair) => pair.map(encode).join("=")).join("&");
  }
}

const marked = (mark: string, text: string) => (text === "" || text.startsWith(mark) ? text : mark + text);

class URL {
  protocol: string;
  username: string;
  password: string;
  hostname: string;
  port: string;
  pathname: string;
  hash: string;
  searchParams = new URLSearchParams();
  /** The query as it was written, which stands until `searchParams` is changed. */
  #written = { search: "", parsed: "" };

  constructor(address: unknown, base?: unknown) {
    const parts = native.url(String(address).toWellFormed(), base?.toString());
    if (!parts) throw new TypeError(`${address} is not a valid URL.`);
    [this.protocol, this.username, this.password, this.hostname, this.port, this.pathname, this.search, this.hash] = parts;
  }

  get search() {
    const query = this.searchParams.toString();
    return marked("?", query === this.#written.parsed ? this.#written.search : query);
  }

  set search(search: string) {
    this.searchParams = new URLSearchParams(search);
    this.#written = { search, parsed: this.searchParams.toString() };
  }

  get host() {
    return this.hostname + marked(":", String(this.port));
  }

  get origin() {
    return this.hostname === "" ? "null" : `${this.protocol}//${this.host}`;
  }

  get href() {
    const user = [this.username, this.password].filter((part, at) => part !== "" || at === 0).join(":");
    const hasHost = this.hostname !== "" || this.protocol === "file:";
    const path = this.pathname.replace(/[?#]|[^!-~]+/g, encodeURIComponent);
    const place = hasHost ? `//${user && `${user}@`}${this.host}${marked("/", path)}` : path;
    return this.protocol.replace(/:?$/, ":") + place + this.search + marked("#", this.hash);
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }
}

export default { Pairs, URL, URLSearchParams };
