// Usage: node tour.js REVISION SERVER
// Lists, searches, reads, writes and subscribes with the official TypeScript client, and prints what
// it saw. SERVER is JSON: {command, args} or {url, token}. tour.py does the same in Python.
const MODERN = "2026-07-28";
const URI = "filesystem://Angebote/notiz.txt";
const [revision, serverJson] = process.argv.slice(2);
const server = JSON.parse(serverJson);
const info = { name: "tour", version: "1" };

function transport({ StdioClientTransport, StreamableHTTPClientTransport }) {
  if (!server.url) return new StdioClientTransport({ ...server, env: process.env });
  const requestInit = { headers: { Authorization: `Bearer ${server.token}` } };
  return new StreamableHTTPClientTransport(new URL(server.url), { requestInit });
}

async function connectModern(onUpdate) {
  const sdk = await import("@modelcontextprotocol/client");
  const client = new sdk.Client(info, { versionNegotiation: { mode: { pin: MODERN } } });
  client.setNotificationHandler("notifications/resources/updated", onUpdate);
  await client.connect(transport({ ...sdk, ...(await import("@modelcontextprotocol/client/stdio")) }));
  await client.listen({ resourceSubscriptions: [URI] });
  return [client, client.getNegotiatedProtocolVersion()];
}

async function connectOlder(onUpdate) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { ResourceUpdatedNotificationSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const channel = transport({
    ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
    ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
  });
  // The SDK always asks for its newest revision, and tells only the transport what was agreed.
  let agreed;
  const { send, setProtocolVersion } = channel;
  channel.send = (message, options) => {
    if (message.method === "initialize") message.params.protocolVersion = revision;
    return send.call(channel, message, options);
  };
  channel.setProtocolVersion = (version) => {
    agreed = version;
    setProtocolVersion?.call(channel, version);
  };
  const client = new Client(info);
  client.setNotificationHandler(ResourceUpdatedNotificationSchema, onUpdate);
  await client.connect(channel);
  await client.subscribeResource({ uri: URI });
  return [client, agreed];
}

let onUpdate;
const updated = new Promise((resolve) => (onUpdate = ({ params }) => resolve(params.uri)));
const [client, agreed] = await (revision === MODERN ? connectModern : connectOlder)(onUpdate);
const call = (name, args) => client.callTool({ name, arguments: args });
const paths = (items) => items.map((item) => item.path);

const seen = {
  revision: agreed,
  tools: (await client.listTools()).tools.length,
  listed: paths((await call("list_directory", { path: "Angebote" })).structuredContent.entries),
  found: paths((await call("search_files", { content: "müller" })).structuredContent.matches),
  read: (await call("read_file", { path: "Angebote/notiz.txt" })).content[0].text,
  large: (await call("read_file", { path: "large.txt" })).content[0].text.length,
  is_resource: (await client.listResources()).resources.some((resource) => resource.uri === URI),
  resource: (await client.readResource({ uri: URI })).contents[0].text,
  written: (await call("write_file", { path: "Angebote/notiz.txt", content: "Grüße" })).structuredContent.size,
  updated: await updated,
};
await client.close();
process.stdout.write(JSON.stringify(seen));
