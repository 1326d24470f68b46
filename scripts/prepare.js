// Installs what a build needs. Each step is skipped where it has been done.
import { statSync } from "node:fs";
import { npm, output, run } from "./run.js";

const BUILD_PACKAGES = ["build-essential", "libayatana-appindicator3-dev", "libdbus-1-dev", "libwebkit2gtk-4.1-dev", "pkg-config"];
const TEST_PACKAGES = ["dbus", "fonts-dejavu-core", "gnome-keyring", "python3-venv", "webkit2gtk-driver", "xclip", "xdotool", "xvfb"];

export function prepare({ forTests }) {
  if (!output("cargo", "--version")) {
    console.error("Hubport needs Rust. Install it from https://rustup.rs and try again.");
    process.exit(1);
  }
  if (process.platform === "linux") installSystemPackages([...BUILD_PACKAGES, ...(forTests ? TEST_PACKAGES : [])]);
  if (changedAt("package-lock.json") > changedAt("node_modules/.package-lock.json")) npm("ci");
  npm("run", "build");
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

function changedAt(path) {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
