import { entriesIn, type MonthFigures, monthFigures, postingsOf, totalsUntil } from "../../domain/accounting/index.js";
import type { Interval } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import type { Needs } from "../needs.js";
import { closedEntries, closedTotals, closedUntil } from "./journal-pages.js";
import { loadBooks } from "./load-books.js";

export interface CustomerMonth extends MonthFigures {
  readonly customer: string;
  readonly monthUs: number;
}

/** In a snapshot: what these months of the journal add up to. `months` is in order. */
export async function readFigures(
  runtime: Needs<"catalogs" | "clock">,
  tx: Sql,
  customers: readonly string[],
  months: readonly Interval[],
): Promise<CustomerMonth[]> {
  const [untilUs, nowUs] = [await closedUntil(tx), runtime.clock.nowUs()];
  const figures: CustomerMonth[] = [];
  for (const month of months.filter(({ toUs }) => toUs <= untilUs)) {
    const entries = await closedEntries(tx, customers, month);
    const own = await closedTotals(tx, customers, month.toUs, month.fromUs);
    for (const [customer, soFar] of await closedTotals(tx, customers, month.toUs)) {
      const { deferrals } = monthFigures(entries.get(customer) ?? [], soFar);
      figures.push({
        customer,
        monthUs: month.fromUs,
        deferrals,
        earned: monthFigures(own.get(customer) ?? [], []).earned,
      });
    }
  }
  const open = months.filter(({ toUs }) => toUs > untilUs);
  const [first, last] = [open[0], open.at(-1)];
  if (!first || !last) return figures;
  const window = { fromUs: first.fromUs, toUs: last.toUs };
  const closed = first.fromUs === untilUs ? await closedTotals(tx, customers, untilUs) : undefined;
  for (const books of await loadBooks(runtime, tx, customers, window)) {
    const { customer } = books;
    const postings = postingsOf(books, window, nowUs);
    const deferring = postings.filter(({ debit, credit }) => debit === "deferred" || credit === "deferred");
    const entries = entriesIn(postings, window, closed && (closed.get(customer) ?? []));
    for (const { fromUs, toUs } of open) {
      const own = entries.filter(({ dayUs }) => fromUs <= dayUs && dayUs < toUs);
      figures.push({ customer, monthUs: fromUs, ...monthFigures(own, totalsUntil(deferring, toUs)) });
    }
  }
  return figures;
}
