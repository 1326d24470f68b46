// Makes the installer and the MSI, on Windows or on Debian.
import { options } from "./common.js";
import { buildPrograms, makeInstaller, makeMsi, stage } from "./windows/package.js";

const { programs = buildPrograms(), vendor, out } = options();
const files = stage(programs, vendor);
makeInstaller(files, out);
makeMsi(files, out);
