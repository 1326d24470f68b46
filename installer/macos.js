// Makes the universal app and its disk image, on a Mac. Tauri's bundler signs and notarises.
import { chmodSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { run } from "../scripts/run.js";
import { copy, emptyFolder, fail, findWrapper, finish, options, prepareBuild, PROGRAMS, targetFolder, version } from "./common.js";

const TARGETS = ["aarch64-apple-darwin", "x86_64-apple-darwin"];
const UNIVERSAL = "universal-apple-darwin";

if (process.platform !== "darwin") fail("The macOS package can only be made on a Mac.");
// A secret that is not set arrives empty, and the bundler would try to sign with it.
process.env = Object.fromEntries(Object.entries(process.env).filter(([name, value]) => value || !name.startsWith("APPLE_")));

const { programs = buildPrograms(), vendor, out } = options();
const release = join(targetFolder, UNIVERSAL, "release");
copy(join(programs, "hubport-tray"), join(release, "hubport-tray"));

// The bundler puts these beside the app's program, and wants the target in their names.
const helpers = emptyFolder("macos");
const externalBin = Object.entries({ hubport: join(programs, "hubport"), "ai-hub-cli": findWrapper(vendor) })
  .filter(([, file]) => file)
  .map(([name, file]) => {
    chmodSync(copy(file, join(helpers, `${name}-${UNIVERSAL}`)), 0o755);
    return join(helpers, name);
  });

// Without a certificate the app is signed ad hoc, as Apple silicon runs nothing unsigned.
const signingIdentity = process.env.APPLE_SIGNING_IDENTITY ?? "-";
const config = JSON.stringify({ bundle: { active: true, externalBin, macOS: { signingIdentity } } });
const images = join(release, "bundle/dmg");
rmSync(images, { recursive: true, force: true });
run("npx", ["--no", "--", "tauri", "bundle", "--ci", "--target", UNIVERSAL, "--config", config, "--bundles", "app,dmg"]);

const image = readdirSync(images).find((name) => name.endsWith(".dmg"));
finish(copy(join(images, image), join(out, `Hubport-${version}.dmg`)));

function buildPrograms() {
  run("cargo", [...prepareBuild(), ...TARGETS.flatMap((target) => ["--target", target])]);
  const folder = join(targetFolder, UNIVERSAL, "programs");
  mkdirSync(folder, { recursive: true });
  for (const name of PROGRAMS) {
    const slices = TARGETS.map((target) => join(targetFolder, target, "release", name));
    run("lipo", ["-create", ...slices, "-output", join(folder, name)]);
    run("strip", [join(folder, name)]);
  }
  return folder;
}
