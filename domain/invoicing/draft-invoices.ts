import {
  type Account,
  drawnBy,
  isSection,
  Journal,
  type Line,
  type Period,
  scopeOf,
  sidesOf,
} from "../accounts/index.js";
import { setAsideFor } from "../billing/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import { type Dealings, postEntries, type Settlement, Settler } from "../contracts/index.js";
import { decimal, formatMoney, grouped, sumOf } from "../values/index.js";
import { billsOf, involvedIn, type PaidInOrder } from "./bills-of.js";
import { correctedBy, entryLines, shownPeriod } from "./entry-lines.js";
import type { Invoice, InvoiceLine } from "./invoice.js";
import { invoiceLines } from "./invoice-lines.js";
import { type LineTotal, totalOfFact } from "./line-total.js";
import { post } from "./post.js";

export interface Drafting {
  readonly paid?: PaidInOrder;
  /** Missing where the account has nothing but cycles. */
  readonly dealings?: Dealings;
  /** By the id of a payer's period: the invoices that its members would have had. */
  readonly members?: ReadonlyMap<string, readonly Invoice[]>;
}

/**
 * The invoices of these periods of one account. An open period's own lines are its bill. Those of a closed one, and all
 * adjustments, are the sums of the `stored` facts. It uses the account up, since bills are posted in it.
 */
export function draftInvoices(
  catalogs: CatalogHistory,
  account: Account,
  periods: readonly Period[],
  stored: readonly LineTotal[],
  drafting: Drafting = {},
): { invoices: Invoice[]; settlements: ReadonlyMap<Period, Settlement> } {
  const journal = new Journal(catalogs, 0);
  const involved = involvedIn(account, periods);
  const bills = billsOf(catalogs, account, involved, drafting.paid);
  const { dealings } = drafting;
  const settlements = dealings ? new Settler(catalogs, account, bills, dealings).settlements : new Map();
  for (const [period, bill] of bills) post(journal, period, bill);
  for (const [period, { entries }] of settlements) postEntries(journal, period, entries);

  // One that has just closed has its lines before the sink has its facts.
  const announced = new Set(stored.flatMap(({ scope }) => (scope.lineId === null ? scope.periodId : [])));
  const unstored = periods.filter(
    ({ id, closedUs, billedIn }) => closedUs !== null && billedIn === null && !announced.has(id),
  );
  const open = [...involved.filter(({ closedUs }) => closedUs === null), ...unstored];
  const openIds = new Set(open.map(({ id }) => id));
  const totals = [
    ...[...stored, ...journal.facts.map(totalOfFact)].filter(({ scope }) => !openIds.has(scope.periodId)),
    ...open.flatMap(({ lines }) => [...lines.values()].map(totalOfLine)),
  ];
  const byPeriod = grouped(totals, ({ scope }) => scope.periodId);
  const byInvoice = grouped(totals, ({ scope }) => scope.invoiceId);
  const invoices = periods.map((period) => {
    const billed = new Set(byInvoice.get(period.id)?.map(({ scope }) => scope.periodId));
    return draftOf(period, new Map([...billed].map((id) => [id, byPeriod.get(id) ?? []])), drafting);
  });
  return { invoices, settlements };
}

function totalOfLine(line: Line): LineTotal {
  const { quantity, covered, billable, cost, credit } = line.emitted;
  const scope = scopeOf(line.period, line.period, undefined, line);
  return { scope, quantity, covered, billable, cost, credit, wallet: drawnBy(line) };
}

function draftOf(period: Period, totals: ReadonlyMap<string, readonly LineTotal[]>, drafting: Drafting): Invoice {
  const { id, currency, account } = period;
  const { items = [], hosts } = drafting.dealings ?? {};
  const members = (drafting.members?.get(id) ?? []).map((member) => member.lines);
  const { charging, settling } = entryLines(period, totals.get(id) ?? [], items);
  const lines = [...invoiceLines(period, totals), ...charging, ...members.flat(), ...settling];
  const total = sumOf(lines, (line) => decimal(line.amount));
  const { planId, subscriptionId } = account.periods.find((each) => each.id === period.cycleId) ?? period;
  const item = period.kind === "cycle" ? undefined : items.find((each) => each.period.id === id);
  const givesBack = period.kind === "cycle" && period.dueAtStart && total < 0n;
  const corrects = item?.note
    ? correctedBy(item)
    : givesBack
      ? (lines.find((line) => line.corrects)?.corrects ?? refundedBy(period))
      : undefined;
  const held = account.setAside === null ? period.held : setAsideFor(account.setAside);
  return {
    id,
    kind: givesBack ? "creditNote" : period.kind,
    customer: period.payer ?? account.customer,
    plan: planId,
    subscriptionId,
    catalogVersion: period.catalogVersion,
    currency,
    status: "draft",
    number: null,
    finalizedAt: null,
    creditNote: false,
    ...(corrects && { corrects }),
    ...shownPeriod(item?.kind === "threshold" ? { startUs: period.startUs, endUs: item.timeUs } : period),
    lines: period.payer === null ? lines : lines.map((line) => asMember(line, account.customer, hosts)),
    total: formatMoney(total, currency),
    unratedEvents: 0,
    ...(period.closedUs === null && {
      held:
        held && isSection(period) ? `${account.customer}: ${held}` : (held ?? heldMember(drafting.members?.get(id))),
    }),
  };
}

function refundedBy(cycle: Period): Invoice["corrects"] {
  const side = sidesOf(cycle).find(({ invoiced }) => invoiced);
  return side && { invoiceId: side.id, ...shownPeriod(side) };
}

/** What it corrects was on its payer's invoice. */
function asMember(line: InvoiceLine, customer: string, hosts: Dealings["hosts"] | undefined): InvoiceLine {
  const invoiceId = hosts?.get(line.corrects?.invoiceId ?? "");
  return { ...line, ...(line.corrects && invoiceId && { corrects: { ...line.corrects, invoiceId } }), customer };
}

function heldMember(members: readonly Invoice[] = []): string | null {
  const member = members.find(({ held }) => held);
  return member ? `A cycle in the account tree is held. Of ${member.held}` : null;
}
