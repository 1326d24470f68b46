import { app } from "./app.svelte";
import deShared from "./locales/de/shared.json";
import deWindow from "./locales/de/window.json";
import enShared from "./locales/en/shared.json";
import enWindow from "./locales/en/window.json";

const en = { ...enShared, ...enWindow };
export type Key = keyof typeof en;
const strings: Record<"de" | "en", Record<Key, string>> = { en, de: { ...deShared, ...deWindow } };

function isKey(key: string): key is Key {
  return Object.hasOwn(en, key);
}

/** Text and placeholder names in turn, so every odd part is a name. */
export function parts(template: string): string[] {
  return template.split(/[{}]/);
}

export function t(key: Key, values: Record<string, unknown> = {}): string {
  return parts(strings[app.view.language][key])
    .map((part, index) => (index % 2 ? String(values[part] ?? `{${part}}`) : part))
    .join("");
}

/** For names that come from Rust or a client, of which only some have a string. */
export function tOr(key: string, fallback: string): string {
  return isKey(key) ? t(key) : fallback;
}

type Counted<K = Key> = K extends `${infer Stem}.one` ? Stem : never;

export function counted(key: Counted, count: number): string {
  return t(`${key}.${count === 1 ? "one" : "other"}`, { count: count.toLocaleString(locale()) });
}

/** Keeps the system's region, as in de-CH or en-GB, where it fits the language. */
export function locale(): string {
  const { language } = app.view;
  return navigator.languages.find((tag) => new RegExp(`^${language}-[A-Z]{2}$`).test(tag)) ?? language;
}
