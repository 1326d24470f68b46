// `Intl.NumberFormat`.

import type { Locale, Options } from "./intl";

const NO_BREAK = "\u00a0";

/** In the patterns, # is the number, - its sign, and ¤ the currency. */
const CONVENTIONS: Record<Locale, { group: string; point: string; currency: string; percent: string }> = {
  "de-DE": { group: ".", point: ",", currency: `-#${NO_BREAK}¤`, percent: `-#${NO_BREAK}%` },
  "de-AT": { group: NO_BREAK, point: ",", currency: `-¤${NO_BREAK}#`, percent: `-#${NO_BREAK}%` },
  "de-CH": { group: "'", point: ".", currency: "¤-#", percent: "-#%" },
  "en-US": { group: ",", point: ".", currency: "-¤#", percent: "-#%" },
  "en-GB": { group: ",", point: ".", currency: "-¤#", percent: "-#%" },
};

/** Other currencies are shown by their code. */
const SYMBOLS: Record<string, string | undefined> = { EUR: "€", GBP: "£", JPY: "¥", USD: "$" };
/** Where ISO 4217 has other than two decimals. */
const WHOLE_CURRENCIES = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF";
const THOUSANDTH_CURRENCIES = "BHD JOD KWD LYD OMR TND";

const between = (least: number, most: number) => (count: number) => Number.isInteger(count) && count >= least && count <= most;
const KNOWN = {
  style: ["decimal", "currency", "percent"],
  currency: (code: string) => /^[a-z]{3}$/i.test(code),
  currencyDisplay: ["symbol", "code"],
  minimumIntegerDigits: between(1, 21),
  minimumFractionDigits: between(0, 100),
  maximumFractionDigits: between(0, 100),
  maximumSignificantDigits: between(1, 21),
  useGrouping: [true, false],
  signDisplay: ["auto", "always", "exceptZero", "negative", "never"],
  notation: ["standard"],
};

/** The digits before and after the point. Halves round up as the number is written, so 1.005 gives 1.01. */
function digitsOf(size: number | bigint, shift: number, decimalsAt: (magnitude: number) => number): [string, string] {
  const [mantissa, exponent = 0] = String(size).split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  const [digits, power] = [BigInt(whole + fraction), Number(exponent) - fraction.length + shift];
  const decimals = decimalsAt(String(digits).length + power);
  const step = 10n ** BigInt(Math.abs(power + decimals));
  const rounded = power + decimals >= 0 ? digits * step : (digits + step / 2n) / step;
  if (decimals <= 0) return [String(rounded * 10n ** BigInt(-decimals)), ""];
  const padded = String(rounded).padStart(decimals + 1, "0");
  return [padded.slice(0, -decimals), padded.slice(-decimals)];
}

function symbolOf(code: string, locale: Locale) {
  if (locale === "en-GB" && (code === "USD" || code === "JPY")) return code.slice(0, 2) + SYMBOLS[code];
  return locale === "de-CH" && code === "EUR" ? code : (SYMBOLS[code] ?? code);
}

export default function numberFormat(locale: Locale, given?: Options) {
  const options = core.part("intl").checked<Intl.NumberFormatOptions>(given, KNOWN);
  const { style = "decimal", signDisplay = "auto", maximumSignificantDigits: significant } = options;
  const code = options.currency?.toUpperCase() ?? "";
  if (style === "currency" && !code) throw new TypeError('The style "currency" needs a currency, such as "EUR".');

  const cents = WHOLE_CURRENCIES.includes(code) ? 0 : THOUSANDTH_CURRENCIES.includes(code) ? 3 : 2;
  const [usualLeast, usualMost] = { decimal: [0, 3], percent: [0, 0], currency: [cents, cents] }[style as "decimal"];
  const least = significant ? 0 : (options.minimumFractionDigits ?? Math.min(usualLeast, options.maximumFractionDigits ?? usualLeast));
  const most = options.maximumFractionDigits ?? Math.max(usualMost, least);
  if (least > most) throw new RangeError("minimumFractionDigits is more than maximumFractionDigits.");

  const { point, ...conventions } = CONVENTIONS[locale];
  const group = options.useGrouping === false ? "" : locale === "de-AT" && style === "currency" ? "." : conventions.group;
  const symbol = options.currencyDisplay === "code" ? code : symbolOf(code, locale);
  const pattern = style === "decimal" ? "-#" : conventions[style as "currency" | "percent"];

  function unsigned(size: number | bigint) {
    if (typeof size === "number" && !Number.isFinite(size)) return Number.isNaN(size) ? "NaN" : "∞";
    const [whole, fraction] = digitsOf(size, style === "percent" ? 2 : 0, (magnitude) => (significant ? significant - magnitude : most));
    const decimals = fraction.replace(/0+$/, "").padEnd(least, "0");
    const grouped = whole.padStart(options.minimumIntegerDigits ?? 1, "0").replace(/\B(?=(\d{3})+$)/g, group);
    return grouped + (decimals && point + decimals);
  }

  function format(value: unknown) {
    const amount = typeof value === "bigint" ? value : Number(value);
    const isNegative = amount < 0 || Object.is(amount, -0);
    const number = unsigned(isNegative ? -amount : amount);
    const [signed, isZero] = [isNegative ? "-" : "+", !/[1-9∞]/.test(number)];
    const minus = isNegative ? "-" : "";
    const signs = { auto: minus, always: signed, exceptZero: isZero ? "" : signed, negative: isZero ? "" : minus, never: "" };
    const sign = signs[signDisplay];
    // Letters are kept apart from the digits.
    const gap = locale === "de-CH" ? !sign : pattern.includes("¤#") && symbol === code;
    return pattern.replace(/[-#¤]/g, (mark) => (mark === "#" ? number : mark === "-" ? sign : symbol + (gap ? NO_BREAK : "")));
  }

  return { format, resolvedOptions: () => ({ ...options, locale, style, minimumFractionDigits: least, maximumFractionDigits: most }) };
}
