import js from "@eslint/js";
import svelte from "eslint-plugin-svelte";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target/", "ui/dist/", "ui/src/bindings.ts", "**/.venv/"]),
  js.configs.recommended,
  typescript.configs.strict,
  svelte.configs.recommended,
  { ignores: ["ui/src/**"], languageOptions: { globals: globals.node } },
  { files: ["ui/src/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["**/*.svelte", "**/*.svelte.ts"],
    languageOptions: { parserOptions: { parser: typescript.parser } },
  },
  { rules: { eqeqeq: "error" } },
);
