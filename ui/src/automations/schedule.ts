// Turns a trigger into the fields of the editor and back, and into words.
import type { Trigger } from "../bindings";
import { clock, weekday } from "../format";
import { counted, t } from "../i18n";

export const WHENS = ["daily", "every", "files", "event", "cron"] as const;
export const UNITS = { seconds: 1, minutes: 60, hours: 3600 } as const;
/** As cron writes them. */
export const DAYS = ["*", "1-5", "1", "2", "3", "4", "5", "6", "0"];

/** The fields of every kind of trigger, so that switching between kinds loses nothing. */
export interface When {
  kind: (typeof WHENS)[number];
  time: string;
  days: string;
  count: string;
  unit: keyof typeof UNITS;
  expression: string;
  folderShare: string;
  pattern: string;
  existing: boolean;
  eventShare: string;
  eventType: string;
}

export function whenOf(trigger: Trigger): When {
  const blank: When = {
    kind: "daily",
    time: "08:00",
    days: "*",
    count: "15",
    unit: "minutes",
    expression: "",
    folderShare: "",
    pattern: "",
    existing: false,
    eventShare: "",
    eventType: "",
  };
  switch (trigger.kind) {
    case "every": {
      const unit = (["hours", "minutes"] as const).find((unit) => trigger.seconds % UNITS[unit] === 0) ?? "seconds";
      return { ...blank, kind: "every", unit, count: String(trigger.seconds / UNITS[unit]) };
    }
    case "cron": {
      const { expression } = trigger;
      const [, minute = "", hour = "", days = ""] = /^(\d\d?) (\d\d?) \* \* (\S+)$/.exec(expression) ?? [];
      if (!DAYS.includes(days)) return { ...blank, kind: "cron", expression };
      return { ...blank, expression, days, time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` };
    }
    case "files":
      return { ...blank, kind: "files", folderShare: trigger.share, pattern: trigger.pattern ?? "", existing: trigger.existing };
    case "event":
      return { ...blank, kind: "event", eventShare: trigger.share, eventType: trigger.type };
  }
}

/** `undefined` where a time or a number cannot be read. */
export function triggerOf(when: When): Trigger | undefined {
  switch (when.kind) {
    case "daily": {
      const [, hour, minute] = /^([01]?\d|2[0-3])(?:[:.]([0-5]\d))?$/.exec(when.time.trim()) ?? [];
      return hour === undefined ? undefined : { kind: "cron", expression: `${Number(minute ?? 0)} ${Number(hour)} * * ${when.days}` };
    }
    case "every":
      return /^\d{1,6}$/.test(when.count.trim()) ? { kind: "every", seconds: Number(when.count) * UNITS[when.unit] } : undefined;
    case "cron":
      return { kind: "cron", expression: when.expression.trim() };
    case "files":
      return { kind: "files", share: when.folderShare, pattern: when.pattern.trim() || null, existing: when.existing };
    case "event":
      return { kind: "event", share: when.eventShare, type: when.eventType.trim() };
  }
}

export function daysInWords(days: string): string {
  if (days === "*") return t("days.all");
  return days === "1-5" ? t("days.working") : t("days.single", { day: weekday(Number(days)) });
}

export function inWords(trigger: Trigger): string {
  const when = whenOf(trigger);
  switch (when.kind) {
    case "daily":
      return t("trigger.daily", { days: daysInWords(when.days), time: clock(`2001-01-01T${when.time}`) });
    case "every":
      return counted(`trigger.${when.unit}`, Number(when.count));
    case "cron":
      return t("trigger.cron", { expression: when.expression });
    case "files":
      return t("trigger.files", { share: when.folderShare }) + (when.pattern && ` (${when.pattern})`);
    case "event":
      return t("trigger.event", { type: when.eventType });
  }
}
