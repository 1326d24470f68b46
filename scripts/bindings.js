// Writes ui/src/bindings.ts from the Rust types.
import { run } from "./run.js";

run("cargo", ["test", "--workspace", "--bin", "hubport-tray", "bindings"], { HUBPORT_WRITE_BINDINGS: "1" });
