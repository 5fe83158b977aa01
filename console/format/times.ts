const DATE = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

export const DAY_MS = 86_400_000;

export function date(instant: string): string {
  return DATE.format(new Date(instant));
}

export function dayOfYear(instant: string): string {
  return DAY.format(new Date(instant));
}

export function time(instant: string): string {
  return `${date(instant)}, ${instant.slice(11, 19)}`;
}

/** A span of whole UTC days is named by its first and last day. Any other is named by its two instants. */
export function period(start: string, end: string): string {
  const [startMs, endMs] = [Date.parse(start), Date.parse(end)];
  if (startMs % DAY_MS !== 0 || endMs % DAY_MS !== 0) return `${time(start)} – ${time(end)} UTC`;
  return DATE.formatRange(startMs, endMs - 1);
}

/** The first and last day that a form names, as the API's `[from, to)`. */
export function spanOfDays(first: string | undefined, last: string | undefined): { from?: string; to?: string } {
  const instant = (day: string | undefined, laterMs: number): string | undefined =>
    day ? (new Date(Date.parse(day) + laterMs).toJSON() ?? day) : undefined;
  return { from: instant(first, 0), to: instant(last, DAY_MS) };
}

/** A day where the instant is midnight in UTC. */
export function moment(instant: string): string {
  return Date.parse(instant) % DAY_MS === 0 ? date(instant) : time(instant);
}

/** An invoice that is not a cycle's may be for one instant. */
export function invoicePeriod({
  periodStart,
  periodEnd,
}: Readonly<Record<"periodStart" | "periodEnd", string>>): string {
  return Date.parse(periodEnd) - Date.parse(periodStart) <= 1 ? date(periodStart) : period(periodStart, periodEnd);
}
