// Makes the .deb, for this machine's architecture and for systems at least as new as this one.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { output, run } from "../scripts/run.js";
import { copy, emptyFolder, findWrapper, finish, options, prepareBuild, PROGRAMS, targetFolder, version } from "./common.js";

const { programs = buildPrograms(), vendor, out } = options();
const work = emptyFolder("linux");
const root = join(work, "debian/hubport");

// In a folder of their own, so that a bundled ai-hub-cli clashes with no other.
const installed = PROGRAMS.map((name) => copy(join(programs, name), join(root, "usr/lib/hubport", name)));
run("strip", installed);
const wrapper = findWrapper(vendor);
if (wrapper) chmodSync(copy(wrapper, join(root, "usr/lib/hubport/ai-hub-cli")), 0o755);
mkdirSync(join(root, "usr/bin"));
for (const name of PROGRAMS) symlinkSync(`../lib/hubport/${name}`, join(root, "usr/bin", name));
copy("installer/linux/hubport.desktop", join(root, "usr/share/applications/hubport.desktop"));
copy("icons/app.svg", join(root, "usr/share/icons/hicolor/scalable/apps/hubport.svg"));

const architecture = output("dpkg", "--print-architecture");
mkdirSync(join(root, "DEBIAN"));
// The tray's library is loaded at run time, so no tool finds it.
const control = `Package: hubport
Version: ${version}
Architecture: ${architecture}
Maintainer: Hubport
Installed-Size: ${parseInt(output("du", "-sk", root))}
Depends: ${linkedPackages()}, libayatana-appindicator3-1, ca-certificates
Recommends: bubblewrap, gnome-keyring | kwalletmanager | keepassxc, xdg-utils
Section: utils
Priority: optional
Description: shares folders with an AI assistant
 Lets an assistant in AI Hub, or any MCP client, read and search the folders
 that you pick. Shows what it did, and undoes its changes.
`;
writeFileSync(join(root, "DEBIAN/control"), control);

const deb = join(out, `hubport_${version}_${architecture}.deb`);
run("chmod", ["-R", "u=rwX,go=rX", root]);
run("dpkg-deb", ["--root-owner-group", "-Zxz", "--build", root, deb]);
finish(deb);

function buildPrograms() {
  run("cargo", prepareBuild());
  return join(targetFolder, "release");
}

function linkedPackages() {
  writeFileSync(join(work, "debian/control"), "");
  const found = execFileSync("dpkg-shlibdeps", ["-O", ...installed], { cwd: work, encoding: "utf8" });
  // dpkg-shlibdeps may overlook that packed relocations need a newer loader.
  const loader = readFileSync(installed[0]).includes("GLIBC_ABI_DT_RELR") ? ", libc6 (>= 2.36)" : "";
  return found.trim().replace("shlibs:Depends=", "") + loader;
}
