// `Intl.DateTimeFormat`.

import type { Locale, Options } from "./intl";

type Fields = Intl.DateTimeFormatOptions;
/** What is shown if the options do not say. */
type Needed = "date" | "time" | "both" | "any";

const MONTHS = {
  de: "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split(" "),
  en: "January February March April May June July August September October November December".split(" "),
};
const GERMAN_SHORT_MONTHS = "Jan. Feb. März Apr. Mai Juni Juli Aug. Sept. Okt. Nov. Dez.".split(" ");
const AUSTRIAN: Record<string, string | undefined> = { Januar: "Jänner", "Jan.": "Jän.", Jan: "Jän", "Sept.": "Sep." };
const WEEKDAYS = {
  de: "Sonntag Montag Dienstag Mittwoch Donnerstag Freitag Samstag".split(" "),
  en: "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" "),
};

const [DIGITS, WORDS] = [["numeric", "2-digit"], ["long", "short"]];
const KNOWN = {
  ...{ weekday: WORDS, year: DIGITS, month: [...DIGITS, ...WORDS], day: DIGITS, hour: DIGITS, minute: DIGITS, second: DIGITS },
  ...{ dateStyle: ["full", "long", "medium", "short"], timeStyle: ["medium", "short"] },
  ...{ hour12: [true, false], hourCycle: ["h12", "h23"] },
  timeZone: (name: string) => native.zoneOffset(String(name), 0) !== undefined,
};

const DATE: Fields = { year: "numeric", month: "numeric", day: "numeric" };
const TIME: Fields = { hour: "numeric", minute: "numeric", second: "numeric" };

function dateOfStyle(style: Fields["dateStyle"], locale: Locale): Fields {
  const padded: Fields = { year: "numeric", month: "2-digit", day: "2-digit" };
  if (!style) return {};
  if (style === "full" || style === "long") return { ...DATE, month: "long", weekday: style === "full" ? "long" : undefined };
  if (style === "medium") return locale.startsWith("de") ? padded : { ...DATE, month: "short" };
  return locale === "en-GB" ? padded : { ...(locale === "en-US" ? DATE : padded), year: "2-digit" };
}

function fieldsOf(options: Fields, locale: Locale, needed: Needed): Fields {
  const hasDate = options.weekday ?? options.year ?? options.month ?? options.day;
  const hasTime = options.hour ?? options.minute ?? options.second;
  const { dateStyle, timeStyle } = options;
  if (dateStyle || timeStyle) {
    if (hasDate || hasTime) throw new TypeError("dateStyle and timeStyle cannot be mixed with single fields.");
    const hour = locale === "en-US" ? "numeric" : "2-digit";
    const time: Fields = timeStyle ? { ...TIME, hour, second: timeStyle === "medium" ? "numeric" : undefined } : {};
    return { ...dateOfStyle(dateStyle, locale), ...time };
  }
  if (needed === "date") return hasDate ? options : { ...options, ...DATE };
  if (needed === "time") return hasTime ? options : { ...options, ...TIME };
  return hasDate || hasTime ? options : { ...DATE, ...(needed === "both" && TIME) };
}

const joined = (between: string, ...pieces: (string | false | undefined)[]) => pieces.filter(Boolean).join(between);
const isWord = (width?: string) => width === "long" || width === "short";

/** A pattern names fields in braces. Those with a 0 in front have two digits. */
function datePattern(fields: Fields, locale: Locale) {
  const isGerman = locale.startsWith("de");
  const isPadded = locale === "en-GB" && fields.month === "numeric" && (fields.day ? fields.day === "numeric" : fields.year);
  const [weekday, year, month, day] = (["weekday", "year", "month", "day"] as const).map(
    (name) => fields[name] && `{${fields[name] === "2-digit" || (isPadded && name !== "year") ? "0" : ""}${name}}`,
  );
  if (!isWord(fields.month)) {
    const german = day && month ? `${day}.${month}.${year ?? ""}` : joined("/", day && day + (weekday ? "." : ""), month, year);
    const english = locale === "en-US" ? joined("/", month, day, year) : joined("/", day, month, year);
    return joined(", ", weekday, isGerman ? german : english);
  }
  if (locale === "en-US") return joined(", ", weekday, joined(day ? ", " : " ", joined(" ", month, day), year));
  return joined(isGerman || year ? ", " : " ", weekday, joined(" ", day && day + (isGerman ? "." : ""), month, year));
}

function timePattern({ hour, minute, second }: Fields, locale: Locale, hasHalves: boolean) {
  const isPadded = hour === "2-digit" || (!hasHalves && (locale === "en-US" || minute !== "2-digit" || second));
  const zero = hour || (minute && second) ? "0" : "";
  const clock = joined(":", hour && (isPadded ? "{0hour}" : "{hour}"), minute && `{${zero}minute}`, second && `{${zero}second}`);
  return joined(" ", clock, hour && (hasHalves ? "{dayPeriod}" : !minute && locale.startsWith("de") && "Uhr"));
}

/** The fields of a date whose UTC time is the time to show. */
function valuesOf(clock: Date, fields: Fields, locale: Locale, hasHalves: boolean): Record<string, string | number> {
  const [isGerman, month, hour] = [locale.startsWith("de"), clock.getUTCMonth(), clock.getUTCHours()];
  const language = isGerman ? "de" : "en";
  const [long, weekday] = [MONTHS[language][month], WEEKDAYS[language][clock.getUTCDay()]];
  // German abbreviates with a dot, except where the word stands alone.
  const dot = fields.day || fields.year || fields.hour;
  const short = isGerman && dot ? GERMAN_SHORT_MONTHS[month] : long.slice(0, locale === "en-GB" && month === 8 ? 4 : 3);
  const name = fields.month === "long" ? long : short;
  const half = hour < 12 ? "AM" : "PM";
  return {
    weekday: fields.weekday === "long" ? weekday : isGerman ? weekday.slice(0, 2) + (dot ? "." : "") : weekday.slice(0, 3),
    year: clock.getUTCFullYear(),
    month: isWord(fields.month) ? ((locale === "de-AT" && AUSTRIAN[name]) || name) : month + 1,
    day: clock.getUTCDate(),
    hour: hasHalves ? hour % 12 || 12 : hour,
    minute: clock.getUTCMinutes(),
    second: clock.getUTCSeconds(),
    dayPeriod: locale === "en-GB" ? half.toLowerCase() : half,
  };
}

export default function dateFormat(locale: Locale, given: Options | undefined, needed: Needed) {
  const options = core.part("intl").checked<Fields>(given, KNOWN);
  const fields = fieldsOf(options, locale, needed);
  const hasHalves = options.hour12 ?? (options.hourCycle ? options.hourCycle === "h12" : locale === "en-US");
  const [isGerman, hasDay] = [locale.startsWith("de"), fields.year ?? fields.month ?? fields.day];
  const between = fields.month === "long" ? (isGerman ? " um " : " at ") : isGerman || hasDay ? ", " : " ";
  const pattern = joined(between, datePattern(fields, locale), timePattern(fields, locale, hasHalves));

  function formatToParts(when: Date | number = Date.now()) {
    const time = new Date(Number(when)).getTime();
    if (Number.isNaN(time)) throw new RangeError(`${when} is not a Date or a number of milliseconds.`);
    const { timeZone } = options;
    const seconds = timeZone ? Number(native.zoneOffset(timeZone, time)) : -60 * new Date(time).getTimezoneOffset();
    const values = valuesOf(new Date(time + 1000 * seconds), fields, locale, hasHalves);
    return Array.from(pattern.matchAll(/\{(0?)(\w+)\}|[^{]+/g), ([literal, zero, type]) => {
      if (!type) return { type: "literal", value: literal };
      return { type, value: zero ? `0${values[type]}`.slice(-2) : String(values[type]) };
    });
  }

  return {
    formatToParts,
    format: (when?: Date | number) => joined("", ...formatToParts(when).map(({ value }) => value)),
    resolvedOptions: () => ({ ...fields, ...options, locale }),
  };
}
