import { Decimal } from "decimal.js";

/** Enough digits that only a division ever rounds, and then far beyond the 18th place. */
const Wide = Decimal.clone({ precision: 150, toExpNeg: -200, toExpPos: 200 });

export type Exact = Decimal;
export type Numeric = string | number;

export const exact = (value: Decimal.Value): Exact => new Wide(value);
export const ZERO = exact(0);
export const sum = (values: readonly Exact[]): Exact => values.reduce((total, value) => total.plus(value), ZERO);
export const least = (a: Exact, b: Exact): Exact => (a.lt(b) ? a : b);
export const greatest = (a: Exact, b: Exact): Exact => (a.gt(b) ? a : b);
export const to18 = (value: Exact): Exact => value.toDecimalPlaces(18, Decimal.ROUND_HALF_EVEN);

const MINOR_DIGITS: Record<string, number> = { JPY: 0, KRW: 0, ISK: 0, BHD: 3, KWD: 3, JOD: 3 };
export const minorDigits = (currency: string): number => MINOR_DIGITS[currency] ?? 2;
export const toMinor = (value: Exact, currency: string): Exact =>
  value.toDecimalPlaces(minorDigits(currency), Decimal.ROUND_HALF_UP);

/** A JSON number or a numeric string, or undefined for anything else. */
export function numberOf(value: unknown): Exact | undefined {
  if (typeof value !== "number" && typeof value !== "string") return undefined;
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?$/i.test(String(value))) return undefined;
  const number = to18(exact(String(value)));
  return number.abs().lt("1e20") ? number : undefined;
}
