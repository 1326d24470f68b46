// The common part of `Intl`, for German and English. What it does not know is refused, never guessed.

export type Options = Record<string, unknown>;

const LOCALES = ["de-DE", "de-AT", "de-CH", "en-US", "en-GB"] as const;
export type Locale = (typeof LOCALES)[number];
const MEANT: Record<string, Locale | undefined> = { de: "de-DE", en: "en-US", default: "en-US" };

/** The first that is known. The default is the same on every computer. */
function localeOf(wanted: unknown): Locale {
  const tags = [wanted ?? []].flat().map((tag) => String(tag).toLowerCase());
  if (tags.length === 0) return "en-US";
  for (const tag of tags) {
    const locale = MEANT[tag] ?? LOCALES.find((known) => known.toLowerCase() === tag);
    if (locale) return locale;
  }
  throw new RangeError(`The locale "${wanted}" is not one of ${LOCALES.join(", ")}. formatDate writes any pattern.`);
}

/** The options that are set. `known` has the values of each, or a check. */
function checked<Checked>(given: Options | undefined, known: Record<string, unknown[] | ((value: never) => boolean)>) {
  const options = Object.entries(given ?? {}).filter(([name, value]) => value !== undefined && name !== "localeMatcher");
  for (const [name, value] of options) {
    const allowed = known[name];
    if (Array.isArray(allowed) ? allowed.includes(value) : allowed?.(value as never)) continue;
    const others = allowed ?? Object.keys(known);
    const hint = Array.isArray(others) ? ` There are ${others.join(", ")}.` : "";
    throw new RangeError(`The option ${name}: ${JSON.stringify(value)} is not supported.${hint}`);
  }
  return Object.fromEntries(options) as Checked;
}

// Not arrow functions, so that they work with and without `new`.
function NumberFormat(locale?: unknown, options?: Options) {
  return core.part("numberFormat")(localeOf(locale), options);
}

function DateTimeFormat(locale?: unknown, options?: Options) {
  return core.part("dateFormat")(localeOf(locale), options, "any");
}

function Collator(_locale?: unknown, options?: object) {
  return { compare: (one: unknown, other: unknown) => core.part("data").collate(String(one), String(other), options) };
}

export default {
  checked,
  Intl: { Collator, DateTimeFormat, NumberFormat },

  /** What `toLocaleString` and its kin do. */
  localised(value: unknown, method: string, locale?: unknown, options?: Options): string {
    if (Array.isArray(value)) return value.map((item) => item?.toLocaleString(locale, options) ?? "").join();
    if (!(value instanceof Date)) return NumberFormat(locale, options).format((value as number).valueOf());
    if (Number.isNaN(value.getTime())) return "Invalid Date";
    const needed = method === "toLocaleDateString" ? "date" : method === "toLocaleTimeString" ? "time" : "both";
    return core.part("dateFormat")(localeOf(locale), options, needed).format(value);
  },
};
