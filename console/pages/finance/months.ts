const LONG = new Intl.DateTimeFormat("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });
const SHORT = new Intl.DateTimeFormat("en-GB", { month: "short", year: "numeric", timeZone: "UTC" });

/** Months are written as the API does: `2026-03`. */
export function isMonth(text: string | undefined): text is string {
  return /^\d{4}-(0[1-9]|1[0-2])$/.test(text ?? "");
}

export function thisMonth(): string {
  return new Date().toISOString().slice(0, 7);
}

export function monthAfter(month: string, count: number): string {
  const date = new Date(month);
  date.setUTCMonth(date.getUTCMonth() + count);
  return date.toISOString().slice(0, 7);
}

export function monthName(month: string): string {
  return LONG.format(new Date(month));
}

export function shortMonth(month: string): string {
  return SHORT.format(new Date(month));
}
