// Installs all that the build, the linters and the tests need.
import { prepare } from "./prepare.js";

prepare({ forTests: true });
