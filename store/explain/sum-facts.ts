import { correctionLineId, type LineTotal } from "../../domain/invoicing/index.js";
import { type Decimal, formatDecimal, sumOf } from "../../domain/values/index.js";
import type { Database, Sql } from "../../infra/db/database.js";
import { type ContextTotal, historyIn } from "../history/index.js";
import { select } from "./explain-selection.js";

export interface LineOfInvoice {
  readonly invoice: string;
  readonly line: string;
}

export type FactSum = { readonly facts: number } & Readonly<Record<"quantity" | "billable" | "amount", string>>;

/** Of the facts that `explainFacts` lists for a line. It reads the sums that are kept, and so takes no longer for many. */
export async function sumFacts(db: Database, filter: LineOfInvoice): Promise<FactSum> {
  const totals = await db.transaction((tx) => totalsOfLine(tx, filter), { snapshot: true });
  return {
    facts: totals.reduce((sum, { facts }) => sum + facts, 0),
    quantity: formatDecimal(sumOf(totals, ({ quantity }) => quantity)),
    billable: formatDecimal(sumOf(totals, ({ billable }) => billable)),
    amount: formatDecimal(sumOf(totals, (total) => amountIn(filter.line, total.scope, total))),
  };
}

/** An adjustment lists all its period's corrections, but the change in credit among them is billed on a line of its own. */
export function amountIn(
  line: string,
  { invoiceId, periodId }: Readonly<Record<"invoiceId" | "periodId", string>>,
  { cost, credit }: Pick<LineTotal, "cost" | "credit">,
): Decimal {
  return invoiceId !== periodId && line === correctionLineId("adjustment", invoiceId, periodId) ? cost : cost - credit;
}

async function totalsOfLine(tx: Sql, filter: LineOfInvoice): Promise<ContextTotal[]> {
  const selection = await select(tx, filter);
  if (selection === undefined) return [];
  const { facts, totals } = historyIn(tx);
  // A line's facts, and a correction's, are all of one period.
  const [first] = await facts.published(selection, [0, 0], 1);
  if (first === undefined) return [];
  const { externalCustomerId, periodId } = first.fact;
  const { invoice, line } = selection;
  return (await totals.of({ customers: [externalCustomerId], periodIds: [periodId] })).filter(
    ({ scope }) =>
      scope.periodId === periodId &&
      (invoice ?? scope.invoiceId) === scope.invoiceId &&
      (line ?? scope.lineId) === scope.lineId,
  );
}
