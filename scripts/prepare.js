// Installs what a build needs. Each step is skipped where it has been done.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { npm, output, run } from "./run.js";

const BUILD_PACKAGES = ["build-essential", "libayatana-appindicator3-dev", "libdbus-1-dev", "libwebkit2gtk-4.1-dev", "pkg-config"];
const TEST_PACKAGES = [
  ...["curl", "dbus", "gnome-keyring", "libfaketime", "openssl", "procps", "python3-venv"],
  ...["acl", "attr", "bsdutils", "bubblewrap", "fuse3", "python3-fusepy", "util-linux"],
  ...["fonts-dejavu-core", "libglib2.0-bin", "webkit2gtk-driver", "xclip", "xdotool", "xvfb"],
];
const UI_SOURCES = ["icons", "package-lock.json", "ui/index.html", "ui/src", "ui/svelte.config.js", "ui/vite.config.js"];
const PYTHON_REQUIREMENTS = "tests/clients/requirements.txt";
const VENV = "target/venv";

export function prepare({ forTests }) {
  if (!output("cargo", "--version")) {
    console.error("Hubport needs Rust. Install it from https://rustup.rs and try again.");
    process.exit(1);
  }
  if (process.platform === "linux") installSystemPackages([...BUILD_PACKAGES, ...(forTests ? TEST_PACKAGES : [])]);
  if (changedAt("package-lock.json") > changedAt("node_modules/.package-lock.json")) npm("ci");
  if (forTests && !process.env.HUBPORT_PYTHON) installPythonClient();
  // A new ui/dist makes cargo link the app again, which takes minutes in a release build.
  if (Math.max(...UI_SOURCES.map(changedAt)) > changedAt("ui/dist/index.html")) npm("run", "build");
}

function installPythonClient() {
  const installed = join(VENV, "requirements.txt");
  if (changedAt(installed) >= changedAt(PYTHON_REQUIREMENTS)) return;
  const [python, programs] = process.platform === "win32" ? ["py", "Scripts"] : ["python3", "bin"];
  run(python, ["-m", "venv", VENV]);
  run(join(VENV, programs, "python"), ["-m", "pip", "install", "--quiet", "--requirement", PYTHON_REQUIREMENTS]);
  writeFileSync(installed, readFileSync(PYTHON_REQUIREMENTS));
}

function installSystemPackages(packages) {
  if (!output("apt-get", "--version")) {
    console.log(`Without apt, install your system's equivalents of: ${packages.join(" ")}`);
    return;
  }
  const missing = packages.filter((name) => output("dpkg-query", "-W", "-f=${db:Status-Status}", name) !== "installed");
  if (missing.length === 0) return;
  const [program, ...aptGet] = [...(process.getuid() === 0 ? [] : ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"];
  run(program, [...aptGet, "update"]);
  run(program, [...aptGet, "install", "--yes", "--no-install-recommends", ...missing]);
}

/** For a folder, the latest change to anything in it. */
function changedAt(path) {
  const found = statSync(path, { throwIfNoEntry: false });
  const inside = found?.isDirectory() ? readdirSync(path).map((name) => changedAt(join(path, name))) : [];
  return Math.max(found?.mtimeMs ?? 0, ...inside);
}
