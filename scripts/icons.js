// Renders the SVG sources in icons/ to the bitmaps that the app is built with.
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, parse } from "node:path";
import tauri from "@tauri-apps/cli";

const target = "icons/rendered";
const scratch = mkdtempSync(join(tmpdir(), "hubport-icons-"));
mkdirSync(target, { recursive: true });

await tauri.run(["icon", "icons/app.svg", "--output", scratch]);
copyFileSync(join(scratch, "128x128.png"), join(target, "app.png"));
copyFileSync(join(scratch, "icon.ico"), join(target, "app.ico"));
copyFileSync(join(scratch, "icon.icns"), join(target, "app.icns"));

for (const source of readdirSync("icons/tray")) {
  await tauri.run(["icon", join("icons/tray", source), "--png", "64", "--output", scratch]);
  copyFileSync(join(scratch, "64x64.png"), join(target, `tray-${parse(source).name}.png`));
}
rmSync(scratch, { recursive: true });
