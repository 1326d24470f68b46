import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** Runs a step in the repository's root, and ends the script if the step fails. */
export function run(program, args, env = {}) {
  console.log(`\n> ${program} ${args.join(" ")}`);
  const { status, error } = spawnSync(program, args, { stdio: "inherit", env: { ...process.env, ...env } });
  if (error) console.error(`Cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** On Windows npm is a batch file, which only a shell can start, so its script is run instead. */
export function npm(...args) {
  if (process.env.npm_execpath) run(process.execPath, [process.env.npm_execpath, ...args]);
  else run("npm", args);
}

/** Where cargo has put a program. */
export function built(profile, name) {
  const { target_directory } = JSON.parse(output("cargo", "metadata", "--no-deps", "--format-version=1"));
  return join(target_directory, profile, process.platform === "win32" ? `${name}.exe` : name);
}

export function output(program, ...args) {
  return spawnSync(program, args, { encoding: "utf8" }).stdout?.trim();
}
