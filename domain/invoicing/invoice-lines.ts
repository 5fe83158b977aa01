import type { Line, Period } from "../accounts/index.js";
import { isEntry, NO_GROUP, WRITE_OFF } from "../billing/index.js";
import { shortInstant } from "../calendar/index.js";
import {
  compareText,
  type Decimal,
  derivedId,
  divide,
  formatDecimal,
  formatInstant,
  formatMoney,
  type Interval,
  roundMoney,
  sumOf,
} from "../values/index.js";
import type { InvoiceLine } from "./invoice.js";
import { byLine, type LineScope, type LineTotal } from "./line-total.js";

const KIND_ORDER: readonly InvoiceLine["kind"][] = ["fee", "usage", "discount", "minimum", "credit", "adjustment"];
const collator = new Intl.Collator("en", { numeric: true });

/**
 * An invoice's lines, apart from its entries. `periods` has, by period id, all the totals of each period that has a fact billed in this invoice,
 * wherever they were billed.
 */
export function invoiceLines(head: Period, periods: ReadonlyMap<string, readonly LineTotal[]>): InvoiceLine[] {
  const corrections = [...periods]
    .filter(([periodId]) => periodId !== head.id)
    .map(([periodId, totals]) => correctionLines(head, periodId, totals))
    .sort(([a], [b]) => collator.compare(a?.description ?? "", b?.description ?? "") || byId(a, b));
  return [...ownLines(head, periods.get(head.id) ?? []), ...corrections.flat()];
}

function byId(a: InvoiceLine | undefined, b: InvoiceLine | undefined): number {
  return compareText(a?.id ?? "", b?.id ?? "");
}

function ownLines({ id, currency, lines, timezone }: Period, totals: readonly LineTotal[]): InvoiceLine[] {
  const own = byLine(totals.filter(({ scope }) => scope.invoiceId === id && !isEntry(scope.lineKind, scope.group)));
  const drawn = sumOf(own.values(), (total) => total.wallet);
  const kept = new Map([...lines.values()].map((line) => [line.id, line]));
  const shown = [...own].flatMap(([lineId, total]) => {
    const { scope } = total;
    const { lineKind, charge, meter, group, priceFromUs } = scope;
    const figures = figuresOf(total, kept.get(lineId), drawn, currency);
    if (figures === undefined) return [];
    const part = kept.get(lineId)?.part ?? null;
    const line: InvoiceLine = {
      id: lineId,
      kind: lineKind ?? "usage",
      charge,
      meter,
      group,
      description:
        kept.get(lineId)?.key === WRITE_OFF.key ? "Usage that is not invoiced" : describe(scope, part, timezone),
      ...figures,
      ...(meter !== null && priceFromUs !== null && { priceFrom: formatInstant(priceFromUs) }),
      ...(part && { from: formatInstant(part.fromUs), to: formatInstant(part.toUs) }),
    };
    return [{ line, name: part ? describe({ ...scope, priceFromUs: null }, null, timezone) : line.description, part }];
  });
  shown.sort(
    (a, b) =>
      KIND_ORDER.indexOf(a.line.kind) - KIND_ORDER.indexOf(b.line.kind) ||
      Number(a.line.charge === null) - Number(b.line.charge === null) ||
      collator.compare(a.name, b.name) ||
      (a.part?.fromUs ?? 0) - (b.part?.fromUs ?? 0) ||
      byId(a.line, b.line),
  );
  return shown.map(({ line }) => line);
}

/** Undefined where the line has nothing to show. A charge with a rated event has a line, even at zero. */
function figuresOf(total: LineTotal, line: Line | undefined, drawn: Decimal, currency: string): Figures | undefined {
  const { scope, quantity, covered, billable, cost, credit } = total;
  if (scope.lineKind === "credit") {
    return credit === 0n ? undefined : once(roundMoney(drawn, currency) === credit ? -drawn : -credit, currency);
  }
  if (cost === 0n && quantity === 0n && !line?.tally.count) return undefined;
  if (scope.meter === null && quantity === 0n) return once(cost, currency);
  return {
    quantity: formatDecimal(quantity),
    covered: formatDecimal(covered),
    billable: formatDecimal(billable),
    unitCost: formatDecimal(billable === 0n ? 0n : billable > 0n ? divide(cost, billable) : divide(-cost, -billable)),
    exactAmount: formatDecimal(cost),
    amount: formatMoney(cost, currency),
  };
}

/** The change in the corrected period's rounded lines, and in its credit, since its own invoice and earlier corrections. */
function correctionLines(head: Period, periodId: string, totals: readonly LineTotal[]): InvoiceLine[] {
  const { id, startUs, currency, timezone } = head;
  const here = totals.filter(({ scope }) => scope.invoiceId === id);
  const before = totals.filter(({ scope }) => scope.invoiceId === periodId || scope.billedStartUs < startUs);
  const scope = here.at(-1)?.scope;
  if (scope === undefined) return [];
  const rounded = (some: readonly LineTotal[]): Decimal =>
    sumOf(byLine(some).values(), ({ cost }) => roundMoney(cost, currency));
  const amounts = {
    adjustment: rounded([...before, ...here]) - rounded(before),
    credit: -sumOf(here, ({ credit }) => credit),
  };
  const isFree = head.account.periods.some((period) => period.id === periodId && period.free);
  if (isFree && amounts.adjustment + amounts.credit === 0n) return [];
  const times = timesOf({ fromUs: scope.periodStartUs, toUs: scope.periodEndUs }, timezone);
  const [periodStart, periodEnd] = [formatInstant(scope.periodStartUs), formatInstant(scope.periodEndUs)];
  return (["adjustment", "credit"] as const)
    .filter((kind) => amounts[kind] !== 0n)
    .map((kind) => ({
      id: correctionLineId(kind, id, periodId),
      kind,
      charge: null,
      meter: null,
      group: NO_GROUP,
      description: `${kind === "credit" ? "Credit" : "Adjustment"} for ${times}`,
      ...once(amounts[kind], currency),
      corrects: { invoiceId: periodId, periodStart, periodEnd },
    }));
}

export function correctionLineId(kind: "adjustment" | "credit", invoiceId: string, correctedPeriodId: string): string {
  return derivedId(kind, invoiceId, correctedPeriodId);
}

type Figures = Pick<InvoiceLine, "quantity" | "covered" | "billable" | "unitCost" | "exactAmount" | "amount">;

/** The figures of a line that has no meter: one of it, at its amount. */
export function once(amount: Decimal, currency: string): Figures {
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

function describe(scope: LineScope, part: Interval | null, timezone: string): string {
  const { group, priceFromUs } = scope;
  const details = Object.keys(group)
    .sort()
    .map((name) => `${name}: ${group[name] ?? "none"}`);
  if (part) details.push(timesOf(part, timezone));
  else if (priceFromUs !== null) details.push(`from ${shortInstant(priceFromUs, timezone)}`);
  return details.length === 0 ? titleOf(scope) : `${titleOf(scope)} (${details.join(", ")})`;
}

function titleOf({ lineKind, charge }: LineScope): string {
  if (lineKind === "fee") return charge === null ? "Fee" : `Fee for ${charge}`;
  if (lineKind === "credit") return "Credit";
  if (lineKind === "minimum") return `Top-up to the minimum of ${charge ?? "the plan"}`;
  if (lineKind === "discount") return charge === null ? "Discount" : `Above the maximum of ${charge}`;
  return `${charge}`;
}

export function timesOf({ fromUs, toUs }: Interval, timezone: string): string {
  return `${shortInstant(fromUs, timezone)} to ${shortInstant(toUs, timezone)}`;
}
