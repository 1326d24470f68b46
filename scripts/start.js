// Sets up, builds and runs the tray app.
import { prepare } from "./prepare.js";
import { built, run } from "./run.js";

prepare({ forTests: false });
run("cargo", ["build", "--release", "--locked", "--package", "hubport-cli", "--package", "hubport-tray"]);
run(built("release", "hubport-tray"), process.argv.slice(2));
