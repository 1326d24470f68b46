// The Windows on which packages are tested: this one, or a new Wine prefix with a display of its own.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { run } from "../../scripts/run.js";
import { onWindows } from "../windows/package.js";
import { cleanEnvironment, execute, startDisplay } from "./job.js";

export const scratch = mkdtempSync(join(tmpdir(), "hubport-"));
const UNELEVATED = join(scratch, "unelevated.exe");
export const env = cleanEnvironment();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
export const { localAppData, appData, programData, programFiles } = onWindows ? useThisWindows() : await startWine();

/** A path as Windows programs spell it. */
export function windowsPath(path) {
  if (onWindows) return path;
  const drive = join(env.WINEPREFIX, "drive_c");
  return (path.startsWith(drive) ? `C:${path.slice(drive.length)}` : `Z:${path}`).replaceAll("/", "\\");
}

export function launch(program, args) {
  return { command: onWindows ? program : "wine", args: onWindows ? args : [program, ...args], env, cwd: scratch };
}

/** Gives the exit code. No pipes, as a program that this one starts would hold them open. */
export async function start(program, ...args) {
  return (await execute({ ...launch(program, args), stdio: "ignore" })).code;
}

/** Like `start`, with the rights that an office worker has. */
export function startAsUser(program, ...args) {
  return onWindows ? start(program, ...args) : start(UNELEVATED, windowsPath(program), ...args);
}

export async function readValue(key, name) {
  const { stdout } = await execute(launch("reg", ["query", key, "/v", name]));
  return /REG_SZ +(.*)/.exec(stdout)?.[1];
}

/** The names of Hubport's entries in the Credential Manager. */
export async function credentials() {
  const list = onWindows ? launch("cmdkey", ["/list"]) : launch("reg", ["query", String.raw`HKCU\Software\Wine\Credential Manager`]);
  return (await execute(list)).stdout.match(/[\w.-]+\.hubport\b/g) ?? [];
}

function useThisWindows() {
  const { LOCALAPPDATA, APPDATA, ProgramData, ProgramFiles } = process.env;
  assert.ok(process.env.CI, "This installs and removes Hubport for real. Set CI=1 on a machine that can be thrown away.");
  assert.ok(!existsSync(join(LOCALAPPDATA, "Hubport")), "This account has Hubport settings, which the test would delete.");
  return { localAppData: LOCALAPPDATA, appData: APPDATA, programData: ProgramData, programFiles: ProgramFiles };
}

async function startWine() {
  Object.assign(env, {
    DISPLAY: await startDisplay(),
    HOME: scratch,
    LC_ALL: "C.UTF-8",
    WINEPREFIX: join(scratch, "wine"),
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
  });
  process.prependListener("exit", () => spawnSync("wineserver", ["--kill"], { env }));
  run(".ci/setup-wine", [], { HUBPORT_CI_CACHE: scratch, DISPLAY: env.DISPLAY });
  // Wine's services would otherwise start with a later program, and inherit its pipes.
  spawnSync("wineserver", ["--persistent"], { env, stdio: "ignore" });
  await start("winecfg", "-v", "win10");
  // On Windows 10, Tauri calls a dark mode function by a number that Wine has given to another.
  await start("reg", "add", String.raw`HKCU\Software\Wine\AppDefaults\hubport-tray.exe`, "/v", "Version", "/d", "win7");
  run("x86_64-w64-mingw32-gcc", ["installer/test/unelevated.c", "-o", UNELEVATED]);
  const drive = join(env.WINEPREFIX, "drive_c");
  const user = join(drive, "users", userInfo().username, "AppData");
  return {
    localAppData: join(user, "Local"),
    appData: join(user, "Roaming"),
    programData: join(drive, "ProgramData"),
    programFiles: join(drive, "Program Files"),
  };
}
