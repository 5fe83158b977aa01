import { formatMoney } from "../../domain/values/currency.js";
import { decimal, formatDecimal, PLACES, roundToStep } from "../../domain/values/decimal.js";

/** A count or a decimal string, with every digit that it has. It never passes through a float. */
export function figure(value: string | number): string {
  const [whole = "", fraction] = String(value).split(".");
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, ",").replace("-", "−");
  return fraction === undefined ? grouped : `${grouped}.${fraction}`;
}

function shortened(value: string, places: number): string {
  const zeros = /^-?0\.(0*)/.exec(value)?.[1]?.length ?? 0;
  const step = 10n ** BigInt(Math.max(0, PLACES - places - zeros));
  return figure(formatDecimal(roundToStep(decimal(value), step)));
}

/** To four decimals, or to four digits of one that is less than 1. */
export function quantity(value: string): string {
  return shortened(value, 4);
}

/** A unit price, or an amount that is not yet rounded: to six decimals, or to six digits of one that is less than 1. */
export function fine(value: string): string {
  return shortened(value, 6);
}

/** Rounded as an invoice's line is. */
export function amount(value: string, currency: string): string {
  return figure(formatMoney(decimal(value), currency));
}

export function money(value: string, currency: string): string {
  return `${amount(value, currency)} ${currency}`;
}

export function signed(value: string): string {
  return decimal(value) > 0n ? `+${figure(value)}` : figure(value);
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}
