// Writes the linker script that puts the code of a connector's start side by side, so that few
// pages of the program are loaded. It needs Linux, valgrind and a release build.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { built } from "./run.js";

const SCRIPT = "src-tauri/crates/cli/start-up.ld";
const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "order", version: "1" } };
const MESSAGES = [{ id: 1, method: "initialize", params: HELLO }, { method: "notifications/initialized" }, { id: 2, method: "tools/list" }];

const program = built("release", "hubport");
// Node gives its children sockets; most other clients give them pipes.
const [ON_SOCKETS, ON_PIPES] = ['exec "$@"', 'cat | "$@" | cat'];
const onMainThread = (file) => file.endsWith("-01");
const untilFirstAnswer = [
  ...(await functionsOf(ON_SOCKETS, MESSAGES.slice(0, 1), onMainThread)),
  ...(await functionsOf(ON_PIPES, MESSAGES.slice(0, 1), onMainThread)),
];
const first = new Set(untilFirstAnswer);
const later = new Set(await functionsOf(ON_SOCKETS, MESSAGES, () => true));
first.forEach((name) => later.delete(name));
const sections = (names) => [...names].sort().map((name) => `.text*.${name}*`).join("\n      ");
writeFileSync(
  SCRIPT,
  `/* Written by scripts/start-up-order.js. A name that no longer exists does no harm. */
SECTIONS {
  .text.start-up : {
    *(${sections(first)})
    *(${sections(later)})
  }
} INSERT BEFORE .text;
`,
);

async function functionsOf(shellLine, messages, isWanted) {
  const scratch = mkdtempSync(join(tmpdir(), "hubport-"));
  const [calls, folder] = [join(scratch, "calls"), join(scratch, "folder")];
  mkdirSync(folder);
  const callgrind = ["valgrind", "--quiet", "--tool=callgrind", "--separate-threads=yes", "--demangle=no", "--compress-strings=no", `--callgrind-out-file=${calls}`];
  const connector = [program, "filesystem-connector", "--permission", "full", "--path", folder];
  const env = { ...process.env, HUBPORT_HOME: join(scratch, "home") };
  const server = spawn("sh", ["-c", shellLine, "sh", ...callgrind, ...connector], { env, stdio: ["pipe", "pipe", "inherit"] });
  messages.forEach((message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`));
  await once(server.stdout, "data");
  // The background work of a start takes this long at most.
  await setTimeout(3000);
  server.stdin.end();
  await once(server, "exit");
  const profiles = readdirSync(scratch).filter((file) => file.startsWith("calls") && isWanted(file));
  const profile = profiles.map((file) => readFileSync(join(scratch, file), "utf8")).join("\n");
  const names = [...profile.matchAll(/^fn=(_R\w+)/gm)].map((match) => leaveOpen(match[1]));
  rmSync(scratch, { recursive: true });
  return names;
}

/** The hashes of crates change with every dependency, and with them the offsets that a name refers back to. */
function leaveOpen(name) {
  return name.replaceAll(/Cs[0-9a-zA-Z]{8,11}_/g, "Cs*_").replaceAll(/B[0-9a-zA-Z]{1,2}_/g, "B*_");
}
