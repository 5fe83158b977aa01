import { z } from "zod";
import { instantSchema } from "../../domain/documents/index.js";
import { type Accrual, byDay, countedOnce } from "../../domain/overview/index.js";
import {
  byKey,
  DAY_US,
  type Decimal,
  formatDecimal,
  formatInstant,
  grouped,
  MeterlineError,
  sumOf,
} from "../../domain/values/index.js";
import { historyIn } from "../history/index.js";
import { readLag } from "../lanes/index.js";
import type { Needs } from "../needs.js";
import { readAccruals, refreshAccruals } from "./overview-accruals.js";

const DEFAULT_DAYS = 30;
const MAX_DAYS = 732;

export const spanSchema = z.object({
  from: instantSchema.optional().describe(`Taken back to the start of its UTC day. By default ${DEFAULT_DAYS} days`),
  to: instantSchema.optional().describe("Taken on to the start of a UTC day. By default now"),
});

const decimalText = z.string().meta({ format: "decimal" });
const series = { total: decimalText, daily: z.array(decimalText).describe("One for each of `days`") };

export const overviewSchema = z
  .object({
    days: z.array(z.iso.date()).describe("UTC days of event time"),
    revenue: z
      .array(
        z.object({
          currency: z.string(),
          total: decimalText.describe("Before credit"),
          credit: decimalText,
          invoiced: decimalText.describe("The total less the credit"),
          meters: z.array(z.object({ meter: z.string().nullable().describe("Null for fees and the like"), ...series })),
        }),
      )
      .describe("The lines of the invoices, drafts included, on the days that they are for"),
    usage: z.array(z.object({ meter: z.string(), ...series })).describe("The change in each meter's quantity"),
    staleInvoices: z
      .int()
      .describe("Those whose fees, terms and rounding are not up to date here. Each request reckons more"),
    events: z.object({ read: z.int(), daily: z.array(z.int()) }),
    reasons: z
      .array(z.object({ status: z.enum(["unrated", "duplicate", "rejected"]), reason: z.string(), count: z.int() }))
      .describe("The events that are not rated, by their latest verdict"),
    lag: z.int(),
    lanes: z.array(z.object({ lane: z.int(), records: z.int(), facts: z.int(), stopped: z.string().nullable() })),
  })
  .meta({ id: "Overview" });

export type Overview = z.output<typeof overviewSchema>;

type Day = Omit<Accrual, "toUs"> & { readonly currency: string };

/** The sinks' daily sums of what events cost, and what each period's invoices add to those. */
export async function readOverview(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment" | "log">,
  span: z.output<typeof spanSchema>,
): Promise<Overview> {
  const toUs = Math.ceil((span.to ?? runtime.clock.nowUs() + 1) / DAY_US) * DAY_US;
  const fromUs = Math.floor((span.from ?? toUs - DEFAULT_DAYS * DAY_US) / DAY_US) * DAY_US;
  const length = (toUs - fromUs) / DAY_US;
  if (length < 1 || length > MAX_DAYS) {
    throw new MeterlineError("invalidRequest", `from must be 1 to ${MAX_DAYS} days before to`);
  }
  const params = [formatInstant(fromUs), formatInstant(toUs)];
  const staleInvoices = await refreshAccruals(runtime, { fromUs, toUs });
  const { totals, accruals, records, reasons } = await runtime.db.transaction(
    async (tx) => ({
      totals: await historyIn(tx).totals.byDay({ fromUs, toUs }),
      accruals: await readAccruals(tx, { fromUs, toUs }),
      records: await historyIn(tx).events.countByDay({ fromUs, toUs }),
      reasons: await tx.query<Overview["reasons"][number]>(
        `select status, code as reason, sum(records)::bigint as count from daily_verdicts where day >= $1 and day < $2
         group by status, code having sum(records) > 0 order by count desc, status, code`,
        params,
      ),
    }),
    { snapshot: true },
  );

  const daysUs = Array.from({ length }, (_, index) => fromUs + index * DAY_US);
  const none = { cost: 0n, credit: 0n, quantity: 0n };
  const accrued = accruals.flatMap(({ currency, ...accrual }) =>
    byDay(accrual, currency, { fromUs, toUs }).map((day): Day => ({ ...day, currency })),
  );
  const money = [
    ...totals.map(({ dayUs, currency, meter, cost }): Day => ({ ...none, fromUs: dayUs, currency, meter, cost })),
    ...accrued,
  ];
  const quantities = [
    ...countedOnce(totals).map(
      ({ dayUs, meter, quantity }): Day => ({ ...none, fromUs: dayUs, currency: "", meter, quantity }),
    ),
    ...accrued.filter(({ quantity }) => quantity !== 0n),
  ];
  function seriesOf(rows: readonly Day[], field: "cost" | "quantity"): { total: string; daily: string[] } {
    const sums = new Map<number, Decimal>();
    for (const row of rows) sums.set(row.fromUs, (sums.get(row.fromUs) ?? 0n) + row[field]);
    const daily = daysUs.map((dayUs) => formatDecimal(sums.get(dayUs) ?? 0n));
    return { total: formatDecimal(sumOf(sums.values(), (value) => value)), daily };
  }
  return {
    days: daysUs.map((dayUs) => formatInstant(dayUs).slice(0, 10)),
    revenue: groupsOf(money, "currency").map(([currency, rows]) => {
      const [total, credit] = [sumOf(rows, ({ cost }) => cost), sumOf(rows, ({ credit }) => credit)];
      const shown = rows.filter(({ meter, cost }) => meter !== "" || cost !== 0n);
      return {
        currency,
        total: formatDecimal(total),
        credit: formatDecimal(credit),
        invoiced: formatDecimal(total - credit),
        meters: groupsOf(shown, "meter").map(([meter, own]) => ({ meter: meter || null, ...seriesOf(own, "cost") })),
      };
    }),
    usage: groupsOf(quantities, "meter").map(([meter, rows]) => ({ meter, ...seriesOf(rows, "quantity") })),
    staleInvoices,
    events: {
      read: [...records.values()].reduce((read, count) => read + count, 0),
      daily: daysUs.map((dayUs) => records.get(dayUs) ?? 0),
    },
    reasons,
    ...(await readLag(runtime)),
  };
}

function groupsOf(rows: readonly Day[], field: "currency" | "meter"): [string, Day[]][] {
  return [...grouped(rows, (row) => row[field])].sort(byKey);
}
