// Usage: node installer/test/linux.js FILE.deb
// Installs the package on this machine, through sudo, does the main job with it, and removes it again.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { output, run } from "../../scripts/run.js";
import { cleanEnvironment, fillFolder, Installed, SHARE, startDisplay, step } from "./job.js";

const deb = resolve(process.argv[2]);
assert.notEqual(output("dpkg-query", "-W", "-f=${db:Status-Status}", "hubport"), "installed", "The test would remove your Hubport.");
const [program, ...aptGet] = [...(process.getuid() === 0 ? [] : ["sudo"]), "apt-get", "--yes", "--quiet", "--no-install-recommends"];

const home = mkdtempSync(join(tmpdir(), "hubport-"));
const env = { ...cleanEnvironment(), HOME: home, DISPLAY: await startDisplay(), DBUS_SESSION_BUS_ADDRESS: `unix:path=${home}/no-bus` };
const launch = (name, args) => ({ command: `/usr/bin/${name}`, args, env, cwd: home });
const hubport = new Installed((args) => launch("hubport", args));
const shared = join(home, "Angebote für Müller");

run(program, [...aptGet, "install", deb]);
try {
  await step("the installed app serves a share that is read, searched, written and undone", async () => {
    fillFolder(shared);
    await hubport.run(["share", "add", SHARE, "filesystem", "--path", shared, "--permission", "full"]);
    await hubport.whileRunning(launch("hubport-tray", ["--autostart"]), () => hubport.doMainJob(shared));
  });
} finally {
  run(program, [...aptGet, "purge", "hubport"]);
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
await step("removing it leaves no program", () => assert.ok(!existsSync("/usr/lib/hubport")));
