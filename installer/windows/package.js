import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { run } from "../../scripts/run.js";
import { buildFolder, copy, emptyFolder, findWrapper, finish, prepareBuild, PROGRAMS, targetFolder, version } from "../common.js";

export const onWindows = process.platform === "win32";
const LOADER = "WebView2Loader.dll";
const ICON = resolve("icons/rendered/app.ico");
const signer = process.env.HUBPORT_SIGNER && resolve(process.env.HUBPORT_SIGNER);

/** Gives the folder that holds the programs. */
export function buildPrograms() {
  const target = onWindows ? "x86_64-pc-windows-msvc" : "x86_64-pc-windows-gnu";
  const programs = join(targetFolder, target, "release");
  if (onWindows) {
    // A fresh Windows has no Visual C++ runtime.
    run("cargo", [...prepareBuild(), "--target", target], { RUSTFLAGS: "-Ctarget-feature=+crt-static" });
  } else {
    // MinGW's linker keeps unused code, which would put the installer past its 20 MB.
    run(".ci/cross", ["windows", ...prepareBuild()], { CARGO_PROFILE_RELEASE_LTO: "fat" });
    if (buildFolder !== targetFolder) copy(join(buildFolder, target, "release", LOADER), join(programs, LOADER));
  }
  return programs;
}

/** Gives a folder with all the files to install. */
export function stage(programs, vendor) {
  const files = emptyFolder("windows");
  for (const name of PROGRAMS) {
    const program = copy(join(programs, `${name}.exe`), join(files, `${name}.exe`));
    if (!onWindows) run("x86_64-w64-mingw32-strip", [program]);
    sign(program);
  }
  // MinGW builds import it; MSVC builds contain it.
  if (readFileSync(join(files, "hubport-tray.exe")).includes(LOADER)) copy(join(programs, LOADER), join(files, LOADER));
  copy("icons/rendered/app.png", join(files, "hubport.png"));
  const wrapper = findWrapper(vendor, [".exe", ".cmd"]);
  if (wrapper) copy(wrapper, join(files, basename(wrapper)));
  return files;
}

export function makeInstaller(files, out, defines = {}) {
  const installer = join(out, `Hubport-${defines.VERSION ?? version}-setup.exe`);
  // NSIS for Windows has only 32-bit stubs, and a 64-bit Wine runs only 64-bit ones.
  const TARGET = onWindows ? "x86-unicode" : "amd64-unicode";
  const all = { VERSION: version, FILES: files, OUT: installer, ICON, TARGET, ...(signer && { SIGNER: signer }), ...defines };
  const flags = Object.entries(all).map(([name, value]) => `-D${name}=${value}`);
  makensis(...flags, resolve("installer/windows/hubport.nsi"));
  return finish(sign(installer));
}

export function makeMsi(files, out, msiVersion = version) {
  const msi = join(out, `Hubport-${msiVersion}.msi`);
  const work = emptyFolder("msi");
  const source = join(work, "hubport.wxs");
  const forEachFile = (element) => readdirSync(files).map((name) => element(name.replaceAll("-", "_"), name)).join("\n");
  const component = (id, name) =>
    `<Component Id="${id}" Guid="*" Win64="yes"><File Id="${id}" Name="${name}" Source="$(var.FILES)/${name}" KeyPath="yes"/></Component>`;
  const xml = readFileSync("installer/windows/hubport.wxs", "utf8")
    .replace("<!-- FILES -->", () => forEachFile(component))
    .replace("<!-- FILE REFERENCES -->", () => forEachFile((id) => `<ComponentRef Id="${id}"/>`));
  writeFileSync(source, xml);

  // wixl takes no absolute paths.
  const variables = [`VERSION=${msiVersion}`, `FILES=${relative(".", files)}`, `ICON=${relative(".", ICON)}`];
  if (onWindows) {
    const wix = (tool) => join(process.env.WIX ?? "", "bin", tool);
    const object = join(work, "hubport.wixobj");
    run(wix("candle"), ["-nologo", "-arch", "x64", ...variables.map((it) => `-d${it}`), "-out", object, source]);
    run(wix("light"), ["-nologo", "-spdb", "-sval", "-dcl:high", "-out", msi, object]);
  } else {
    run("wixl", ["--arch", "x64", ...variables.flatMap((it) => ["-D", it]), "--output", msi, source]);
  }
  return finish(sign(msi));
}

export function makensis(...args) {
  const installed = join(process.env["ProgramFiles(x86)"] ?? "", "NSIS", "makensis.exe");
  run(existsSync(installed) ? installed : "makensis", ["-V2", "-WX", "-INPUTCHARSET", "UTF8", ...args]);
}

function sign(file) {
  if (signer) run(signer, [file]);
  return file;
}
