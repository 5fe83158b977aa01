import { COMPARISON_LIMITS, type WrittenInvoice, type WrittenLine } from "../../../domain/comparison/index.js";
import { Rejection } from "../../../domain/events/index.js";
import { type Decimal, formatDecimal, grouped, isCurrency, sumOf } from "../../../domain/values/index.js";
import type { CellRow } from "../cell-splitter.js";
import { fileFault } from "../file-fault.js";
import { moneyOf } from "../money-cell.js";
import type { Table } from "../read-table.js";
import { rowChecker, TOTAL } from "../row-checker.js";
import { InvoiceCells, type Row } from "./invoice-cells.js";
import { type InvoiceColumns, type InvoiceFileOptions, invoiceColumns } from "./invoice-columns.js";

type Head = Omit<WrittenInvoice, "total" | "lines">;

interface Entry {
  readonly row: Row;
  readonly head: Head;
  readonly total: Decimal | undefined;
  readonly amount: Decimal | undefined;
}

const VOID = /^(?:void(?:ed)?|cancell?ed|deleted)$/i;

/** A table with a row for each invoice, or for each line. */
export async function tableInvoices(table: Table, options: InvoiceFileOptions): Promise<WrittenInvoice[]> {
  const columns = invoiceColumns(table.header.names, options);
  const all = await readRows(table, columns);
  const rows = all.filter(({ cells }) => !VOID.test(cells[columns.status ?? -1]?.trim() ?? ""));
  if (rows.length < all.length) options.onNotice?.(`void rows are left out: ${all.length - rows.length}`);
  const cells = new InvoiceCells(table.header, columns, rows, options.dayOrder);
  const entries = rows.map(
    (row): Entry => ({
      row,
      head: headOf(row, columns, cells),
      total: cells.number(row, columns.total),
      amount: cells.number(row, columns.amount),
    }),
  );
  return [...grouped(entries, ({ head }) => JSON.stringify(head)).values()].map((own) =>
    invoiceOf(own, columns, cells),
  );
}

async function readRows(table: Table, { customer, period_start: time }: InvoiceColumns): Promise<Row[]> {
  const check = rowChecker(table.header, { fields: { customer, time }, properties: [], copies: [] });
  const isTotal = ({ cells }: CellRow): boolean =>
    !(cells instanceof Rejection) && TOTAL.test(cells.find(Boolean) ?? "") && !(cells[customer] && cells[time]);
  const rows: Row[] = [];
  for await (const batch of table.rows()) {
    for (const { line, cells, typed } of check(batch.filter((row) => !isTotal(row)))) {
      if (cells instanceof Rejection) throw fileFault("malformedFile", `Line ${line}: ${cells.message}`);
      rows.push({ line, cells, typed });
    }
    if (rows.length > COMPARISON_LIMITS.invoices) {
      throw fileFault("fileTooLarge", "A file has at most 100,000 rows. Export fewer months at a time");
    }
  }
  return rows;
}

function headOf(row: Row, columns: InvoiceColumns, cells: InvoiceCells): Head {
  const stated = cells.text(row, columns.currency)?.toUpperCase();
  if (stated && !isCurrency(stated)) cells.refuse(row, columns.currency as number, "is not a currency, such as USD");
  const { sign = "" } = moneyOf(cells.text(row, columns.total) ?? cells.text(row, columns.amount));
  const periodEnd = cells.time(row, columns.period_end);
  return {
    customer: cells.text(row, columns.customer) ?? cells.refuse(row, columns.customer, "is empty"),
    periodStart: cells.time(row, columns.period_start) ?? cells.refuse(row, columns.period_start, "is empty"),
    periodEnd: periodEnd && periodEnd.length > "2026-03".length ? periodEnd : undefined,
    currency: stated ?? (isCurrency(sign) ? sign : undefined),
    reference: cells.text(row, columns.invoice),
  };
}

/** Where rows are lines with an `amount`, `total` is the invoice's, given once or on each row. Otherwise rows add up. */
function invoiceOf(entries: readonly Entry[], columns: InvoiceColumns, cells: InvoiceCells): WrittenInvoice {
  const hasLines = (columns.line ?? columns.charge ?? columns.invoice) !== undefined;
  const hasAmounts = columns.amount !== undefined && (hasLines || columns.total === undefined);
  const totals = hasAmounts ? entries.filter(({ total }) => total !== undefined) : [];
  const rival = totals.find(({ total }) => total !== totals[0]?.total);
  // A total that equals each row's amount is the line's own.
  if (rival && totals.some(({ total, amount }) => total !== amount)) {
    const remedy = "Give each invoice its number in a column named invoice";
    cells.refuse(rival.row, columns.total as number, `is not the total on line ${totals[0]?.row.line}. ${remedy}`);
  }
  const items = entries.flatMap(({ row, total, amount }) => {
    const own = hasAmounts ? amount : total;
    if (own !== undefined) return { row, amount: own };
    return totals.length > 0
      ? []
      : cells.refuse(row, (hasAmounts ? columns.amount : columns.total) as number, "is empty");
  });
  const isOwnTotals = totals.length === items.length && totals.every(({ total, amount }) => total === amount);
  const total = totals[0]?.total === undefined || isOwnTotals ? sumOf(items, ({ amount }) => amount) : totals[0].total;
  const lines = items.flatMap(({ row, amount }): WrittenLine | [] => {
    const [code, quantity] = [cells.text(row, columns.charge), cells.number(row, columns.quantity)];
    const name = cells.text(row, columns.line) ?? code;
    if (name === undefined) return [];
    return {
      name,
      code,
      quantity: quantity === undefined ? undefined : formatDecimal(quantity),
      amount: formatDecimal(amount),
    };
  });
  return { ...(entries[0] as Entry).head, total: formatDecimal(total), lines };
}
