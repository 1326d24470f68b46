// Dates in local time.

const GERMAN = /^(\d{1,2})\.(\d{1,2})\.(\d{4})(?:,? +(\d{1,2}):(\d\d)(?::(\d\d))?)?$/;
const ISO = /^(\d{4})-(\d\d)-(\d\d)(?:[T ]\d\d:\d\d.*)?$/;

/** JavaScript would read "01.02.2026" as January, "2026-02-30" as March, and a bare day as UTC. */
function fromText(text: string): Date {
  const [german, iso] = [GERMAN.exec(text), ISO.exec(text)];
  const numbers = german ? [german[3], german[2], german[1], ...german.slice(4)] : (iso?.slice(1) ?? []);
  const [year, month, day, hour = 0, minute = 0, second = 0] = numbers.map((number) => Number(number ?? 0));
  const local = new Date(year, month - 1, day, hour, minute, second);
  if (local.getMonth() !== month - 1 || local.getDate() !== day || minute > 59 || second > 59) return new Date(NaN);
  return iso && text.includes(":") ? new Date(text.replace(" ", "T")) : local;
}

function toDate(given: DateLike): Date {
  const date = typeof given === "string" ? fromText(given.trim()) : new Date(given ?? NaN);
  if (Number.isNaN(date.getTime())) throw new RangeError(`${given} is not a date. Write 2026-12-31 or 31.12.2026.`);
  return date;
}

function addDays(given: DateLike, days: number) {
  if (!Number.isInteger(days)) throw new RangeError(`addDays needs a whole number of days, but got ${days}.`);
  const date = toDate(given);
  date.setDate(date.getDate() + days);
  return date;
}

function formatDate(given: DateLike, pattern = "yyyy-MM-dd") {
  const date = toDate(given);
  const [year, day] = [date.getFullYear(), date.getDate()];
  const [month, hour] = [date.getMonth() + 1, date.getHours()];
  const fields: Record<string, number | undefined> = {
    ...{ yyyy: year, YYYY: year, yy: year % 100, YY: year % 100, MM: month, M: month },
    ...{ dd: day, DD: day, d: day, D: day, HH: hour, H: hour },
    ...{ mm: date.getMinutes(), ss: date.getSeconds(), SSS: date.getMilliseconds() },
  };
  return pattern.replace(/'([^']*)'|([a-zA-SU-Z])\2*/g, (mark, quoted?: string) => {
    const field = quoted ?? fields[mark]?.toString().padStart(mark.length, "0");
    if (field === undefined) throw new RangeError(`formatDate does not know "${mark}". Put words in single quotes.`);
    return field;
  });
}

export default { now: () => new Date(), addDays, formatDate };
