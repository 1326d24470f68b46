// `fetch`. The worker's parent makes the request, and decides whether it may.

interface Fetched {
  status: number;
  statusText: string;
  url: string;
  redirected: boolean;
  headers: [string, string][];
  base64: string;
}

const { Blob, TextDecoder, bytesOf } = core.part("data");
// The type is spelled out because a base class cannot be inferred from the parts, which it is one of.
const url: typeof import("./url").default = core.part("url");
const { Pairs, URLSearchParams } = url;

class Headers extends Pairs {
  protected key(name: string) {
    return String(name).toLowerCase();
  }

  get(name: string) {
    return this.has(name) ? this.getAll(name).join(", ") : null;
  }
}

/** The headers, with the type that `body` has unless they name one. */
function headersFor(body: unknown, init?: HeadersInit) {
  const headers = new Headers(init);
  const type =
    (typeof body === "string" && "text/plain;charset=UTF-8") ||
    (body instanceof URLSearchParams && "application/x-www-form-urlencoded;charset=UTF-8") ||
    (body instanceof Blob && body.type);
  if (type && !headers.has("content-type")) headers.set("content-type", type);
  return headers;
}

class Response {
  readonly status: number;
  readonly statusText: string;
  readonly ok: boolean;
  readonly headers: Headers;
  url = "";
  redirected = false;
  readonly #body: InstanceType<typeof Blob>;

  constructor(body?: unknown, init: { status?: number; statusText?: string; headers?: HeadersInit } = {}) {
    this.status = init.status ?? 200;
    this.statusText = init.statusText ?? "";
    this.ok = this.status >= 200 && this.status < 300;
    this.headers = headersFor(body, init.headers);
    this.#body = new Blob([body ?? ""], { type: this.headers.get("content-type") ?? "" });
  }

  async blob() {
    return this.#body;
  }

  bytes() {
    return this.#body.bytes();
  }

  arrayBuffer() {
    return this.#body.arrayBuffer();
  }

  async text() {
    const charset = /charset="?([\w-]+)/.exec(this.#body.type)?.[1] ?? "";
    const bytes = bytesOf(this.#body);
    return native.decode(bytes, charset) ?? new TextDecoder().decode(bytes);
  }

  async json() {
    return JSON.parse(await this.text());
  }
}

async function fetch(address: unknown, { method, headers, body, redirect }: RequestInit = {}) {
  if (body && Object.getPrototypeOf(body) === Object.prototype) {
    throw new TypeError("The body is an object. Pass JSON.stringify(body).");
  }
  const base64 = body === undefined || body === null ? undefined : bytesOf(body).toBase64();
  const request = { url: String(address), method, headers: [...headersFor(body, headers)], base64, redirect };
  const fetched = await core.call<Fetched>("fetch", request);
  const response = new Response(Uint8Array.fromBase64(fetched.base64), fetched);
  return Object.assign(response, { url: fetched.url, redirected: fetched.redirected });
}

export default { Headers, Response, fetch };
