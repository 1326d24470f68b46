// Usage: node forms.js SERVER FORM VALUES
// Reads, resolves and launches a form with the official TypeScript client, and prints what it saw.
// SERVER is JSON: {command, args}.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [server, form, valuesJson] = process.argv.slice(2);
const values = JSON.parse(valuesJson);
const client = new Client({ name: "forms", version: "1" });
await client.connect(new StdioClientTransport({ ...JSON.parse(server), env: process.env }));
const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;

const { payloadHash } = await call("resolve_field", { form, values });
const { id } = await call("launch_job", { form, values, expectedPayloadHash: payloadHash });
const seen = {
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  forms: (await call("list_forms", {})).forms.map(({ name }) => name),
  fields: (await call("get_form", { name: form })).fields.map(({ name }) => name),
  refusal: (await call("launch_job", { form, values: {} })).code,
  output: (await call("get_job", { id, wait_seconds: 50 })).output,
};
await client.close();
process.stdout.write(JSON.stringify(seen));
