const STYLES = {
  hour: { day: "numeric", month: "short", hour: "2-digit", timeZoneName: "shortOffset" },
  day: { day: "numeric", month: "short" },
  month: { month: "short", year: "numeric" },
  date: { day: "numeric", month: "short", year: "numeric" },
} as const satisfies Record<string, Intl.DateTimeFormatOptions>;

/** Writes an instant on the customer's clock, whatever the browser's is. */
export function localFormat(timeZone: string, style: keyof typeof STYLES): (instant: string | number) => string {
  const format = new Intl.DateTimeFormat("en-GB", { ...STYLES[style], timeZone });
  return (instant) => format.format(new Date(instant));
}

/** By its first and last day. */
export function localPeriod(timeZone: string, start: string, end: string): string {
  const [startMs, endMs] = [Date.parse(start), Date.parse(end)];
  const format = new Intl.DateTimeFormat("en-GB", { ...STYLES.date, timeZone });
  return format.formatRange(startMs, Math.max(startMs, endMs - 1));
}

/** The first date of the month that is so many after the one that the customer's clock shows at this time. */
export function monthStart(timeZone: string, timeMs: number, later: number): string {
  const part = (name: "year" | "month"): number =>
    Number(new Intl.DateTimeFormat("en-GB", { [name]: "numeric", timeZone }).format(timeMs));
  return new Date(Date.UTC(part("year"), part("month") - 1 + later)).toISOString().slice(0, 10);
}
