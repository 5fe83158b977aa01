import type { Account } from "../accounts/account.js";
import { Journal } from "../accounts/journal.js";
import type { Line } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import type { CatalogHistory } from "../catalog/catalog-history.js";
import { formatMoney } from "../values/currency.js";
import { decimal, sumOf } from "../values/decimal.js";
import { formatInstant } from "../values/instant.js";
import { drawnBy, refund } from "../wallet/draws.js";
import { applyTerms } from "./apply-terms.js";
import type { Invoice } from "./invoice.js";
import { invoiceLines } from "./invoice-lines.js";
import { byLine, groupTotals, type LineTotal, totalOfFact } from "./line-total.js";

/**
 * The invoices of these periods of one account, from the totals of its stored facts and what closing would add to
 * them. It uses the account up: open periods are closed in it, in order, so that no grant is spent twice.
 */
export function draftInvoices(
  catalogs: CatalogHistory,
  account: Account,
  periods: readonly Period[],
  stored: readonly LineTotal[],
): Invoice[] {
  const journal = new Journal(catalogs, 0);
  const open = account.periods.filter((period) => period.stored && period.closedUs === null);
  const storedLines = byLine(stored);
  for (const period of open) {
    for (const line of period.lines.values()) rewindTo(journal, line, storedLines.get(line.id));
  }
  for (const period of open.sort((a, b) => a.startUs - b.startUs)) applyTerms(journal, period);

  const totals = [...stored, ...journal.facts.map(totalOfFact)];
  const byPeriod = groupTotals(totals, "periodId");
  const byInvoice = groupTotals(totals, "invoiceId");
  return periods.map((period) => {
    const billed = new Set(byInvoice.get(period.id)?.map(({ scope }) => scope.periodId));
    return draftOf(period, new Map([...billed].map((id) => [id, byPeriod.get(id) ?? []])));
  });
}

/** Puts a line's cost where its stored facts have it. The live counter may be ahead of them, and never decides a bill. */
function rewindTo(journal: Journal, line: Line, stored: LineTotal | undefined): void {
  line.emitted = { ...line.emitted, cost: stored?.cost ?? 0n };
  if (stored === undefined) line.tally.count = 0;
  refund(journal, line, drawnBy(line) - (stored?.wallet ?? 0n));
}

function draftOf(period: Period, totals: ReadonlyMap<string, readonly LineTotal[]>): Invoice {
  const lines = invoiceLines(period, totals);
  return {
    id: period.id,
    customer: period.account.customer,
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
  };
}
