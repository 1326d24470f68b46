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

const program = built("release", "hubport");
// Node gives its children sockets; most other clients give them pipes.
const called = [...(await functionsOfAStart('exec "$@"')), ...(await functionsOfAStart('cat | "$@" | cat'))];
const sections = [...new Set(called.map(leaveOpen))].sort().map((name) => `.text*.${name}*`);
writeFileSync(
  SCRIPT,
  `/* Written by scripts/start-up-order.js. A name that no longer exists does no harm. */
SECTIONS {
  .text.start-up : {
    *(${sections.join("\n      ")})
  }
} INSERT BEFORE .text;
`,
);

async function functionsOfAStart(shellLine) {
  const scratch = mkdtempSync(join(tmpdir(), "hubport-"));
  const [calls, folder] = [join(scratch, "calls"), join(scratch, "folder")];
  mkdirSync(folder);
  const callgrind = ["valgrind", "--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no", `--callgrind-out-file=${calls}`];
  const connector = [program, "filesystem-connector", "--permission", "full", "--path", folder];
  const env = { ...process.env, HUBPORT_HOME: join(scratch, "home") };
  const server = spawn("sh", ["-c", shellLine, "sh", ...callgrind, ...connector], { env, stdio: ["pipe", "pipe", "inherit"] });
  MESSAGES.forEach((message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`));
  await once(server.stdout, "data");
  // The background work of a start takes this long at most.
  await setTimeout(3000);
  server.stdin.end();
  await once(server, "exit");
  const names = [...readFileSync(calls, "utf8").matchAll(/^fn=(_R\w+)/gm)].map((match) => match[1]);
  rmSync(scratch, { recursive: true });
  return names;
}

/** The hashes of crates change with every dependency, and with them the offsets that a name refers back to. */
function leaveOpen(name) {
  return name.replaceAll(/Cs[0-9a-zA-Z]{8,11}_/g, "Cs*_").replaceAll(/B[0-9a-zA-Z]{1,2}_/g, "B*_");
}
