import type { Period } from "../../domain/accounts/index.js";
import type { Invoice, InvoiceLine, LineTotal } from "../../domain/invoicing/index.js";
import { type Decimal, decimal, grouped, roundMoney, sumOf } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import { type ContextTotal, loadTotals } from "../history/index.js";
import type { Books, Page } from "./books.js";
import { isEntryLine } from "./check-entries.js";
import type { Contracts, SectionRow } from "./contracts.js";
import type { Findings } from "./discrepancy.js";

/**
 * Holds each final invoice to the sink's sums, which are held to the facts, and those to the rules. A customer
 * whose sums are damaged is passed over. Returns the number of invoices.
 */
export async function checkInvoices(
  { tx, periods, horizon }: Page,
  findings: Findings,
  contracts: Contracts,
): Promise<number> {
  const closed = new Map(periods.filter(({ closedUs }) => closedUs !== null).map((period) => [period.id, period]));
  const rows = await builder(tx)
    .selectFrom("invoices")
    .select(["id", "document"])
    .$narrowType<{ document: Invoice }>()
    .where("id", "=", anyOf([...closed.keys()]))
    .orderBy("number")
    .execute();
  const finals = rows.map((row) => ({ ...row, period: closed.get(row.id) as Period }));
  const sections = [...closed.values()].filter(
    ({ kind, payer, invoiced }) => kind === "cycle" && payer !== null && invoiced,
  );
  const read = [...finals.map(({ period }) => period), ...sections];
  const totals = await loadTotals(
    tx,
    [...new Set(read.map(({ account }) => account.customer))],
    read.map(({ id }) => id),
  );
  const all = [...totals.values()].flat();
  const byInvoice = grouped(all, ({ scope }) => scope.invoiceId);
  const byPeriod = grouped(all, ({ scope }) => scope.periodId);
  for (const { period, document } of finals) {
    const { customer } = period.account;
    if (findings.hasFor(customer, "sumsMismatch")) continue;
    const billed = byInvoice.get(period.id) ?? [];
    const { announced, stored } = countsOf(billed);
    findings.compare(
      "invoiceMismatch",
      { customer, period },
      ["Facts that the close announced", announced],
      ["stored", stored],
    );
    const periodIds = new Set(billed.map(({ scope }) => scope.periodId));
    for (const { corrects } of document.lines) if (corrects) periodIds.add(corrects.invoiceId);
    compareLines(
      findings,
      period,
      document,
      [...periodIds].flatMap((id) => byPeriod.get(id) ?? []),
    );
    compareMembers(findings, contracts, period, document);
    compareCorrections(findings, contracts, period, document);
  }
  for (const period of sections) {
    const billed = byInvoice.get(period.id) ?? [];
    const isStored = countsOf(billed).announced === countsOf(billed).stored && !horizon.unstored.has(period.id);
    if (!isStored || findings.hasFor(period.account.customer, "sumsMismatch")) continue;
    const periodIds = new Set(billed.map(({ scope }) => scope.periodId));
    const related = [...periodIds].flatMap((id) => byPeriod.get(id) ?? []);
    compareSection(findings, contracts.sections.get(period.id), period, related);
  }
  return finals.length;
}

function countsOf(billed: readonly ContextTotal[]): { announced: number; stored: number } {
  return {
    announced: billed.reduce((most, total) => Math.max(most, total.announced ?? -1), -1),
    stored: billed.reduce((count, { kind, facts }) => count + (kind === "periodClosed" ? 0 : facts), 0),
  };
}

export async function checkNumbers({ tx, scope }: Books, findings: Findings): Promise<void> {
  if (scope.customer !== undefined) return;
  const { last, count } = await builder(tx)
    .selectFrom("invoices")
    .select(({ fn }) => [fn.max("number").as("last"), fn.countAll<number>().as("count")])
    .executeTakeFirstOrThrow();
  findings.compare("invoiceMismatch", { customer: null }, ["Invoice numbers given", last ?? 0], ["invoices", count]);
}

const sumOfLines = (lines: readonly InvoiceLine[]): Decimal => sumOf(lines, ({ amount }) => decimal(amount));

/** It moves a total from a member to its payer, and is on no invoice. */
const isTransfer = ({ scope: { lineKind, group } }: LineTotal): boolean =>
  isEntryLine(lineKind, group) && (group.payer ?? group.members) !== undefined;

/** What is billed in the period: an own line goes by its id, and the facts that correct a period by that period's. */
function billedIn({ id }: Period, totals: readonly LineTotal[]): Map<string | null, LineTotal[]> {
  const billed = totals.filter(
    (each) => each.scope.invoiceId === id && each.scope.lineId !== null && !isTransfer(each),
  );
  return grouped(billed, ({ scope }) => (scope.periodId === id ? scope.lineId : scope.periodId));
}

/** What `here` adds to the rounded lines of a period that it corrects, or is worth by itself. */
function amountOf(
  { id, startUs, currency }: Period,
  here: readonly LineTotal[],
  totals: readonly LineTotal[],
): Decimal {
  const rounded = (some: readonly LineTotal[]): Decimal =>
    sumOf(
      grouped(some, ({ scope }) => scope.lineId).values(),
      (line) =>
        roundMoney(
          sumOf(line, ({ cost }) => cost),
          currency,
        ) - sumOf(line, ({ credit }) => credit),
    );
  const corrected = here[0]?.scope.periodId ?? id;
  const before = (corrected === id ? [] : totals).filter(
    ({ scope }) =>
      scope.periodId === corrected &&
      (scope.invoiceId === corrected || (scope.invoiceId !== id && scope.billedStartUs < startUs)),
  );
  return rounded([...before, ...here]) - rounded(before);
}

/** A member's closed period, against the row from which its payer's invoice has it. */
function compareSection(
  findings: Findings,
  row: SectionRow | undefined,
  period: Period,
  totals: readonly ContextTotal[],
): void {
  const place = { customer: period.account.customer, period };
  if (
    !findings.compare("sectionMismatch", place, ["Invoices that must have the cycle", 1], ["have it", row ? 1 : 0]) ||
    !row
  )
    return;
  const parts = [...billedIn(period, totals).values()];
  const corrections = parts.filter(([first]) => first?.scope.periodId !== period.id);
  const worth = (some: readonly LineTotal[][]): Decimal => sumOf(some, (here) => amountOf(period, here, totals));
  const { announced } = countsOf(totals.filter(({ scope }) => scope.invoiceId === period.id));
  findings.compare("sectionMismatch", place, ["The facts' amount", worth(parts)], ["the section's", row.total]);
  findings.compare(
    "sectionMismatch",
    place,
    ["The facts' corrections", worth(corrections)],
    ["the section's", row.corrections],
  );
  findings.compare(
    "sectionMismatch",
    place,
    ["Facts that the close announced", announced],
    ["the section's", row.factCount],
  );
}

function compareMembers(findings: Findings, { hosted }: Contracts, period: Period, invoice: Invoice): void {
  if (period.payer !== null) return;
  const sections = grouped(hosted.get(period.id) ?? [], ({ customer }): string | undefined => customer);
  const shown = grouped(invoice.lines, ({ customer }) => customer);
  shown.delete(undefined);
  for (const member of new Set([...sections.keys(), ...shown.keys()])) {
    findings.compare(
      "sectionMismatch",
      { customer: period.account.customer, period },
      [`The sections of ${member}`, sumOf(sections.get(member) ?? [], ({ total }) => total)],
      ["its lines on the invoice", sumOfLines(shown.get(member) ?? [])],
    );
  }
}

/** What the close recorded that it corrects of an invoice with a credit note, less what that moved in shared money, against its lines. */
function compareCorrections(findings: Findings, { items, settled }: Contracts, period: Period, invoice: Invoice): void {
  const { customer } = period.account;
  const rows = (settled.get(customer) ?? []).filter(({ periodId }) => periodId === period.id);
  const earlier = (items.get(customer) ?? []).filter(({ createdUs }) => createdUs <= (period.closedUs as number));
  for (const [family, notes] of grouped(earlier, ({ note }) => note?.family)) {
    if (family === undefined || family === period.id) continue;
    const recorded = sumOf(rows, ({ kind, subject, amount }) => {
      if (kind === "shifted" && subject === family) return -amount;
      return kind === "correction" && notes.some(({ id }) => id === subject) ? amount : 0n;
    });
    const lines = invoice.lines.filter(({ kind, corrects }) => kind !== "creditNote" && corrects?.invoiceId === family);
    findings.compare(
      "settledMismatch",
      { customer, period },
      [`The invoice's corrections to ${family}`, sumOfLines(lines)],
      ["those recorded", recorded],
    );
  }
}

function compareLines(findings: Findings, period: Period, invoice: Invoice, totals: readonly LineTotal[]): void {
  const { id, account, payer } = period;
  const facts = billedIn(period, totals);
  const shown = grouped(
    invoice.lines.filter(({ customer }) => payer !== null || customer === undefined),
    (line): string | null => (facts.has(line.id) ? line.id : (line.corrects?.invoiceId ?? line.id)),
  );
  for (const key of new Set([...facts.keys(), ...shown.keys()])) {
    const [here, lines] = [facts.get(key) ?? [], shown.get(key) ?? []];
    const isOwn = !lines[0]?.corrects && (here[0]?.scope.periodId ?? id) === id;
    const place = {
      customer: account.customer,
      period,
      lineId: lines[0]?.id ?? key,
      charge: isOwn ? (here[0]?.scope ?? lines[0])?.charge : null,
    };
    const amount = ["The facts' amount", amountOf(period, here, totals)] as const;
    const agrees = findings.compare("invoiceMismatch", place, amount, ["the invoice's", sumOfLines(lines)]);
    if (!agrees || !isOwn || (lines[0] ?? here[0]?.scope)?.meter === null) continue;
    const quantity = ["The facts' quantity", sumOf(here, (total) => total.quantity)] as const;
    findings.compare("invoiceMismatch", place, quantity, [
      "the invoice's",
      sumOf(lines, (line) => decimal(line.quantity)),
    ]);
  }
  const total = ["The sum of the lines", sumOfLines(invoice.lines)] as const;
  findings.compare("invoiceMismatch", { customer: account.customer, period }, total, [
    "the invoice's total",
    decimal(invoice.total),
  ]);
}
