import { NO_GROUP } from "../accounts/line.js";
import { formatMoney, roundMoney } from "../values/currency.js";
import { type Decimal, divide, formatDecimal, sumOf } from "../values/decimal.js";
import { derivedId } from "../values/derived-id.js";
import { formatInstant } from "../values/instant.js";
import type { InvoiceLine } from "./invoice.js";
import { byLine, type LineScope, type LineTotal } from "./line-total.js";

export interface InvoiceHead {
  readonly id: string;
  readonly startUs: number;
  readonly currency: string;
}

const KIND_ORDER: readonly InvoiceLine["kind"][] = ["fee", "usage", "discount", "minimum", "credit", "adjustment"];
const collator = new Intl.Collator("en", { numeric: true });

/** What a period's lines come to, each rounded once. */
function roundedTotal(totals: Iterable<LineTotal>, currency: string): Decimal {
  return sumOf(byLine(totals).values(), ({ cost, credit }) => roundMoney(cost, currency) - credit);
}

/**
 * An invoice's lines, from facts alone. `periods` has, by period id, all the totals of each period that has a fact
 * billed in this invoice, wherever they were billed.
 */
export function invoiceLines(head: InvoiceHead, periods: ReadonlyMap<string, readonly LineTotal[]>): InvoiceLine[] {
  const lines = [...periods].flatMap(([periodId, totals]) =>
    periodId === head.id ? ownLines(head, totals) : adjustmentLine(head, periodId, totals),
  );
  return lines.sort(
    (a, b) =>
      KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind) ||
      Number(a.charge === null) - Number(b.charge === null) ||
      collator.compare(a.description, b.description) ||
      (a.id < b.id ? -1 : 1),
  );
}

function ownLines({ id, currency }: InvoiceHead, totals: readonly LineTotal[]): InvoiceLine[] {
  const own = byLine(totals.filter(({ scope }) => scope.invoiceId === id));
  const drawn = sumOf(own.values(), (total) => total.wallet);
  return [...own].flatMap(([lineId, { scope, quantity, covered, billable, cost, credit }]): InvoiceLine[] => {
    const { lineKind, charge, meter, group, priceFromUs } = scope;
    const name = { id: lineId, kind: lineKind ?? "usage", charge, meter, group, description: describe(scope) };
    if (lineKind === "credit") {
      return credit === 0n
        ? []
        : [{ ...name, ...once(roundMoney(drawn, currency) === credit ? -drawn : -credit, currency) }];
    }
    if (meter === null) return cost === 0n ? [] : [{ ...name, ...once(cost, currency) }];
    const line: InvoiceLine = {
      ...name,
      quantity: formatDecimal(quantity),
      covered: formatDecimal(covered),
      billable: formatDecimal(billable),
      unitCost: formatDecimal(billable === 0n ? 0n : billable > 0n ? divide(cost, billable) : divide(-cost, -billable)),
      exactAmount: formatDecimal(cost),
      amount: formatMoney(cost, currency),
    };
    return [priceFromUs === null ? line : { ...line, priceFrom: formatInstant(priceFromUs) }];
  });
}

/** The corrected period's rounded new total, less what its own invoice and earlier adjustments billed. */
function adjustmentLine(head: InvoiceHead, periodId: string, totals: readonly LineTotal[]): InvoiceLine[] {
  const here = totals.filter(({ scope }) => scope.invoiceId === head.id);
  const before = totals.filter(({ scope }) => scope.invoiceId === periodId || scope.billedStartUs < head.startUs);
  const amount = roundedTotal([...before, ...here], head.currency) - roundedTotal(before, head.currency);
  const scope = here.at(-1)?.scope;
  if (scope === undefined || amount === 0n) return [];
  const [periodStart, periodEnd] = [formatInstant(scope.periodStartUs), formatInstant(scope.periodEndUs)];
  return [
    {
      id: adjustmentLineId(head.id, periodId),
      kind: "adjustment",
      charge: null,
      meter: null,
      group: NO_GROUP,
      description: `Adjustment for ${shortInstant(scope.periodStartUs)} to ${shortInstant(scope.periodEndUs)}`,
      ...once(amount, head.currency),
      corrects: { invoiceId: periodId, periodStart, periodEnd },
    },
  ];
}

export function adjustmentLineId(invoiceId: string, correctedPeriodId: string): string {
  return derivedId("adjustment", invoiceId, correctedPeriodId);
}

type Figures = Pick<InvoiceLine, "quantity" | "covered" | "billable" | "unitCost" | "exactAmount" | "amount">;

/** The figures of a line that has no meter: one of it, at its amount. */
function once(amount: Decimal, currency: string): Figures {
  const exactAmount = formatDecimal(amount);
  return {
    quantity: "1",
    covered: "0",
    billable: "1",
    unitCost: exactAmount,
    exactAmount,
    amount: formatMoney(amount, currency),
  };
}

function describe({ lineKind, charge, group, priceFromUs }: LineScope): string {
  if (lineKind === "fee") return "Fee";
  if (lineKind === "credit") return "Credit";
  if (lineKind === "minimum") return `Top-up to the minimum of ${charge ?? "the plan"}`;
  if (lineKind === "discount") return charge === null ? "Discount" : `Above the maximum of ${charge}`;
  const details = Object.keys(group)
    .sort()
    .map((name) => `${name}: ${group[name] ?? "none"}`);
  if (priceFromUs !== null) details.push(`from ${shortInstant(priceFromUs)}`);
  return details.length === 0 ? `${charge}` : `${charge} (${details.join(", ")})`;
}

function shortInstant(us: number): string {
  return formatInstant(us).replace("T00:00:00Z", "");
}
