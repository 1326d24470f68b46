// What the packaging scripts share. Paths start at the repository's root.
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { prepare } from "../scripts/prepare.js";
import { output } from "../scripts/run.js";

const workspace = JSON.parse(output("cargo", "metadata", "--no-deps", "--format-version=1") || fail("Hubport needs Rust: https://rustup.rs"));

export const targetFolder = workspace.target_directory;
export const buildFolder = workspace.build_directory;
export const version = workspace.packages.find(({ name }) => name === "hubport-tray").version;
export const PROGRAMS = ["hubport", "hubport-tray"];

/** `programs` is a folder of programs that are already built; without it, cargo builds them. */
export function options() {
  const folder = (preset) => ({ type: "string", default: preset });
  const known = { programs: folder(), vendor: folder("installer/vendor"), out: folder(join(targetFolder, "packages")) };
  try {
    const { values } = parseArgs({ options: known });
    mkdirSync(values.out, { recursive: true });
    return { ...values, out: resolve(values.out) };
  } catch (error) {
    return fail(`${error.message}\nThe flags are --programs DIR, --vendor DIR and --out DIR.`);
  }
}

/** Builds the window, and gives the arguments with which cargo builds both programs. */
export function prepareBuild() {
  prepare({ forTests: false });
  return ["build", "--release", "--locked", "--package", "hubport-cli", "--package", "hubport-tray"];
}

export function emptyFolder(name) {
  const folder = join(targetFolder, "staging", name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

export function copy(from, to) {
  if (!existsSync(from)) fail(`${from} is missing.`);
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to);
  return to;
}

/** The packager's copy of ai-hub-cli, if there is one. */
export function findWrapper(vendor, extensions = [""]) {
  const wrapper = extensions.map((extension) => join(vendor, `ai-hub-cli${extension}`)).find(existsSync);
  console.log(wrapper ? `Bundling ${wrapper}` : `No ai-hub-cli in ${vendor}: users will have to install it.`);
  return wrapper;
}

/** Writes the checksum beside a finished package, as `sha256sum --check` reads it. */
export function finish(file) {
  const hash = createHash("sha256").update(readFileSync(file)).digest("hex");
  writeFileSync(`${file}.sha256`, `${hash}  ${basename(file)}\n`);
  console.log(`${file}: ${(statSync(file).size / 1e6).toFixed(1)} MB`);
  return file;
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}
