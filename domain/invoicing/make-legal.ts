import { usOf, zoned } from "../calendar/index.js";
import { type CatalogHistory, DEFAULT_DUE_IN, isScheduledAfter } from "../catalog/index.js";
import type { Billing } from "../parties/index.js";
import { formatDecimal, formatInstant, invariant, parseInstant } from "../values/index.js";
import type { Invoice } from "./invoice.js";
import type { Buyer, LegalInvoice, Seller, Taxation, TaxRate } from "./legal-invoice.js";
import type { DescribedInvoice } from "./stated-prices.js";
import { type EarlierInvoice, taxInvoice } from "./tax.js";

/** How things stand when an invoice is issued, or a draft is read. */
export interface Circumstances {
  readonly catalogs: CatalogHistory;
  readonly timezone: string;
  readonly customers: ReadonlyMap<string, { readonly name?: string | null; readonly billing?: Billing }>;
  /** By id: the numbered invoices that it corrects or takes off. */
  readonly earlier: ReadonlyMap<string, EarlierInvoice>;
}

/** Adds the parties, the payment terms and the tax. */
export function makeLegal(invoice: Invoice & Partial<DescribedInvoice>, given: Circumstances): LegalInvoice {
  const { catalogs, timezone, customers, earlier } = given;
  const { finalizedAt, creditNote, corrects } = invoice;
  const dueIn = catalogs.current?.catalog.spec.invoicing.dueIn ?? DEFAULT_DUE_IN;
  const issued = finalizedAt === null ? undefined : zoned(parseInstant(finalizedAt) as number, timezone);
  // A credit note goes to whom its invoice went, unless that had no address to send it to.
  const addressed = corrects && earlier.get(corrects.invoiceId)?.buyer;
  const taxation = taxationOf(customers.get(invoice.customer)?.billing ?? {}, catalogs, taxPointUs(invoice));
  return {
    ...invoice,
    issuedAt: finalizedAt,
    dueAt: issued && !creditNote ? formatInstant(usOf(issued.add(dueIn))) : null,
    timezone,
    seller: sellerOf(catalogs),
    buyer: addressed?.address ? addressed : buyerOf(invoice, customers),
    prices: invoice.prices ?? [],
    ...taxInvoice(invoice, taxation, earlier),
  };
}

/** A cycle is supplied when it ends. What is invoiced ahead of that is taxed as of its issue. */
function taxPointUs({ kind, periodStart, periodEnd, finalizedAt }: Invoice): number {
  const lastUs = (parseInstant(periodEnd) as number) - 1;
  return kind === "cycle" ? lastUs : (parseInstant(finalizedAt ?? periodStart) as number);
}

function sellerOf({ current }: CatalogHistory): Seller | null {
  if (current?.catalog.spec.seller === undefined) return null;
  const { logo, ...seller } = current.catalog.spec.seller;
  return { ...seller, ...(logo && { logoVersion: current.version }) };
}

function buyerOf({ customer, lines }: Invoice, customers: Circumstances["customers"]): Buyer {
  const nameOf = (id: string): string | undefined =>
    customers.get(id)?.billing?.legalName ?? (customers.get(id)?.name?.trim() || undefined);
  const { taxId, address, purchaseOrder } = customers.get(customer)?.billing ?? {};
  const accounts = [...new Set(lines.flatMap((line) => line.customer ?? []))].flatMap((id) => {
    const name = nameOf(id);
    return name === undefined ? [] : { customer: id, name };
  });
  return {
    name: nameOf(customer) ?? customer,
    ...(taxId && { taxId }),
    ...(address && { address }),
    ...(purchaseOrder && { purchaseOrder }),
    ...(accounts.length > 0 && { accounts }),
  };
}

export function taxationOf(billing: Billing, catalogs: CatalogHistory, timeUs: number): Taxation {
  const { taxTreatment: treatment = "standard", taxes = [], exemptionReason } = billing;
  if (treatment === "standard") return { treatment, rates: taxes.map((code) => rateOf(code, catalogs, timeUs)) };
  return { treatment, rates: [], ...(treatment === "exempt" && exemptionReason && { exemptionReason }) };
}

/** A tax that the catalog has dropped keeps its last rate, so that no invoice loses its tax unnoticed. */
function rateOf(code: string, catalogs: CatalogHistory, timeUs: number): TaxRate {
  const having = catalogs.versions.filter(
    ({ effectiveUs, catalog }) => effectiveUs !== null && Object.hasOwn(catalog.spec.taxes, code),
  );
  const version =
    having.find((each) => each === catalogs.inEffect(timeUs)) ??
    having.findLast((each) => !isScheduledAfter(each, timeUs)) ??
    having[0];
  const tax = version?.catalog.spec.taxes[code];
  invariant(tax, `some version of the catalog has the tax ${code}`);
  return { code, name: tax.name ?? code, percent: formatDecimal(tax.percent) };
}
