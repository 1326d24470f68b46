// The type checker proves that each key in use exists; these tests cover what it cannot see.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const strings = (language, part) => JSON.parse(read(`ui/src/locales/${language}/${part}.json`));
const placeholders = (text) => (text.match(/\{[^}]*\}/g) ?? []).sort();

function sources(folder, extension) {
  const files = readdirSync(new URL(`../../${folder}`, import.meta.url), { recursive: true });
  return files.filter((file) => extension.test(file)).map((file) => read(`${folder}/${file}`)).join("\n");
}

for (const part of ["shared", "window"]) {
  test(`German and English ${part} strings have the same keys and placeholders`, () => {
    const [german, english] = [strings("de", part), strings("en", part)];
    assert.deepEqual(Object.keys(german), Object.keys(english));
    for (const [key, text] of Object.entries(english)) {
      assert.ok(text && german[key], `${key} is empty`);
      assert.deepEqual(placeholders(german[key]), placeholders(text), key);
    }
  });
}

test("each key that the tray names has a string", () => {
  const rust = sources("src-tauri/src", /\.rs$/) + sources("src-tauri/crates/engine/src/menu", /\.rs$/);
  const keys = rust.match(/(?<=")(status|cause|kind|menu|notify|dialog|csv)\.[a-z-]+(?=")/g);
  assert.ok(keys.length > 30);
  assert.deepEqual(keys.filter((key) => !(key in strings("en", "shared"))), []);
});

test("each icon that the window names is drawn", () => {
  const names = sources("ui/src", /\.svelte$/).match(/(?<=(<Icon name=|icon=|icon: )")[a-z]+/g);
  assert.ok(names.length > 30);
  assert.deepEqual(names.filter((name) => !read("icons/window.svg").includes(`id="icon-${name}"`)), []);
});
