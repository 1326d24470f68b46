// Sets up and runs all tests. Arguments go to `cargo test`, as in `npm test -- desktop`.
import { prepare } from "./prepare.js";
import { built, run } from "./run.js";

prepare({ forTests: true });
run(process.execPath, ["--test", "ui/test/strings.test.js"]);
// The end-to-end tests start the real programs.
run("cargo", ["build", "--locked", "--workspace"]);
run("cargo", ["test", "--locked", "--workspace", "--no-fail-fast", ...process.argv.slice(2)], {
  HUBPORT_PROGRAM: built("debug", "hubport"),
});
