import { shortInstant, zoned } from "../../domain/calendar/index.js";
import type { DescribedLine, Taxation, TaxRate } from "../../domain/invoicing/index.js";
import { earlierIdOf } from "../../domain/invoicing/index.js";
import { type Decimal, formatDecimal, ONE, parseInstant, roundToStep } from "../../domain/values/index.js";
import type { DocumentSource } from "./source.js";

const QUANTITY_STEP = ONE / 1_000_000n;

const usAt = (instant: string): number => parseInstant(instant) as number;

export function dayOf(instant: string, timezone: string): string {
  return zoned(usAt(instant), timezone).toPlainDate().toString();
}

/** The last day that `[from, to)` touches. */
export function lastDayOf(from: string, to: string, timezone: string): string {
  return zoned(Math.max(usAt(to) - 1, usAt(from)), timezone)
    .toPlainDate()
    .toString();
}

/** The local date, with the time of day unless that is the day's start. */
function timeOf(instant: string, timezone: string): string {
  const local = zoned(usAt(instant), timezone);
  const date = local.toPlainDate().toString();
  return local.equals(local.startOfDay()) ? date : `${date} ${local.toPlainTime().toString().slice(0, 5)}`;
}

/** As people read a span: one that ends at a midnight ends on the day before. */
export function spanOf(from: string, to: string, timezone: string): string {
  const [first, end] = [timeOf(from, timezone), timeOf(to, timezone)];
  const last = end.includes(" ") ? end : lastDayOf(from, to, timezone);
  return first === last ? first : `${first} to ${last}`;
}

/** Thousands separators, put into the text so that no digit is lost. */
export function numberText(number: string): string {
  return number.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** To six places, unless nothing would be left of it. */
export function quantityText(quantity: Decimal): string {
  return numberText(formatDecimal(roundToStep(quantity, QUANTITY_STEP) || quantity));
}

/** Its description, with its charge's display name, local times, and the number of the invoice that it refers to. */
export function titleOf(line: DescribedLine, { timezone, earlier }: DocumentSource): string {
  const { kind, charge, displayName, corrects, priceFrom } = line;
  const written = (instant: string): string => shortInstant(usAt(instant), timezone);
  let title = line.description;
  const [from, to] = corrects ? [corrects.periodStart, corrects.periodEnd] : [line.from, line.to];
  if (from && to) title = replaceLast(title, `${written(from)} to ${written(to)}`, spanOf(from, to, timezone));
  else if (priceFrom) title = replaceLast(title, `from ${written(priceFrom)}`, `from ${timeOf(priceFrom, timezone)}`);
  if (charge && displayName) {
    const before = kind === "usage" ? "" : kind === "fee" ? "Fee for " : " of ";
    title = title.replace(before + charge, () => before + displayName);
  }
  const number = earlier.find(({ id }) => id === earlierIdOf(line))?.number;
  return number === undefined ? title : `${title} (invoice ${number})`;
}

function replaceLast(text: string, old: string, replacement: string): string {
  const at = text.lastIndexOf(old);
  return at < 0 ? text : text.slice(0, at) + replacement + text.slice(at + old.length);
}

export function rateText({ name, percent }: TaxRate): string {
  return `${name} ${percent}%`;
}

/** Why no tax is charged, where the law wants that said. */
export function treatmentText({ treatment, exemptionReason }: Taxation): string | undefined {
  if (treatment === "reverseCharge") return "Reverse charge: VAT is to be accounted for by the recipient";
  if (treatment === "exempt") return exemptionReason ? `Exempt from tax: ${exemptionReason}` : "Exempt from tax";
  return undefined;
}

export function accountName(customer: string, { invoice }: DocumentSource): string {
  if (customer === invoice.customer) return invoice.buyer.name;
  return invoice.buyer.accounts?.find((account) => account.customer === customer)?.name ?? customer;
}
