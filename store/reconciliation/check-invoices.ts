import type { Period } from "../../domain/accounts/period.js";
import type { Invoice, InvoiceLine } from "../../domain/invoicing/invoice.js";
import { invoiceLines } from "../../domain/invoicing/invoice-lines.js";
import { groupTotals, type LineTotal } from "../../domain/invoicing/line-total.js";
import { type Decimal, decimal, sumOf } from "../../domain/values/decimal.js";
import { loadTotals } from "../fact-totals.js";
import type { Books } from "./books.js";
import type { Findings } from "./discrepancy.js";

interface FinalRow {
  readonly id: string;
  readonly document: Invoice;
  readonly announced: number | null;
  readonly stored: number | null;
}

/** Builds each final invoice again from the sink's sums, which are checked against the facts. Returns their number. */
export async function checkInvoices({ tx, scope, periods }: Books, findings: Findings): Promise<number> {
  const closed = new Map(periods.filter(({ closedUs }) => closedUs !== null).map((period) => [period.id, period]));
  const rows = await tx.query<FinalRow>(
    `select i.id, i.document, announced, stored from invoices i
     left join (
       select invoice_id, max(fact_count) as announced,
              sum(t.facts) filter (where kind <> 'periodClosed')::bigint as stored
       from fact_contexts c join fact_totals t on t.context_id = c.id
       where $2::text is null or customer = $2 group by invoice_id
     ) billed on billed.invoice_id = i.id
     where i.id = any($1::uuid[]) order by i.number`,
    [[...closed.keys()], scope.customer ?? null],
  );
  const finals = rows.map((row) => ({ ...row, period: closed.get(row.id) as Period }));
  const totals = await loadTotals(
    tx,
    [...new Set(finals.map(({ period }) => period.account.customer))],
    finals.map(({ id }) => id),
  );
  for (const { period, document, announced, stored } of finals) {
    const { customer } = period.account;
    const count = ["Facts that the close announced", announced ?? -1] as const;
    findings.compare("invoiceMismatch", { customer, period }, count, ["stored", stored ?? 0]);
    compareLines(findings, period, document, totals.get(customer) ?? []);
  }
  if (scope.customer === undefined) {
    const [numbers] = await tx.query<{ last: number; count: number }>(
      "select coalesce(max(number), 0) as last, count(*) from invoices",
    );
    const { last = 0, count = 0 } = numbers ?? {};
    findings.compare("invoiceMismatch", { customer: null }, ["Invoice numbers given", last], ["invoices", count]);
  }
  return finals.length;
}

function compareLines(findings: Findings, period: Period, invoice: Invoice, totals: readonly LineTotal[]): void {
  const byPeriod = groupTotals(totals, "periodId");
  const billed = totals.filter(({ scope }) => scope.invoiceId === period.id).map(({ scope }) => scope.periodId);
  const built = invoiceLines(period, new Map(billed.map((id) => [id, byPeriod.get(id) ?? []])));
  const byId = (lines: readonly InvoiceLine[]): Map<string, InvoiceLine> =>
    new Map(lines.map((line) => [line.id, line]));
  const figure = (text: string | undefined): Decimal => decimal(text ?? "0");
  const [expected, actual] = [byId(built), byId(invoice.lines)];
  const { customer } = period.account;
  for (const lineId of new Set([...expected.keys(), ...actual.keys()])) {
    const [wanted, found] = [expected.get(lineId), actual.get(lineId)];
    const place = { customer, period, lineId, charge: (wanted ?? found)?.charge };
    for (const name of ["amount", "quantity"] as const) {
      const facts = [`The facts' ${name}`, figure(wanted?.[name])] as const;
      if (!findings.compare("invoiceMismatch", place, facts, ["the invoice's", figure(found?.[name])])) break;
    }
  }
  const total = ["The sum of the lines", sumOf(invoice.lines, (line) => figure(line.amount))] as const;
  findings.compare("invoiceMismatch", { customer, period }, total, ["the invoice's total", figure(invoice.total)]);
}
