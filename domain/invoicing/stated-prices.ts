import { type Line, type Period, termsUnder } from "../accounts/index.js";
import { groupKeyOf, type Part, type Terms } from "../billing/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import type { PriceSpec } from "../rating/index.js";
import { formatDecimal } from "../values/index.js";
import type { Invoice } from "./invoice.js";
import type { DescribedLine, LegalInvoice } from "./legal-invoice.js";

type Written<Value> = Value extends bigint
  ? string
  : Value extends object
    ? { readonly [Key in keyof Value]: Written<Value[Key]> }
    : Value;

/** A price as the customer's price list states it: after overrides, tables, factors and markup, and before discounts. */
export type StatedPrice = Written<PriceSpec>;

export type DescribedInvoice = Invoice & Pick<LegalInvoice, "lines" | "planName" | "prices">;

/** Gives invoices the names and prices of their lines, from the terms of the periods that the lines are in. */
export function describerOf(
  catalogs: CatalogHistory,
  periods: readonly Period[],
): (invoice: Invoice) => DescribedInvoice {
  const kept = new Map(periods.flatMap(({ lines }) => [...lines.values()].map((line) => [line.id, line])));
  const known = new Map<Period, Terms | undefined>();
  function termsFor(period: Period): Terms | undefined {
    if (period.terms?.catalogs === catalogs) return period.terms;
    if (!known.has(period)) known.set(period, termsUnder(catalogs, period.account.subscriptions, period));
    return known.get(period);
  }
  const plans = catalogs.current?.catalog.plans;

  return (invoice) => {
    const indexes = new Map<string, number>();
    const lines = invoice.lines.map((shown): DescribedLine => {
      const line = kept.get(shown.id);
      const terms = line?.charge && termsFor(line.period);
      if (!line?.charge || !terms) return shown;
      const part = partOf(terms, line);
      const { plan } = terms.at(part?.fromUs ?? terms.cycle.endUs - 1);
      // A name that was added since the cycle began is shown at once.
      const charges = [part?.charge, plan.charges.get(line.charge), plans?.get(plan.name)?.charges.get(line.charge)];
      // An add-on's fee and minimum have its plan's name as their charge.
      const named = line.kind === "fee" || !charges.some(Boolean) ? [plans?.get(line.charge)] : charges;
      const displayName = named.find((each) => each?.spec.displayName)?.spec.displayName;
      const price = part && priceTextOf(part, line);
      if (price && !indexes.has(price)) indexes.set(price, indexes.size);
      return { ...shown, ...(displayName && { displayName }), ...(price && { priceIndex: indexes.get(price) }) };
    });
    const own = catalogs.has(invoice.catalogVersion) ? catalogs.get(invoice.catalogVersion).plans : undefined;
    const planName = [own, plans].map((each) => each?.get(invoice.plan ?? "")?.spec.displayName).find(Boolean);
    const prices = [...indexes.keys()].map((text): StatedPrice => JSON.parse(text));
    return { ...invoice, lines, prices, ...(planName && { planName }) };
  };
}

function partOf(terms: Terms, { kind, charge, group, key }: Line): Part | undefined {
  if (kind !== "usage") return undefined;
  const groupKey = groupKeyOf(group);
  return (terms.runs.get(charge as string) ?? [])
    .flatMap((run) => run.partsFor(group, groupKey).filter((part) => run.keyOf(part, groupKey) === key))
    .at(0);
}

function priceTextOf({ charge, price }: Part, { group }: Line): string | undefined {
  if (charge.spec.unlimited || (charge.overage === "block" && price?.model !== "flat")) return undefined;
  const spec = charge.pricesFor(group, groupKeyOf(group)).find((dated) => dated.price === price)?.spec;
  return spec && JSON.stringify(spec, (_, value) => (typeof value === "bigint" ? formatDecimal(value) : value));
}

/** The lines of a payer's members come with indexes into their own prices, which this adds to the invoice's. */
export function withMemberPrices(
  invoice: DescribedInvoice,
  members: readonly Partial<DescribedInvoice>[],
): DescribedInvoice {
  if (members.length === 0) return invoice;
  const indexes = new Map(invoice.prices.map((price, index) => [JSON.stringify(price), index]));
  const ofLine = new Map<string, number>();
  for (const { lines = [], prices = [] } of members) {
    for (const { id, priceIndex } of lines) {
      if (priceIndex === undefined) continue;
      const text = JSON.stringify(prices[priceIndex]);
      if (!indexes.has(text)) indexes.set(text, indexes.size);
      ofLine.set(id, indexes.get(text) as number);
    }
  }
  const lines = invoice.lines.map((line) =>
    ofLine.has(line.id) ? { ...line, priceIndex: ofLine.get(line.id) } : line,
  );
  return { ...invoice, lines, prices: [...indexes.keys()].map((text): StatedPrice => JSON.parse(text)) };
}
