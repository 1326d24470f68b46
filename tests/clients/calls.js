// Usage: node calls.js PROGRAM ARGUMENT... < CALLS
// Makes the calls, a JSON list of [tool, arguments], with the official TypeScript client. Prints each
// structured result, with the text of the files that it links to.
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "calls", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
await client.listTools();

const seen = [];
for (const [name, given] of await json(process.stdin)) {
  const { structuredContent, content } = await client.callTool({ name, arguments: given });
  const files = {};
  for (const link of content.filter((block) => block.type === "resource_link")) {
    const [{ text, blob }] = (await client.readResource({ uri: link.uri })).contents;
    files[link.name] = text ?? Buffer.from(blob, "base64").toString();
  }
  seen.push({ result: structuredContent ?? content, files });
}
await client.close();
process.stdout.write(JSON.stringify(seen));
