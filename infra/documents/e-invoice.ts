import {
  type DescribedLine,
  type Party,
  sharesLines,
  type TaxGroup,
  taxGroupOf,
  taxOn,
} from "../../domain/invoicing/index.js";
import { type Address, isCountry } from "../../domain/parties/index.js";
import { type Decimal, decimal, formatDecimal, formatMoney, grouped, sumOf } from "../../domain/values/index.js";
import { type Pricing, pricingFor } from "./line-pricing.js";
import { type DocumentSource, payableOf } from "./source.js";
import { accountName, dayOf, lastDayOf, rateText, titleOf, treatmentText } from "./wording.js";

export const EN_16931 = "urn:cen.eu:en16931:2017";

/** An invoice in the terms of EN 16931, which UBL and Factur-X each write in their own syntax. Dates are ISO 8601. */
export interface EInvoice {
  /** False in a currency with more than two decimals, which the standard cannot carry. */
  readonly conforms: boolean;
  readonly number: string;
  /** The amounts of a credit note have the opposite sign of Meterline's. */
  readonly isCreditNote: boolean;
  readonly typeCode: string;
  readonly currency: string;
  readonly issued: string;
  readonly due: string | undefined;
  readonly terms: string | undefined;
  readonly period: { readonly first: string; readonly last: string };
  readonly notes: readonly string[];
  readonly purchaseOrder: string | undefined;
  readonly earlier: readonly { readonly number: string; readonly issued: string }[];
  readonly seller: EParty;
  readonly buyer: EParty;
  readonly lines: readonly ELine[];
  readonly breakdown: readonly Breakdown[];
  readonly total: string;
  readonly tax: string;
  readonly totalWithTax: string;
  readonly prepaid: string | undefined;
  readonly payable: string;
}

export interface EParty {
  readonly name: string;
  readonly address: Address;
  readonly vatId?: string;
  /** A tax id that is no VAT number, or that may not be given as one. */
  readonly otherId?: string;
}

/** `code` is from UNTDID 5305. */
export interface Category {
  readonly code: "S" | "Z" | "E" | "AE" | "O";
  readonly percent: string | undefined;
}

export interface ELine {
  readonly name: string;
  readonly note: string | undefined;
  readonly quantity: string;
  readonly price: string;
  readonly per: string;
  readonly amount: string;
  readonly category: Category;
}

export interface Breakdown extends Category {
  readonly base: string;
  readonly amount: string;
  readonly reason: string | undefined;
  readonly reasonCode: string | undefined;
}

/** Prefixes of VAT numbers that are no country's code: Greece and Northern Ireland. */
const OTHER_PREFIXES = ["EL", "XI"];
const REASON_CODES: Partial<Record<Category["code"], string>> = { AE: "VATEX-EU-AE", O: "VATEX-EU-O" };

/** What the standard requires and the invoice does not have. */
export function missingFrom({ invoice: { status, seller, buyer, taxGroups } }: DocumentSource): string[] {
  const isReversed = taxGroups.some(({ treatment }) => treatment === "reverseCharge");
  const needs = {
    "a number, which it gets when it is final": status === "final",
    "the catalog's seller.taxId": seller?.taxId,
    "the catalog's seller.address.country": seller?.address?.country,
    "the customer's billing.address.country": buyer.address?.country,
    "the customer's billing.taxId, for the reverse charge": !isReversed || buyer.taxId,
  };
  return Object.entries(needs).flatMap(([what, has]) => (has ? [] : what));
}

/** Nothing may be missing from it. */
export function eInvoiceOf(source: DocumentSource): EInvoice {
  const { invoice, timezone } = source;
  const { currency, creditNote, periodStart, periodEnd, dueAt } = invoice;
  const sign = creditNote ? -1n : 1n;
  const signed = (amount: Decimal): string => formatMoney(amount * sign, currency);
  const isOutside = invoice.taxGroups.every(({ treatment, rates }) => treatment === "standard" && rates.length === 0);
  const items = itemsOf(source);
  const groups = invoice.taxGroups.filter((group) => items.some((item) => item.group === group));
  const categories = new Map(groups.map((group) => [group, categoryOf(group, isOutside)]));
  const taxes = taxByGroup(source, groups);
  const alike = grouped(groups, (group) => JSON.stringify(categories.get(group)));

  return {
    conforms: !/\.\d{3}/.test(invoice.total),
    number: String(invoice.number),
    isCreditNote: creditNote,
    typeCode: creditNote ? "381" : "380",
    currency,
    issued: dayOf(invoice.issuedAt as string, timezone),
    due: dueAt === null ? undefined : dayOf(dueAt, timezone),
    terms: creditNote ? "This amount is credited to you" : undefined,
    period: { first: dayOf(periodStart, timezone), last: lastDayOf(periodStart, periodEnd, timezone) },
    notes: [...taxNotes(source), ...(invoice.seller?.note ? [invoice.seller.note] : [])],
    purchaseOrder: invoice.buyer.purchaseOrder,
    earlier: source.earlier.map(({ number, issuedAt }) => ({ number: `${number}`, issued: dayOf(issuedAt, timezone) })),
    seller: partyOf(invoice.seller as Party, isOutside),
    buyer: partyOf(invoice.buyer, isOutside),
    lines: items.map(({ name, note, amount, units, group }) => ({
      name,
      note,
      ...figuresOf(amount * sign, units, currency),
      amount: signed(amount),
      category: categories.get(group) as Category,
    })),
    breakdown: [...alike.values()].map((same) => {
      const category = categories.get(same[0] as TaxGroup) as Category;
      const reasons = new Set(same.map((group) => treatmentText(group) ?? "Not subject to VAT"));
      return {
        ...category,
        base: signed(sumOf(same, ({ base }) => decimal(base))),
        amount: signed(sumOf(same, (group) => taxes.get(group) as Decimal)),
        reason: category.code === "S" || category.code === "Z" ? undefined : [...reasons].join("; "),
        reasonCode: REASON_CODES[category.code],
      };
    }),
    total: signed(decimal(invoice.total)),
    tax: signed(decimal(invoice.totalWithTax) - decimal(invoice.total)),
    totalWithTax: signed(decimal(invoice.totalWithTax)),
    prepaid: source.prepaid,
    payable: signed(payableOf(source)),
  };
}

interface Item extends Pick<ELine, "name" | "note"> {
  readonly amount: Decimal;
  readonly units?: NonNullable<Pricing["unit"]> & { readonly count: Decimal };
  readonly group: TaxGroup;
}

/** The standard wants at least one line, and one tax category for each. */
function itemsOf(source: DocumentSource): Item[] {
  const { lines, taxGroups } = source.invoice;
  if (lines.length === 0 || sharesLines(source.invoice)) {
    const name = lines.map((line) => titleOf(line, source)).join("; ") || "No charges";
    return taxGroups.map((group) => ({ name, note: undefined, amount: decimal(group.base), group }));
  }
  const pricingOf = pricingFor(source.invoice);
  return lines.map((line) => {
    const pricing = pricingOf(line);
    return {
      name: titleOf(line, source).trim() || line.kind,
      note: noteOf(line, pricing, source),
      amount: decimal(line.amount),
      units: pricing.unit && { ...pricing.unit, count: decimal(line.billable) },
      group: taxGroupOf(source.invoice, line),
    };
  });
}

function noteOf({ customer }: DescribedLine, pricing: Pricing, source: DocumentSource): string | undefined {
  const notes = [
    customer && `For ${accountName(customer, source)}`,
    pricing.quantity && !pricing.unit && `Quantity ${pricing.quantity}`,
    !pricing.unit && pricing.price,
    ...pricing.notes,
    ...pricing.tiers.map(({ range, quantity, price }) => `${range}: ${quantity && `${quantity} at `}${price}`),
  ];
  return notes.filter(Boolean).join("; ") || undefined;
}

/** Quantity times price gives the amount, and no price may be negative. So a line with no one unit price counts as one. */
function figuresOf(amount: Decimal, units: Item["units"], currency: string): Pick<ELine, "quantity" | "price" | "per"> {
  const size = (value: Decimal): Decimal => (value < 0n ? -value : value);
  if (!units) return { quantity: amount < 0n ? "-1" : "1", price: formatMoney(size(amount), currency), per: "1" };
  return {
    quantity: formatDecimal(amount < 0n ? -size(units.count) : size(units.count)),
    price: formatDecimal(size(units.amount)),
    per: formatDecimal(units.per),
  };
}

/** A line has one rate, so several taxes at once are given as their sum. "Outside the scope" may stand only alone. */
function categoryOf({ treatment, rates }: TaxGroup, isOutside: boolean): Category {
  if (isOutside) return { code: "O", percent: undefined };
  if (rates.length === 0) return { code: treatment === "reverseCharge" ? "AE" : "E", percent: "0" };
  const percent = sumOf(rates, (rate) => decimal(rate.percent));
  return { code: percent === 0n ? "Z" : "S", percent: formatDecimal(percent) };
}

/** Each tax was rounded once. Of the groups that share one, the last has what the others leave of it. */
function taxByGroup({ invoice }: DocumentSource, groups: readonly TaxGroup[]): Map<TaxGroup, Decimal> {
  const shares = new Map(groups.map((group) => [group, 0n]));
  for (const { code, percent, amount } of invoice.taxes) {
    const sharing = groups.filter(({ rates }) => rates.some((rate) => rate.code === code && rate.percent === percent));
    let left = decimal(amount);
    for (const group of sharing) {
      const share = group === sharing.at(-1) ? left : taxOn(decimal(group.base), percent, invoice.currency);
      shares.set(group, (shares.get(group) as Decimal) + share);
      left -= share;
    }
  }
  return shares;
}

function taxNotes({ invoice }: DocumentSource): string[] {
  return invoice.taxGroups
    .filter(({ rates }) => rates.length > 1)
    .map(({ rates }) => `One rate here is the sum of ${rates.map(rateText).join(" and ")}`);
}

function partyOf({ name, taxId, address = {} }: Party, isOutside: boolean): EParty {
  const vatId = taxId?.replace(/\s/g, "").toUpperCase();
  const prefix = vatId?.slice(0, 2) ?? "";
  const isVat = !isOutside && (isCountry(prefix) || OTHER_PREFIXES.includes(prefix)) && prefix !== "XK";
  // The standard has a code of its own for Kosovo.
  const country = address.country === "XK" ? "1A" : address.country;
  return { name, address: { ...address, country }, ...(isVat ? { vatId } : { otherId: taxId }) };
}
