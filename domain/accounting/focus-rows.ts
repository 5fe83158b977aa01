import type { InvoiceLine, LegalInvoice } from "../invoicing/index.js";
import { decimal, formatDecimal, formatInstant, parseInstant, SECOND_US } from "../values/index.js";

export const FOCUS_NUMBERS = [
  "BilledCost",
  "EffectiveCost",
  "ContractedCost",
  "ListCost",
  "ContractedUnitPrice",
  "ListUnitPrice",
  "PricingQuantity",
  "ConsumedQuantity",
  "PricingCurrencyEffectiveCost",
  "PricingCurrencyContractedUnitPrice",
  "PricingCurrencyListUnitPrice",
] as const;

/** Of FOCUS 1.2. Ours begin with `x_`. */
export const FOCUS_COLUMNS = [
  "BillingAccountId",
  "BillingAccountName",
  "SubAccountId",
  "SubAccountName",
  "BillingPeriodStart",
  "BillingPeriodEnd",
  "ChargePeriodStart",
  "ChargePeriodEnd",
  "ChargeCategory",
  "ChargeClass",
  "ChargeFrequency",
  "ChargeDescription",
  "BillingCurrency",
  "PricingCurrency",
  ...FOCUS_NUMBERS,
  "PricingUnit",
  "ConsumedUnit",
  "ServiceName",
  "ServiceCategory",
  "ServiceSubcategory",
  "SkuId",
  "SkuMeter",
  "SkuPriceId",
  "SkuPriceDetails",
  "CommitmentDiscountStatus",
  "Tags",
  "InvoiceId",
  "InvoiceIssuerName",
  "ProviderName",
  "PublisherName",
  "x_InvoiceNumber",
  "x_InvoiceStatus",
  "x_LineKind",
] as const;

/** A column that it lacks is null. */
export type FocusRow = Partial<Record<(typeof FOCUS_COLUMNS)[number], string | null>>;

type Sort = readonly [category: string, frequency: string];

const SORTS: Readonly<Record<InvoiceLine["kind"], Sort>> = {
  usage: ["Usage", "Usage-Based"],
  fee: ["Usage", "Recurring"],
  oneOff: ["Usage", "One-Time"],
  commitment: ["Purchase", "One-Time"],
  discount: ["Credit", "Usage-Based"],
  credit: ["Credit", "Usage-Based"],
  creditNote: ["Credit", "One-Time"],
  minimum: ["Adjustment", "Recurring"],
  trueUp: ["Adjustment", "One-Time"],
  threshold: ["Adjustment", "Usage-Based"],
  adjustment: ["Adjustment", "One-Time"],
};
const ADVANCE_FEE: Sort = ["Purchase", "Recurring"];
const SETTLEMENT: Sort = ["Adjustment", "One-Time"];

/** A row for each line and each tax, so `BilledCost` adds up to `totalWithTax`. */
export function focusRows(invoice: LegalInvoice, seller: string): FocusRow[] {
  const [start, end] = inSeconds(invoice.periodStart, invoice.periodEnd);
  const shared: FocusRow = {
    BillingAccountId: invoice.customer,
    BillingAccountName: invoice.buyer.name,
    BillingPeriodStart: start,
    BillingPeriodEnd: end,
    ChargePeriodStart: start,
    ChargePeriodEnd: end,
    BillingCurrency: invoice.currency,
    ServiceName: invoice.planName ?? invoice.plan ?? seller,
    ServiceCategory: "Other",
    ServiceSubcategory: "Other (Other)",
    InvoiceId: invoice.id,
    InvoiceIssuerName: seller,
    ProviderName: seller,
    PublisherName: seller,
    x_InvoiceNumber: invoice.number?.toString(),
    x_InvoiceStatus: invoice.status,
  };
  const taxes = invoice.taxes.map(
    ({ code, percent, amount }): FocusRow => ({
      ChargeCategory: "Tax",
      ChargeFrequency: "One-Time",
      ChargeClass: invoice.corrects && "Correction",
      ChargeDescription: `${code} at ${percent}%`,
      BilledCost: amount,
      EffectiveCost: amount,
      ContractedCost: amount,
      ListCost: amount,
    }),
  );
  return [...invoice.lines.map((line) => lineRow(invoice, line)), ...taxes].map((row) =>
    finished({ ...shared, ...row }),
  );
}

/** Prices are in the invoice's currency. Readers take a column in which no number has a point for one of integers. */
function finished(row: FocusRow): FocusRow {
  const whole: FocusRow = {
    ...row,
    PricingCurrency: row.BillingCurrency,
    PricingCurrencyEffectiveCost: row.EffectiveCost,
    PricingCurrencyContractedUnitPrice: row.ContractedUnitPrice,
    PricingCurrencyListUnitPrice: row.ListUnitPrice,
  };
  for (const column of FOCUS_NUMBERS) if (whole[column]?.includes(".") === false) whole[column] += ".0";
  return whole;
}

function lineRow(invoice: LegalInvoice, line: LegalInvoice["lines"][number]): FocusRow {
  const { kind, amount, exactAmount, customer, charge } = line;
  const isSettlement = line.deducts !== undefined || (kind === "commitment" && invoice.kind !== "advance");
  // The cycle's own lines have the cost of what is billed ahead of them.
  const isPrepayment = invoice.kind === "threshold" || (invoice.kind === "advance" && kind !== "credit");
  const [category, frequency] = isSettlement ? SETTLEMENT : isPrepayment && kind === "fee" ? ADVANCE_FEE : SORTS[kind];
  const corrected = line.corrects ?? invoice.corrects;
  const { periodStart, periodEnd } = corrected ?? invoice;
  const [start, end] = inSeconds(line.from ?? periodStart, line.to ?? periodEnd);
  const tags = Object.entries(line.group).filter(([, value]) => value !== null);
  return {
    SubAccountId: customer,
    SubAccountName: invoice.buyer.accounts?.find((account) => account.customer === customer)?.name ?? customer,
    ChargePeriodStart: start,
    ChargePeriodEnd: end,
    ChargeCategory: category,
    ChargeClass: corrected && "Correction",
    ChargeFrequency: frequency,
    ChargeDescription: line.description,
    BilledCost: amount,
    EffectiveCost: isSettlement || isPrepayment ? "0" : amount,
    ContractedCost: exactAmount,
    ListCost: exactAmount,
    ...((category === "Usage" || category === "Purchase") && pricingOf(invoice, line)),
    ...(category === "Usage" && { ConsumedQuantity: line.quantity, ConsumedUnit: line.meter ?? "Units" }),
    ...(charge !== null && { ServiceName: line.displayName ?? charge }),
    Tags: tags.length > 0 ? JSON.stringify(Object.fromEntries(tags)) : null,
    x_LineKind: kind,
  };
}

/** The price times the quantity must give the cost, and the price must not be negative. */
function pricingOf({ plan, catalogVersion }: LegalInvoice, line: InvoiceLine): FocusRow {
  const exact = decimal(line.exactAmount);
  const isByUnit = decimal(line.unitCost) >= 0n && (decimal(line.billable) !== 0n || exact === 0n);
  const price = isByUnit ? line.unitCost : formatDecimal(exact < 0n ? -exact : exact);
  const sku = line.charge ?? line.kind;
  return {
    ContractedUnitPrice: price,
    ListUnitPrice: price,
    PricingQuantity: isByUnit ? line.billable : exact < 0n ? "-1" : "1",
    PricingUnit: (isByUnit && line.meter) || "Units",
    SkuId: sku,
    SkuMeter: line.meter ?? sku,
    SkuPriceId: [plan ?? "", sku, ...Object.values(line.group), `v${catalogVersion}`].join("/"),
  };
}

/** FOCUS has no fractions of a second, and no period of no length. */
function inSeconds(from: string, to: string): [start: string, end: string] {
  const floored = (time: string): number => parseInstant(`${time.slice(0, 19)}Z`) as number;
  return [formatInstant(floored(from)), formatInstant(Math.max(floored(to), floored(from) + SECOND_US))];
}
