import { type Account, drawnBy, Journal, type Line, type Period, scopeOf } from "../accounts/index.js";
import { setAsideFor } from "../billing/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import { decimal, formatInstant, formatMoney, grouped, sumOf } from "../values/index.js";
import { billsOf, involvedIn, type PaidInOrder } from "./bills-of.js";
import type { Invoice } from "./invoice.js";
import { invoiceLines } from "./invoice-lines.js";
import { type LineTotal, totalOfFact } from "./line-total.js";
import { post } from "./post.js";

/**
 * The invoices of these periods of one account. An open period's own lines are its bill. Those of a closed one, and all
 * adjustments, are the sums of the `stored` facts. It uses the account up, since bills are posted in it.
 */
export function draftInvoices(
  catalogs: CatalogHistory,
  account: Account,
  periods: readonly Period[],
  stored: readonly LineTotal[],
  paid?: PaidInOrder,
): Invoice[] {
  const journal = new Journal(catalogs, 0);
  const involved = involvedIn(account, periods);
  for (const [period, bill] of billsOf(catalogs, account, involved, paid)) post(journal, period, bill);

  const open = involved.filter(({ closedUs }) => closedUs === null);
  const openIds = new Set(open.map(({ id }) => id));
  const totals = [
    ...[...stored, ...journal.facts.map(totalOfFact)].filter(({ scope }) => !openIds.has(scope.periodId)),
    ...open.flatMap(({ lines }) => [...lines.values()].map(totalOfLine)),
  ];
  const byPeriod = grouped(totals, ({ scope }) => scope.periodId);
  const byInvoice = grouped(totals, ({ scope }) => scope.invoiceId);
  return periods.map((period) => {
    const billed = new Set(byInvoice.get(period.id)?.map(({ scope }) => scope.periodId));
    return draftOf(period, new Map([...billed].map((id) => [id, byPeriod.get(id) ?? []])));
  });
}

function totalOfLine(line: Line): LineTotal {
  const { quantity, covered, billable, cost, credit } = line.emitted;
  const scope = scopeOf(line.period, line.period, undefined, line);
  return { scope, quantity, covered, billable, cost, credit, wallet: drawnBy(line) };
}

function draftOf(period: Period, totals: ReadonlyMap<string, readonly LineTotal[]>): Invoice {
  const { customer, setAside } = period.account;
  const lines = invoiceLines(period, totals);
  return {
    id: period.id,
    kind: "cycle",
    customer,
    plan: period.planId,
    subscriptionId: period.subscriptionId,
    catalogVersion: period.catalogVersion,
    currency: period.currency,
    status: "draft",
    number: null,
    finalizedAt: null,
    creditNote: false,
    periodStart: formatInstant(period.startUs),
    periodEnd: formatInstant(period.endUs),
    lines,
    total: formatMoney(
      sumOf(lines, (line) => decimal(line.amount)),
      period.currency,
    ),
    unratedEvents: 0,
    ...(period.closedUs === null && { held: setAside === null ? period.held : setAsideFor(setAside) }),
  };
}
