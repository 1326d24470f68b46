#!/usr/bin/env node
// A stand-in for `ai-hub-cli mcp COMMAND...`, on the official MCP SDK. It dials the test at
// AI_HUB_URL and does what it is told there, one line of JSON at a time.
import { spawn } from "node:child_process";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const args = process.argv.slice(2);
const { hostname, port } = new URL(process.env.AI_HUB_URL);
const hub = connect(Number(port), hostname);
const send = (message) => new Promise((sent) => hub.write(`${JSON.stringify(message)}\n`, sent));
let client;

const orders = {
  async start() {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
    client = new Client({ name: "stand-in", version: "1" });
    await client.connect(new StdioClientTransport({ command: args[1], args: args.slice(2), env: process.env }));
  },
  list: () => client.listTools(),
  call: (request) => client.callTool(request),
  dropServer: () => client.close(),

  // Ignores polite signals, as does a child that dials the test too.
  beStubborn({ withChild }) {
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
    if (withChild) spawn(process.execPath, [process.argv[1], "child"], { stdio: "ignore" });
  },

  async exit({ code, words }) {
    await new Promise((written) => process.stderr.write(words, written));
    await send({ result: null });
    process.exit(code);
  },
};

hub.on("close", () => process.exit(1));
send({ args, env: process.env, pid: process.pid });
for await (const line of createInterface({ input: hub })) {
  const { order, details } = JSON.parse(line);
  try {
    await send({ result: await orders[order](details) });
  } catch (error) {
    await send({ error: String(error) });
  }
}
