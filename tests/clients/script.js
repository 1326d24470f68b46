// Usage: node script.js HUBPORT
// Runs scripts with the official TypeScript client, and prints what it saw.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "script", version: "1" });
await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["js-executor"], env: process.env }));
await client.listTools();
const run = (code) => client.callTool({ name: "js_execute", arguments: { code } });

const done = await run(`console.log("hallo"); await fs.writeText("out/a.txt", "Grüße"); 6 * (7 as number)`);
const { result, logs } = done.structuredContent;
const { contents } = await client.readResource({ uri: done.content[1].uri });
const { line } = (await run("\nnull.x")).structuredContent;
await client.close();
process.stdout.write(JSON.stringify({ result, logs, file: contents[0].text, line }));
