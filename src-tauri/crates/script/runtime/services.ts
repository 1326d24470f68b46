// Tools, events, chunks and help.

const MODULE = "clye.ai";

const callMcpTool = (server: string, tool: string, input?: object, space?: string) =>
  core.call("callTool", { server: String(server), tool, input, space });
const lastEvent = (filter?: EventFilter) => core.call("lastEvent", filter);
const getEvents = (query?: EventQuery) => core.call("getEvents", query);

const exported: Record<string, unknown> = {
  callMcpTool,
  dispatchEvent: (event: NewEvent) => core.call("dispatchEvent", event),
  getMcpResource: (server: string, uri: string) => core.call("readResource", { server, uri }),
  lastEvent,
  getEvents,
};

/** A chunk's `url` as the store takes it: text as it is, and all else as bytes. */
async function storable(url: ChunkInput["url"]): Promise<unknown> {
  if (typeof url !== "object" || url === null) return url;
  if (url instanceof core.part("url").URL) return url.href;
  if ("fetch" in url) {
    const response = await core.part("fetch").fetch(url.fetch, url.init);
    if (!response.ok) throw new Error(`${url.fetch} answered with status ${response.status}.`);
    const file = (await storable(response)) as { mime?: string };
    const filename = url.filename ?? new URL(response.url).pathname.split("/").at(-1);
    return { ...file, mime: url.mime ?? file.mime, filename: filename || undefined };
  }
  const content = "arrayBuffer" in url ? await url.arrayBuffer() : url;
  if (!(content instanceof ArrayBuffer || ArrayBuffer.isView(content))) {
    throw new TypeError("A chunk's url is a string, bytes, a Blob, a Response or { fetch }.");
  }
  const { type, headers } = url as Partial<Blob & Response>;
  const mime = headers?.get?.("content-type") ?? type;
  return { base64: core.part("data").bytesOf(content).toBase64(), mime: mime || undefined };
}

async function addChunks(chunks: ChunkInput[]) {
  const hasBytes = (chunk?: ChunkInput) => typeof chunk?.url === "object";
  if (!Array.isArray(chunks) || !chunks.some(hasBytes)) return core.call("addChunks", chunks);
  const ready = async (chunk: ChunkInput) => (hasBytes(chunk) ? { ...chunk, url: await storable(chunk.url) } : chunk);
  return core.call("addChunks", await Promise.all(chunks.map(ready)));
}

export default {
  lastEvent,
  getEvents,
  addChunks,
  deleteChunk: (id: string) => core.call("deleteChunks", [id]),
  deleteChunks: (ids: string[]) => core.call("deleteChunks", ids),
  process: { env: { callMcpTool } },
  help: (topic = "") => core.call("help", String(topic)),

  tools: new Proxy(
    {},
    {
      // `await` and JSON ask every object for these two.
      get: (_, tool) =>
        typeof tool === "symbol" || tool === "then" || tool === "toJSON"
          ? undefined
          : (input?: object) => core.call("callTool", { tool, input }),
      ownKeys() {
        throw new TypeError("`tools` cannot be listed. In the chat profile, use await mcp.tools().");
      },
    },
  ),

  mcp: {
    tools: () => core.call("listTools", null),
    call(name: string, input?: object) {
      const [, server, tool = name] = /^(.*)[/:](.*)$/s.exec(name) ?? [];
      return core.call("callTool", { server, tool, input });
    },
  },

  imported(module: string, name?: string) {
    if (module !== MODULE) throw new ReferenceError(`"${module}" cannot be imported. The only module is "${MODULE}".`);
    if (name === undefined || name === "default") return exported;
    if (Object.hasOwn(exported, name)) return exported[name];
    throw new ReferenceError(`"${MODULE}" does not export ${name}. It has ${Object.keys(exported).join(", ")}.`);
  },
};
