import { locale, t } from "./i18n";

const DAY = 86_400_000;
const formats = new Map<string, Intl.DateTimeFormat>();

/** A formatter is slow to make, and the timeline needs one for every row. */
function format(time: string, options: Intl.DateTimeFormatOptions): string {
  const key = locale() + JSON.stringify(options);
  const formatter = formats.get(key) ?? new Intl.DateTimeFormat(locale(), options);
  formats.set(key, formatter);
  return formatter.format(new Date(time));
}

export function clock(time: string): string {
  return format(time, { timeStyle: "short" });
}

export function exactly(time: string): string {
  return format(time, { dateStyle: "long", timeStyle: "medium" });
}

export function moment(time: string): string {
  const ago = daysAgo(time);
  return `${ago === 0 || ago === 1 ? day(time) : format(time, { dateStyle: "medium" })}, ${clock(time)}`;
}

/** From Sunday, which is 0. */
export function weekday(number: number): string {
  return format(new Date(2023, 0, 1 + number).toISOString(), { weekday: "long" });
}

export function midnight(time: string | number): number {
  return new Date(time).setHours(0, 0, 0, 0);
}

function daysAgo(time: string): number {
  return Math.round((midnight(Date.now()) - midnight(time)) / DAY);
}

export function day(time: string): string {
  const ago = daysAgo(time);
  if (ago === 0) return t("time.today");
  return ago === 1 ? t("time.yesterday") : format(time, { dateStyle: "full" });
}

export function lastUse(time: string | null): string {
  if (time === null) return t("share.never-used");
  const ago = daysAgo(time);
  if (ago > 1) return t("share.used-on", { date: format(time, { dateStyle: "medium" }) });
  return t(ago === 1 ? "share.used-yesterday" : "share.used-today", { time: clock(time) });
}

/** The value of a `datetime-local` field. */
export function localInput(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function size(bytes: number): string {
  const step = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  const number = (bytes / 1000 ** step).toLocaleString(locale(), { maximumFractionDigits: 1 });
  return `${number} ${["B", "kB", "MB", "GB"][step]}`;
}

/** The last part of a path within a share. */
export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}
