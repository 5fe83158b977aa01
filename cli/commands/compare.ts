import { type Command, InvalidArgumentError, Option } from "commander";
import { COMPARISON_LIMITS, type WrittenInvoice } from "../../domain/comparison/index.js";
import { codeOf, formatDecimal, MeterlineError, parseDecimal, parseInstant } from "../../domain/values/index.js";
import type { DayOrder } from "../../infra/files/date-spelling.js";
import { respellNumber } from "../../infra/files/number-spelling.js";
import type { Client, Schemas } from "../../sdk/client/index.js";
import { comparisonText } from "../comparison-text.js";
import { EXIT } from "../exit-status.js";
import { addPair } from "../option-pairs.js";
import { print, tell } from "../output.js";
import { textBody } from "../request-sized.js";
import { openInput } from "../spooled-input.js";
import { type ApiOptions, apiCommand, withApi } from "../with-api.js";

interface CompareOptions extends ApiOptions {
  readonly tolerance: string;
  readonly onlyListed?: boolean;
  readonly from?: number;
  readonly to?: number;
  readonly map?: ReadonlyMap<string, string>;
  readonly line?: ReadonlyMap<string, string>;
  readonly sheet?: string;
  readonly dates?: keyof typeof DAY_ORDERS;
}

/** A file's requests: one, or one for each order of day and month, with the refusal for when neither fits better. */
interface Readings {
  readonly bodies: readonly string[];
  readonly refusal?: MeterlineError;
}

const DAY_ORDERS = { "day-first": "dayFirst", "month-first": "monthFirst" } as const;

export function addCompare(program: Command): void {
  apiCommand(
    program,
    "compare <file>",
    "compare another system's invoices with ours: CSV, .xlsx, or Stripe or Lago JSON",
  )
    .option("--tolerance <amount>", "the largest difference that agrees", amount, "0.01")
    .option("--only-listed", "leave out our invoices that the file lacks")
    .option("--from <time>", "only the file's periods that start at or after this", time)
    .option("--to <time>", "only the file's periods that start before this", time)
    .option("--map <field=column>", "read a field from this column; repeatable", addPair("FIELD=COLUMN"))
    .option("--line <text=charge>", "their lines with this text are our charge; repeatable", addPair("TEXT=CHARGE"))
    .option("--sheet <name>", "the sheet to read, if the file is a workbook")
    .addOption(new Option("--dates <order>", "how to read 01/03/2026").choices(Object.keys(DAY_ORDERS)))
    .action(run);
}

function amount(text: string): string {
  const value = /^[1-9]\d{0,2},\d{3}$/.test(text) ? undefined : parseDecimal(respellNumber(text, "."));
  if (value !== undefined && value >= 0n) return formatDecimal(value);
  throw new InvalidArgumentError("Expected an amount of 0 or more, such as 0.01.");
}

function time(text: string): number {
  const us = /^\d{4}-/.test(text) ? startOf(text) : undefined;
  if (us !== undefined) return us;
  throw new InvalidArgumentError("Expected a time such as 2026-03-01 or 2026-03-01T12:00:00Z.");
}

function startOf(text: string): number | undefined {
  return parseInstant(text) ?? parseInstant(`${text}-01`);
}

async function run(file: string, options: CompareOptions): Promise<void> {
  const readings = await read(file, options);
  const comparison = await withApi(options, (client) => compare(client, readings), { invoicing: true });
  print(options, comparison, comparisonText);
  if (!comparison.agrees) process.exitCode = EXIT.attention;
}

async function read(file: string, options: CompareOptions): Promise<Readings> {
  const { readInvoices } = await import("../../infra/files/invoices/read-invoices.js");
  const { path, name } = await openInput(file);
  const notices = new Set<string>();
  async function bodyOf(dayOrder: DayOrder | undefined): Promise<string> {
    const onNotice = (text: string): unknown => notices.add(`${name}: ${text}`);
    return requestOf(await readInvoices(path, name, { ...options, dayOrder, onNotice }), options);
  }
  try {
    return { bodies: [await bodyOf(options.dates && DAY_ORDERS[options.dates])] };
  } catch (error) {
    if (codeOf(error) !== "ambiguousDate") throw error;
    const refusal = new MeterlineError("ambiguousDate", `${(error as Error).message}, or give --dates`);
    // The bounds would cut the two readings differently.
    if ((options.from ?? options.to) !== undefined) throw refusal;
    return { bodies: [await bodyOf("dayFirst"), await bodyOf("monthFirst")], refusal };
  } finally {
    for (const notice of notices) tell(notice);
  }
}

function requestOf(all: readonly WrittenInvoice[], options: CompareOptions): string {
  const { from = -Infinity, to = Infinity, tolerance, onlyListed } = options;
  const codes = [...(options.line ?? [])].map(([text, code]) => ({ text: text.toLowerCase(), code }));
  const invoices = all
    .filter(({ periodStart }) => (startOf(periodStart) ?? 0) >= from && (startOf(periodStart) ?? 0) < to)
    .map((invoice) => ({
      ...invoice,
      lines: invoice.lines?.map((line) => {
        return { ...line, code: codes.find(({ text }) => line.name.toLowerCase().includes(text))?.code ?? line.code };
      }),
    }));
  if (invoices.length === 0) throw new MeterlineError("emptyFile", "No period in the file lies within --from and --to");
  const body = JSON.stringify({ invoices, tolerance, onlyListed });
  if (invoices.length <= COMPARISON_LIMITS.invoices && Buffer.byteLength(body) <= COMPARISON_LIMITS.bytes) return body;
  const cause = "One comparison takes at most 100,000 invoices, and 20 MB of their lines";
  throw new MeterlineError("fileTooLarge", `${cause}. Choose fewer months with --from and --to`);
}

/** Periods that all start on the 1st never show the order of day and month, but our own periods can. */
async function compare(client: Client, { bodies, refusal }: Readings): Promise<Schemas["Comparison"]> {
  const [first, second] = bodies as [string, string?];
  if (second === undefined) return client.post("/comparisons", textBody(first));
  const [dayFirst, monthFirst] = [await tryReading(client, first), await tryReading(client, second)];
  if (dayFirst.fits === monthFirst.fits) throw refusal;
  const isDayFirst = dayFirst.fits > monthFirst.fits;
  tell(`Dates are read with the ${isDayFirst ? "day" : "month"} first, since our periods start on those days`);
  return (isDayFirst ? dayFirst : monthFirst).comparison;
}

/** With the number of the file's periods that start on the same day as one of ours. */
async function tryReading(client: Client, body: string): Promise<{ comparison: Schemas["Comparison"]; fits: number }> {
  const comparison = await client.post("/comparisons", textBody(body));
  const dayOf = ({ periodStart }: { periodStart: string }): string => periodStart.slice(0, 10);
  const days = new Set((JSON.parse(body).invoices as WrittenInvoice[]).map(dayOf));
  const matched = comparison.periods.filter(({ ours, theirs }) => ours !== null && theirs !== null);
  return { comparison, fits: matched.filter((period) => days.has(dayOf(period))).length };
}
