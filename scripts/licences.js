// Fails if a dependency, for any system, offers no licence under which Hubport may be shipped.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import "./run.js";

const ALLOWED = new Set([
  ...["0BSD", "Apache-2.0", "Apache-2.0 WITH LLVM-exception", "BlueOak-1.0.0", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0"],
  ...["CC0-1.0", "CDLA-Permissive-2.0", "ISC", "MIT", "MIT-0", "Unicode-3.0", "Unlicense", "Zlib"],
  // These bind only changes to their own files, and Hubport makes none.
  ...["MPL-2.0", "OFL-1.1"],
]);

/** Evaluates an SPDX expression from its innermost brackets outwards. Older crates write `/` for OR. */
function isAllowed(expression) {
  const flatter = expression.replace(/\(([^()]*)\)/, (_, inner) => (isAllowed(inner) ? "MIT" : "refused"));
  if (flatter !== expression) return isAllowed(flatter);
  return expression.split(/ OR |\//).some((choice) => choice.split(" AND ").every((licence) => ALLOWED.has(licence.trim())));
}

const metadata = execFileSync("cargo", ["metadata", "--locked", "--format-version=1"], { maxBuffer: Infinity });
const crates = JSON.parse(metadata).packages.filter(({ source }) => source);
const locked = Object.entries(JSON.parse(readFileSync("package-lock.json")).packages);
const packages = locked.filter(([name]) => name).map(([name, entry]) => ({ ...entry, name }));

const refused = [...crates, ...packages].filter(({ license }) => !isAllowed(license ?? ""));
for (const { name, version, license } of refused) console.error(`${name} ${version}: ${license ?? "names no licence"}`);
console.log(`${crates.length} crates and ${packages.length} npm packages; ${refused.length} without an allowed licence.`);
process.exit(refused.length > 0 ? 1 : 0);
