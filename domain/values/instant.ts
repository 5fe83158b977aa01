import { divideFloor, ONE, parseDecimal } from "./decimal.js";

/** Instants are microseconds since 1970 in a plain number, which is exact until the year 2255. Names end in `Us`. */
export const SECOND_US = 1_000_000;
export const HOUR_US = 3600 * SECOND_US;
export const DAY_US = 24 * HOUR_US;
/** No time that Meterline accepts is later. */
export const LATEST_US = Date.UTC(2200, 0, 1) * 1000;

const RFC_3339 =
  /^(\d{4})-(\d\d)-(\d\d)(?:[Tt ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)? ?(?:[Zz]|UTC|([+-])(\d\d)(?::?(\d\d))?)?)?$/;
/** What most clocks write. Its fields have fixed places, so it is read with no string made for each. */
const USUAL = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/;
/** Each is a day of 1973 in its own unit, and past the year 5000 in the unit before. */
const FIRST_EPOCH = { ms: 10n ** 11n * ONE, us: 10n ** 14n * ONE, ns: 10n ** 17n * ONE } as const;
const PLAIN_NUMERAL = /^[1-9][\d.]*$/;

/**
 * Reads RFC 3339 (no zone means UTC), or an epoch time in seconds, milliseconds, microseconds or nanoseconds. Digits
 * past the microsecond are dropped.
 */
export function parseInstant(value: unknown): number | undefined {
  if (typeof value === "string" && USUAL.test(value)) return fromUsual(value);
  const match = typeof value === "string" ? RFC_3339.exec(value.trim()) : null;
  if (match) return fromFields(match);
  const epoch = parseDecimal(value);
  if (epoch === undefined) return undefined;
  // The stored ids of files' rows depend on what a padded numeral gives, so only a plain one can be finer.
  if (epoch >= FIRST_EPOCH.us && PLAIN_NUMERAL.test(String(value))) {
    return Number(epoch / (epoch >= FIRST_EPOCH.ns ? 1000n * ONE : ONE));
  }
  return Number(divideFloor(epoch * (epoch >= FIRST_EPOCH.ms ? 1000n : 1_000_000n), ONE));
}

function fromUsual(text: string): number | undefined {
  const dayUs = startOfDay(digitsOf(text, 4), digitsOf(text, 2, 5), digitsOf(text, 2, 8));
  const micros = digitsOf(text, 6, 20, text.length - 1);
  return atClock(dayUs, digitsOf(text, 2, 11), digitsOf(text, 2, 14), digitsOf(text, 2, 17), micros);
}

function fromFields(match: RegExpExecArray): number | undefined {
  const field = (index: number): number => digitsOf(match[index]);
  if (field(9) > 23 || field(10) > 59) return undefined;
  const zoneUs = (field(9) * 60 + field(10)) * (match[8] === "-" ? -60 : 60) * SECOND_US;
  const us = atClock(startOfDay(field(1), field(2), field(3)), field(4), field(5), field(6), digitsOf(match[7], 6));
  return us === undefined ? undefined : us - zoneUs;
}

function startOfDay(year: number, month: number, day: number): number | undefined {
  if (year < 100 || month < 1 || month > 12 || day < 1) return undefined;
  const dayMs = Date.UTC(year, month - 1, day);
  return day > 28 && dayMs >= Date.UTC(year, month, 1) ? undefined : dayMs * 1000;
}

function atClock(
  dayUs: number | undefined,
  hour: number,
  minute: number,
  second: number,
  micros: number,
): number | undefined {
  if (dayUs === undefined || hour > 23 || minute > 59 || second > 60) return undefined;
  // A leap second stays in its own minute, and so in its own period.
  return dayUs + ((hour * 60 + minute) * 60 + Math.min(second, 59)) * SECOND_US + micros;
}

/** So many digits from `start`, with zeros for those at or past `end`. `Number` takes several times as long. */
function digitsOf(text = "", count = text.length, start = 0, end = text.length): number {
  let value = 0;
  for (let index = start; index < start + count; index++)
    value = value * 10 + (index < end ? text.charCodeAt(index) - 48 : 0);
  return value;
}

const TWO_DIGITS = Array.from({ length: 60 }, (_, value) => String(value).padStart(2, "0"));
/** `toISOString` costs a microsecond, and events share few days. Each day has one slot, which it shares with others. */
const RECENT_DAYS = Array.from({ length: 256 }, () => ({ day: Number.NaN, text: "" }));

function formatDay(day: number): string {
  const slot = RECENT_DAYS[day & 255] as (typeof RECENT_DAYS)[number];
  if (slot.day !== day) {
    slot.text = new Date(day * 86_400_000).toISOString().slice(0, 11);
    slot.day = day;
  }
  return slot.text;
}

/** RFC 3339 in UTC, with a fraction only where there is one. */
export function formatInstant(us: number): string {
  const day = Math.floor(us / DAY_US);
  const ofDayUs = us - day * DAY_US;
  const seconds = Math.floor(ofDayUs / SECOND_US);
  const micros = ofDayUs % SECOND_US;
  const fraction = micros === 0 ? "" : `.${String(SECOND_US + micros).slice(1, micros % 1000 === 0 ? 4 : 7)}`;
  const clock = `${TWO_DIGITS[Math.floor(seconds / 3600)]}:${TWO_DIGITS[Math.floor(seconds / 60) % 60]}`;
  return `${formatDay(day)}${clock}:${TWO_DIGITS[seconds % 60]}${fraction}Z`;
}

export function formatOptionalInstant(us: number | null): string | null {
  return us === null ? null : formatInstant(us);
}
