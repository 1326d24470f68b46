// Writes the linker script that puts the code of a connector's start side by side, so that few
// pages of the program are loaded. It needs Linux, valgrind and a release build.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { built } from "./run.js";

const SCRIPT = "src-tauri/crates/cli/start-up.ld";
const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "order", version: "1" } };
const MESSAGES = [{ id: 1, method: "initialize", params: HELLO }, { method: "notifications/initialized" }, { id: 2, method: "tools/list" }];

const scratch = mkdtempSync(join(tmpdir(), "hubport-"));
const [calls, folder] = [join(scratch, "calls"), join(scratch, "folder")];
mkdirSync(folder);
const callgrind = ["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no", `--callgrind-out-file=${calls}`];
const connector = [built("release", "hubport"), "filesystem-connector", "--permission", "full", "--path", folder];
const env = { ...process.env, HUBPORT_HOME: join(scratch, "home") };
const server = spawn("valgrind", [...callgrind, ...connector], { env, stdio: ["pipe", "pipe", "inherit"] });
MESSAGES.forEach((message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`));
await once(server.stdout, "data");
// The background work of a start takes this long at most.
await setTimeout(3000);
server.stdin.end();
await once(server, "exit");

// A name's hash changes with every dependency, so it is left open.
const names = new Set([...readFileSync(calls, "utf8").matchAll(/^fn=(_ZN.*17h)[0-9a-f]{16}E/gm)].map((match) => match[1]));
rmSync(scratch, { recursive: true });
const sections = [...names].sort().map((name) => `.text.${name}*`);
writeFileSync(
  SCRIPT,
  `/* Written by scripts/start-up-order.js. A name that no longer exists does no harm. */
SECTIONS {
  .text.start-up : {
    *(.text._R* .text.unlikely._R* .text.unlikely._ZN5alloc* .text.unlikely._ZN3std*
      ${sections.join("\n      ")})
  }
} INSERT BEFORE .text;
`,
);
