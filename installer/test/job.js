// The main job, done with an installed Hubport by the official MCP client.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

export const SHARE = "Büro";
export const NOTE = "Notiz für Jörg.txt";
export const CONTENTS = "Angebot für Müller: Größe 12";
const DEADLINE = 120_000;

/** The environment without the developer's own Hubport, hub and proxy. */
export const cleanEnvironment = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(AI_HUB_|HUBPORT_|XDG_)|_PROXY$/i.test(name)));

/** Gives the name of a private X display, which ends with this process. */
export async function startDisplay() {
  const display = spawn("Xvfb", ["-displayfd", "1"], { stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => display.kill());
  const [number] = await once(display.stdout, "data");
  display.stdout.unref();
  display.unref();
  return `:${String(number).trim()}`;
}

export function fillFolder(folder) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, NOTE), CONTENTS);
  copyFileSync("tests/e2e/documents/fixtures/vertrag.pdf", join(folder, "Vertrag.pdf"));
}

/** One installation. `launch(args)` gives `{command, args, env, cwd}` for its `hubport`. */
export class Installed {
  constructor(launch) {
    this.launch = launch;
  }

  async run(args, input) {
    const { code, stdout, stderr } = await execute(this.launch(args), input);
    assert.equal(code, 0, `hubport ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  async status() {
    return JSON.parse(await this.run(["status", "--json"]));
  }

  /** Runs `body` with the app started, and waits for the app to be gone. */
  async whileRunning({ command, args, ...options }, body) {
    const app = spawn(command, args, { ...options, stdio: "ignore" });
    try {
      await body();
    } finally {
      app.kill();
    }
    await until("the app to end", async () => !(await this.status()).running);
  }

  async connect(args = ["connect", SHARE]) {
    await until("the engine", async () => (await this.status()).running);
    const client = new Client({ name: "installation test", version: "1" });
    await client.connect(new StdioClientTransport(this.launch(args)));
    return client;
  }

  /** Reads, searches, writes and undoes in the share of `folder`, and runs a script and a command. */
  async doMainJob(folder) {
    const client = await this.connect();
    try {
      assert.equal((await call(client, "read_file", { path: NOTE })).content[0].text, CONTENTS);
      assert.match((await call(client, "read_file", { path: "Vertrag.pdf" })).content[0].text, /vertrag/i);
      const { matches } = (await call(client, "search_files", { content: "größe 12" })).structuredContent;
      assert.deepEqual(matches.map(({ path }) => path), [NOTE]);
      await this.undo(await overwriteNote(client, folder), folder);
    } finally {
      await client.close();
    }
    await this.runScriptAndCommand();
  }

  async runScriptAndCommand() {
    const client = await this.connect(["js-executor", "--use", SHARE]);
    try {
      const code = `const path: string = ${JSON.stringify(NOTE)}; return tools.read_file({ path })`;
      assert.equal((await call(client, "js_execute", { code })).structuredContent.result, CONTENTS);
    } finally {
      await client.close();
    }
    assert.match(await this.run(["terminal-run", "echo fertig"]), /^fertig/);
  }

  async undo(change, folder) {
    await this.run(["undo", String(change)]);
    assert.equal(readFileSync(join(folder, NOTE), "utf8"), CONTENTS);
  }
}

/** Gives the change's id. */
export async function overwriteNote(client, folder) {
  const { structuredContent } = await call(client, "write_file", { path: NOTE, content: "Grüße" });
  assert.equal(readFileSync(join(folder, NOTE), "utf8"), "Grüße");
  return structuredContent.change_id;
}

async function call(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, JSON.stringify(result));
  return result;
}

export async function execute({ command, args, ...options }, input = "") {
  const child = spawn(command, args, { timeout: DEADLINE, ...options });
  // A program that needs no input may be gone before it is written.
  child.stdin?.on("error", () => {}).end(input);
  const read = (stream) => stream && text(stream);
  const [[code], stdout, stderr] = await Promise.all([once(child, "exit"), read(child.stdout), read(child.stderr)]);
  return { code, stdout, stderr };
}

export async function until(what, holds) {
  const started = Date.now();
  while (!(await holds())) {
    assert.ok(Date.now() - started < DEADLINE, `gave up waiting for ${what}`);
    await sleep(250);
  }
}

/** Steps build on each other, so the first failure ends the test. */
export async function step(name, body) {
  await body();
  console.log(`ok: ${name}`);
}
