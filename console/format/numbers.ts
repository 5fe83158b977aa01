import { formatMoney } from "../../domain/values/currency.js";
import { decimal } from "../../domain/values/decimal.js";

/** A count or a decimal string, with every digit that it has. It never passes through a float. */
export function figure(value: string | number): string {
  const [whole = "", fraction] = String(value).split(".");
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, ",").replace("-", "−");
  return fraction === undefined ? grouped : `${grouped}.${fraction}`;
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
