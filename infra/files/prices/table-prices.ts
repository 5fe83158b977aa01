import { excerpt, Rejection } from "../../../domain/events/index.js";
import { type Decimal, isCurrency, ONE, parseDecimal } from "../../../domain/values/index.js";
import { fileFault } from "../file-fault.js";
import { moneyOf } from "../money-cell.js";
import { isNumber, numberShape, respellNumber } from "../number-spelling.js";
import { NumberSurvey, settleMark } from "../number-survey.js";
import { fold } from "../plan-columns.js";
import type { Table } from "../read-table.js";
import { rowChecker, TOTAL } from "../row-checker.js";
import type { PriceFile, PriceOptions } from "./price-file.js";

interface Row {
  readonly line: number;
  readonly cells: readonly string[];
  readonly typed?: readonly boolean[];
}

const MAX_ROWS = 100_000;
const NO_PRICE = /^[-–—]*$/;
const NAMES_A_UNIT = /(?<![a-z\d])(?:\d+ ?[km]|[km] ?tok\w*|thousand|million|1[,. ]?000(?:[,. ]?000)?)(?![a-z\d])/i;

/** A table with a row for each model, and a column for each of its prices. */
export async function tablePrices(table: Table, options: PriceOptions): Promise<PriceFile> {
  const { names, delimiter } = table.header;
  const rows = await readRows(table);
  const { by, keyColumn } = findKey(names, options.by);
  const columns = priceColumns(names, rows, keyColumn, options);

  const signs = new Set<string>();
  const surveys = columns.map(({ name, column }) => {
    const survey = new NumberSurvey(name, "amount");
    for (const { line, cells, typed } of rows) {
      const { number, sign } = moneyOf(cells[column]);
      if (sign) signs.add(sign);
      if (!typed?.[column] && number !== "") survey.see(number, line);
    }
    return survey;
  });
  const marks = surveys.map((survey) => settleMark(survey, { delimiter, dottedDates: false, columns: surveys }) ?? ".");

  const prices = new Map<string, { line: number; amounts: Map<string, Decimal> }>();
  for (const { line, cells, typed } of rows) {
    const amounts = new Map<string, Decimal>();
    for (const [index, { name, column }] of columns.entries()) {
      const { number } = moneyOf(cells[column]);
      if (isBlank(number)) continue;
      const amount = parseDecimal(typed?.[column] ? number : respellNumber(number, marks[index] ?? "."));
      if (amount === undefined || amount < 0n) {
        const cause = `${excerpt(cells[column])} in column ${excerpt(names[column])} on line ${line} is not a price`;
        throw fileFault("invalidPrice", `${cause}. Mend it, or choose the columns with --column NAME=COLUMN`);
      }
      amounts.set(name, amount);
    }
    const key = (cells[keyColumn] as string).trim();
    if (amounts.size === 0 || TOTAL.test(key)) continue;
    if (key === "") throw fileFault("invalidPrice", `Line ${line} has prices and no ${by}`);
    const earlier = prices.get(key);
    if (earlier && String([...earlier.amounts]) !== String([...amounts])) {
      const cause = `${excerpt(key)} has different prices on lines ${earlier.line} and ${line}`;
      throw fileFault("invalidPrice", `${cause}. Keep one row for each ${by}`);
    }
    prices.set(key, { line, amounts });
  }

  const priced = rows.filter(({ cells }) => prices.has((cells[keyColumn] as string).trim()));
  const valuesOf = (name: string): string[] => {
    const column = names.findIndex((written) => fold(written) === name);
    return priced.map(({ cells }) => cells[column]?.trim() ?? "").filter((cell) => cell !== "");
  };
  return {
    by,
    currency: settleCurrency([...signs, ...valuesOf("currency").map((code) => code.toUpperCase())], options),
    per: settlePer(
      [...valuesOf("per"), ...valuesOf("unit")],
      columns.map(({ column }) => names[column] as string),
      options,
    ),
    rows: new Map([...prices].map(([key, { amounts }]) => [key, amounts])),
  };
}

async function readRows(table: Table): Promise<Row[]> {
  const check = rowChecker(table.header, { fields: {}, properties: [], copies: [] });
  const rows: Row[] = [];
  for await (const batch of table.rows()) {
    for (const { line, cells, typed } of check(batch)) {
      if (cells instanceof Rejection) throw fileFault("malformedFile", `Line ${line}: ${cells.message}`);
      rows.push({ line, cells, typed });
    }
    if (rows.length > MAX_ROWS) throw fileFault("fileTooLarge", "A price file has at most 100,000 rows");
  }
  return rows;
}

function findKey(names: readonly string[], wanted: string | undefined): { by: string; keyColumn: number } {
  const by = wanted ?? "model";
  const exact = names.findIndex((name) => fold(name) === fold(by));
  const keyColumn = exact >= 0 ? exact : names.findIndex((name) => fold(name).split(/[\s_-]+/)[0] === fold(by));
  if (keyColumn >= 0) return { by, keyColumn };
  const cause = `There is no ${by} column. Give --by COLUMN for the one that names the rows`;
  throw fileFault("missingColumn", `${cause}. ${listed(names)}`);
}

function priceColumns(
  names: readonly string[],
  rows: readonly Row[],
  keyColumn: number,
  { columns: wanted, onNotice }: PriceOptions,
): { name: string; column: number }[] {
  const named = names.flatMap((name, column) =>
    name === "" || column === keyColumn || /^(?:per|unit|currency)$/.test(fold(name)) ? [] : { name, column },
  );
  const find = (written: string): number | undefined => {
    const [first, rival] = named.filter(({ name }) => fold(name) === fold(written));
    if (rival) throw fileFault("duplicateColumn", `Two columns are named ${excerpt(written)}. Rename one`);
    return first?.column;
  };
  if (wanted) {
    return [...wanted].map(([name, written]) => {
      const column = find(written);
      if (column !== undefined) return { name, column };
      throw fileFault(
        "unknownColumn",
        `--column ${name}=${written} names a column that is not there. ${listed(names)}`,
      );
    });
  }
  const priced = named.filter(({ column }) => rows.some(({ cells }) => isNumber(moneyOf(cells[column]).number)));
  const others = named.filter((column) => !priced.includes(column)).map(({ name }) => excerpt(name));
  if (others.length > 0) onNotice?.(`columns with no price are left out: ${others.join(", ")}`);
  return priced.map(({ name }) => ({ name, column: find(name) as number }));
}

/** A spreadsheet's error is no gap: the price that it stands for is not known to be absent. */
function isBlank(cell: string): boolean {
  return NO_PRICE.test(cell) || (numberShape(cell) === "gap" && !cell.startsWith("#"));
}

/** `$` and `¥` stand for several currencies, so they leave it to the catalog. */
function settleCurrency(signs: readonly string[], { currency, onNotice }: PriceOptions): string | undefined {
  const all = [...new Set([...signs, ...(currency ? [currency] : [])])];
  const [code, rival] = all.filter(isCurrency);
  const [sign, other] = all.filter((text) => !isCurrency(text));
  const isOfCode = !sign || !code || symbolOf(code) === sign;
  if (rival || other || !isOfCode) {
    throw fileFault("invalidPrice", `The prices are in ${all.map(excerpt).join(" and ")}. A table has one currency`);
  }
  if (sign && !code) onNotice?.(`${excerpt(sign)} is taken for the catalog's currency. Give --currency to name it`);
  return code;
}

function symbolOf(currency: string): string | undefined {
  const format = new Intl.NumberFormat("en", { style: "currency", currency, currencyDisplay: "narrowSymbol" });
  return format.formatToParts(0).find(({ type }) => type === "currency")?.value;
}

/** A price for a million tokens, taken for that of one, would bill a million times too much. */
function settlePer(units: readonly string[], headings: readonly string[], { per, onNotice }: PriceOptions): Decimal {
  const [unit, rival] = new Set(units);
  if (rival !== undefined) {
    throw fileFault("invalidPrice", `Rows are priced per ${excerpt(unit)} and per ${excerpt(rival)}. Use one unit`);
  }
  const stated = /^[1-9]\d*$/.test(unit ?? "") ? parseDecimal(unit) : undefined;
  if (stated !== undefined && per !== undefined && stated !== per) {
    throw fileFault("invalidPrice", `The file's prices are per ${unit}. Leave out --per`);
  }
  const settled = per ?? stated;
  if (settled !== undefined) return settled;
  const hint = [unit ?? "", ...headings].find((text) => NAMES_A_UNIT.test(text.replaceAll("_", " ")));
  if (hint) {
    throw fileFault(
      "ambiguousNumber",
      `${excerpt(hint)} suggests a price for many units. Say how many, as in --per 1000000`,
    );
  }
  onNotice?.("each price is taken to be for one unit. If it is for a million, give --per 1000000");
  return ONE;
}

function listed(names: readonly string[]): string {
  return `The columns are ${names.filter(Boolean).slice(0, 60).map(excerpt).join(", ")}`;
}
