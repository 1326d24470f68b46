// Makes the Windows packages, then installs, uses, upgrades and removes them. Takes the flags of ../windows.js.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { options, version } from "../common.js";
import { buildPrograms, makeInstaller, makeMsi, makensis, onWindows, stage } from "../windows/package.js";
import { CONTENTS, fillFolder, Installed, NOTE, overwriteNote, SHARE, step, until } from "./job.js";
import { appData, credentials, env, launch, localAppData, programData, programFiles, readValue, scratch, start, startAsUser, windowsPath } from "./machine.js";

const RUN = String.raw`Software\Microsoft\Windows\CurrentVersion\Run`;
const UNINSTALL = String.raw`HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Hubport`;
const SHORTCUT = "Microsoft/Windows/Start Menu/Programs/Hubport.lnk";
// Longer than one credential holds.
const KEY = `sk-${"4f9Qx7Lm2Z".repeat(150)}`;

const { programs = buildPrograms(), vendor, out } = options();
const files = stage(programs, vendor);
const installer = makeInstaller(files, out);
const msi = makeMsi(files, out);

// An older version, with a stand-in for ai-hub-cli that notes how it was called.
const calls = join(scratch, "calls.txt");
writeFileSync(join(scratch, "ai-hub-cli.cmd"), `@echo %AI_HUB_API_KEY% %* >>"${windowsPath(calls)}"\r\n`);
const oldFiles = stage(programs, scratch);
const oldInstaller = makeInstaller(oldFiles, scratch, { VERSION: "0.0.1", UNCOMPRESSED: 1 });
const oldMsi = makeMsi(oldFiles, scratch, "0.0.1");

// Stands in for Microsoft's download server, and is the address that Hubport signs in to.
let bootstrapper;
const server = createServer((_, response) => response.writeHead(bootstrapper ? 200 : 404).end(bootstrapper));
await once(server.listen(0, "127.0.0.1").unref(), "listening");
const url = `http://127.0.0.1:${server.address().port}`;
env.HUBPORT_WEBVIEW2_URL = `${url}/setup.exe`;

const shared = join(scratch, "Angebote für Müller & Söhne");
const data = join(localAppData, "Hubport");
let folder = join(localAppData, "Programs", "CLYE AI Hub");
const hubport = new Installed((args) => launch(join(folder, "hubport.exe"), args));
const autostart = (root = "HKCU") => readValue(`${root}\\${RUN}`, "Hubport");
const autostartCommand = () => `"${windowsPath(join(folder, "hubport-tray.exe"))}" --autostart`;
const installedVersion = () => readValue(UNINSTALL, "DisplayVersion");
const addShare = () => hubport.run(["share", "add", SHARE, "filesystem", "--path", windowsPath(shared), "--permission", "full"]);
const msiexec = (verb, file, ...properties) => start("msiexec", verb, windowsPath(file), "/qn", ...properties);

async function uninstall(...flags) {
  assert.equal(await startAsUser(join(folder, "uninstall.exe"), "/S", ...flags), 0);
  // The uninstaller returns at once, and goes on as a copy of itself.
  await until("the uninstaller", async () => !(await installedVersion()));
  assert.ok(!existsSync(join(appData, SHORTCUT)));
  assert.equal(await autostart(), undefined);
  assert.equal(readFileSync(join(shared, NOTE), "utf8"), CONTENTS);
}

await step("the installer has at most 20 MB", () => assert.ok(statSync(installer).size <= 20e6));

// A real Windows has the runtime already.
if (!onWindows) {
  await step("nothing is installed if WebView2 cannot be fetched", async () => {
    assert.equal(await startAsUser(installer, "/S"), 3);
    assert.ok(!existsSync(join(localAppData, "Programs", "Hubport")));
    makensis(`-DOUT=${join(scratch, "webview2.exe")}`, resolve("installer/test/webview2.nsi"));
    bootstrapper = readFileSync(join(scratch, "webview2.exe"));
  });
}

await step("a silent installation adds the Start menu entry and autostart, and starts the app", async () => {
  // /D takes the rest of the line, and no quotes.
  assert.equal(await startAsUser(oldInstaller, "/S", ...`/D=${windowsPath(folder)}`.split(" ")), 0);
  bootstrapper = undefined;
  assert.ok(existsSync(join(appData, SHORTCUT)));
  assert.equal(await autostart(), autostartCommand());
  await until("the app", async () => (await hubport.status()).running);
});

await step("a share under a path with spaces and umlauts is read, searched, written and undone", async () => {
  fillFolder(shared);
  await addShare();
  await hubport.doMainJob(shared);
});

await step("the key goes through the Credential Manager to the bundled wrapper", async () => {
  await hubport.run(["login", "--url", url], KEY);
  assert.ok((await credentials()).includes("sign-in.hubport"));
  await until("the wrapper", () => existsSync(calls) && readFileSync(calls, "latin1").includes(`${KEY} mcp `));
  await hubport.run(["http", "listen", "127.0.0.1:0"]);
  await hubport.run(["http", "enable", SHARE]);
});

await step("an upgrade over the running app and an open session keeps shares, key and undo copies", async () => {
  const client = await hubport.connect();
  const change = await overwriteNote(client, shared);
  let closed = false;
  client.onclose = () => (closed = true);
  assert.equal(await startAsUser(installer, "/S", "/NOSTART"), 0);
  await until("the old session to end", () => closed);
  assert.equal((await hubport.status()).running, false);
  const log = readdirSync(join(data, "data/logs")).map((name) => readFileSync(join(data, "data/logs", name), "utf8")).join("");
  assert.match(log, /engine stopped/);
  assert.doesNotMatch(log, / ERROR /);
  assert.equal(await installedVersion(), version);
  assert.equal(await autostart(), autostartCommand());
  assert.ok((await credentials()).includes("sign-in.hubport"));
  await hubport.undo(change, shared);
});

await step("installing again leaves autostart off, and an older version is refused", async () => {
  await start("reg", "delete", `HKCU\\${RUN}`, "/v", "Hubport", "/f");
  assert.equal(await startAsUser(installer, "/S"), 0);
  assert.equal(await autostart(), undefined);
  assert.equal(await startAsUser(oldInstaller, "/S"), 5);
  await hubport.doMainJob(shared);
});

await step("uninstalling the running app keeps settings, key and files that are not its own", async () => {
  writeFileSync(join(folder, "mine.txt"), "");
  await uninstall();
  assert.deepEqual(readdirSync(folder), ["mine.txt"]);
  assert.ok(existsSync(join(data, "config/settings.json")));
  assert.ok((await credentials()).includes("sign-in.hubport"));
});

await step("/PURGE removes settings and keys, and does not walk through a junction", async () => {
  folder = join(localAppData, "Programs", "Hubport");
  assert.equal(await startAsUser(installer, "/S"), 0);
  assert.equal(await autostart(), autostartCommand());
  await hubport.doMainJob(shared);
  mkdirSync(join(data, "cache/deep"), { recursive: true });
  // Wine shows a Unix link as a reparse point, as Windows does a junction.
  symlinkSync(shared, join(data, "cache/deep/link"), "junction");
  await uninstall("/PURGE");
  assert.ok(!existsSync(folder));
  assert.deepEqual(await credentials(), []);
  assert.deepEqual(readdirSync(shared).sort(), [NOTE, "Vertrag.pdf"]);
  // Wine cannot remove such a link.
  assert.deepEqual(existsSync(data) ? readdirSync(data) : [], onWindows ? [] : ["cache"]);
});

await step("the MSI installs for all users, upgrades, does the main job and is removed", async () => {
  folder = join(programFiles, "Hubport");
  assert.equal(await msiexec("/i", oldMsi), 0);
  assert.ok(existsSync(join(folder, "ai-hub-cli.cmd")));
  assert.equal(await autostart("HKLM"), undefined);
  assert.equal(await msiexec("/i", msi, "ADDLOCAL=ALL"), 0);
  assert.equal(await autostart("HKLM"), autostartCommand());
  // Wine has one Start menu for packages of both kinds.
  assert.ok(existsSync(join(onWindows ? programData : appData, SHORTCUT)));
  assert.notEqual(await msiexec("/i", oldMsi), 0);

  await addShare();
  await hubport.whileRunning(launch(join(folder, "hubport-tray.exe"), ["--autostart"]), () => hubport.doMainJob(shared));
  assert.equal(await msiexec("/x", msi), 0);
  assert.ok(!existsSync(join(folder, "hubport.exe")) && !existsSync(join(folder, "ai-hub-cli.cmd")));
  assert.equal(await autostart("HKLM"), undefined);
});
