import { excerpt } from "../../../domain/events/index.js";
import { type Decimal, LATEST_US, parseDecimal, parseInstant } from "../../../domain/values/index.js";
import { type DayOrder, dayOrderOf, respellDate } from "../date-spelling.js";
import { DateSurvey } from "../date-survey.js";
import { fileFault } from "../file-fault.js";
import type { Header } from "../find-header.js";
import { moneyOf } from "../money-cell.js";
import { type DecimalMark, respellNumber } from "../number-spelling.js";
import { NumberSurvey, settleMark } from "../number-survey.js";
import type { InvoiceColumns } from "./invoice-columns.js";

export interface Row {
  readonly line: number;
  readonly cells: readonly string[];
  readonly typed?: readonly boolean[];
}

/** The accounting format shows zero as a dash. */
const DASH = /^[-–—]$/;
const MONTH_FIRST = /^(?:\d\d?[-/.]\d{4}|[a-z]{3,9}\.?,?[-/ ](?:\d{4}|\d\d))$/i;
const YEAR_THEN_MONTH = /^(\d{4})[-/.](\d\d?)$/;
/** A smaller number is a spreadsheet's count of days, not of seconds. */
const FIRST_TIME_US = Date.UTC(1990, 0, 1) * 1000;

/** Reads a table's dates and amounts, once all its rows have shown how they are spelled. An empty cell is undefined. */
export class InvoiceCells {
  private readonly marks: ReadonlyMap<number, DecimalMark | undefined>;
  private readonly dayOrder: DayOrder | undefined;

  constructor(
    private readonly header: Header,
    columns: InvoiceColumns,
    rows: readonly Row[],
    private readonly givenOrder: DayOrder | undefined,
  ) {
    const dates = new DateSurvey();
    const numbers = new Map<number, NumberSurvey>();
    for (const column of [columns.total, columns.amount, columns.quantity]) {
      if (column !== undefined) numbers.set(column, new NumberSurvey(header.names[column] as string, "amount"));
    }
    for (const { line, cells, typed } of rows) {
      for (const [column, cell] of cells.entries()) {
        if (cell === "" || typed?.[column]) continue;
        if (numbers.has(column)) numbers.get(column)?.see(moneyOf(cell).number, line);
        else if (column === columns.period_start || column === columns.period_end) dates.seeTime(cell, line);
        else dates.seeProperty(cell);
      }
    }
    const context = { delimiter: header.delimiter, dottedDates: dates.dotted, columns: [...numbers.values()] };
    this.marks = new Map([...numbers].map(([column, survey]) => [column, settleMark(survey, context)]));
    this.dayOrder = givenOrder ?? dates.settle();
  }

  text(row: Row, column: number | undefined): string | undefined {
    const cell = row.cells[column ?? -1]?.trim();
    return cell?.includes("\0") ? this.refuse(row, column as number, "holds a NUL character") : cell || undefined;
  }

  number(row: Row, column: number | undefined): Decimal | undefined {
    const cell = this.text(row, column);
    if (cell === undefined || column === undefined) return undefined;
    const { number } = moneyOf(cell);
    if (DASH.test(number)) return 0n;
    const value = parseDecimal(row.typed?.[column] ? number : respellNumber(number, this.marks.get(column) ?? "."));
    return value ?? this.refuse(row, column, "is not a number");
  }

  /** RFC 3339, or a month as 2026-03. */
  time(row: Row, column: number | undefined): string | undefined {
    const cell = this.text(row, column);
    if (cell === undefined || column === undefined) return undefined;
    const shown = dayOrderOf(cell) ?? "either";
    if (this.givenOrder && shown !== "either" && shown !== this.givenOrder) {
      this.refuse(row, column, `has the ${shown === "dayFirst" ? "day" : "month"} first, unlike the other dates`);
    }
    const firstDay = firstDayOf(cell);
    const time = respellDate(firstDay ?? cell, firstDay ? "dayFirst" : this.dayOrder);
    const us = parseInstant(time) ?? 0;
    if (us >= FIRST_TIME_US && us < LATEST_US) return firstDay ? time.slice(0, 7) : time;
    const isDayNumber = /^\d{5}(?:[.,]\d+)?$/.test(cell);
    const cause = isDayNumber
      ? "is a spreadsheet's day number. Format the column as dates"
      : "is not a date, such as 2026-03-01";
    return this.refuse(row, column, cause);
  }

  refuse({ line, cells }: Row, column: number, cause: string): never {
    const cell = cells[column]?.trim() ? excerpt(cells[column]) : "The cell";
    throw fileFault(
      "invalidInvoice",
      `${cell} in column ${excerpt(this.header.names[column])} on line ${line} ${cause}`,
    );
  }
}

/** Where the cell names only a month, as 2026-03, 03/2026 or Mar-26. */
function firstDayOf(cell: string): string | undefined {
  const [, year, month] = YEAR_THEN_MONTH.exec(cell) ?? [];
  if (year) return `${year}/${month}/1`;
  return MONTH_FIRST.test(cell) ? `1${/^\d+(\D)/.exec(cell)?.[1] ?? " "}${cell}` : undefined;
}
