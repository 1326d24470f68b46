// Sets up, builds and runs the tray app.
import { join } from "node:path";
import { prepare } from "./prepare.js";
import { output, run } from "./run.js";

prepare({ forTests: false });
run("cargo", ["build", "--release", "--locked", "--package", "hubport-cli", "--package", "hubport-tray"]);
const { target_directory } = JSON.parse(output("cargo", "metadata", "--no-deps", "--format-version=1"));
run(join(target_directory, "release", "hubport-tray"), process.argv.slice(2));
