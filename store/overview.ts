import { z } from "zod";
import { instantSchema } from "../domain/catalog/field-schemas.js";
import { type Decimal, decimal, formatDecimal, sumOf } from "../domain/values/decimal.js";
import { MeterlineError } from "../domain/values/error.js";
import { DAY_US, formatInstant } from "../domain/values/instant.js";
import { readLag } from "./lag.js";
import type { Runtime } from "./runtime.js";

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
          total: decimalText,
          meters: z.array(z.object({ meter: z.string().nullable().describe("Null for fees and the like"), ...series })),
        }),
      )
      .describe("The sum of the facts' cost, before credit and rounding"),
    usage: z
      .array(z.object({ meter: z.string(), ...series }))
      .describe("The change in each meter's quantity, once for each charge that prices it"),
    events: z.object({ read: z.int(), daily: z.array(z.int()) }),
    reasons: z
      .array(z.object({ status: z.enum(["unrated", "duplicate", "rejected"]), reason: z.string(), count: z.int() }))
      .describe("The events that are not rated, by their latest verdict"),
    lag: z.int(),
    lanes: z.array(z.object({ lane: z.int(), records: z.int(), facts: z.int(), stopped: z.string().nullable() })),
  })
  .meta({ id: "Overview" });

export type Overview = z.output<typeof overviewSchema>;

interface DayTotal {
  readonly dayUs: number;
  readonly currency: string;
  readonly meter: string;
  readonly quantity: string;
  readonly cost: string;
}

/** It reads the sinks' daily sums and the verdicts of what was not rated, so its cost does not grow with the facts. */
export async function readOverview(runtime: Runtime, span: z.output<typeof spanSchema>): Promise<Overview> {
  const toUs = Math.ceil((span.to ?? runtime.clock.nowUs() + 1) / DAY_US) * DAY_US;
  const fromUs = Math.floor((span.from ?? toUs - DEFAULT_DAYS * DAY_US) / DAY_US) * DAY_US;
  const length = (toUs - fromUs) / DAY_US;
  if (length < 1 || length > MAX_DAYS) {
    throw new MeterlineError("invalidRequest", `from must be 1 to ${MAX_DAYS} days before to`);
  }
  const params = [formatInstant(fromUs), formatInstant(toUs)];
  const { totals, records, reasons } = await runtime.db.transaction(
    async (tx) => ({
      totals: await tx.query<DayTotal>(
        `select day as "dayUs", currency, meter, sum(quantity) as quantity, sum(cost) as cost from daily_totals
         where day >= $1 and day < $2 group by day, currency, meter`,
        params,
      ),
      records: await tx.query<{ dayUs: number; count: number }>(
        `select day as "dayUs", sum(records)::bigint as count from daily_events
         where day >= $1 and day < $2 group by day`,
        params,
      ),
      reasons: await tx.query<Overview["reasons"][number]>(
        `select status, code as reason, count(*) from verdicts v
         where event_time >= $1 and event_time < $2 and status <> 'rated' and not exists (
           select from verdicts n
           where n.revision > 0 and n.lane = v.lane and n."offset" = v."offset" and n.revision > v.revision)
         group by status, code order by count(*) desc, status, code`,
        params,
      ),
    }),
    { snapshot: true },
  );

  const daysUs = Array.from({ length }, (_, index) => fromUs + index * DAY_US);
  function seriesOf(rows: readonly DayTotal[], field: "cost" | "quantity"): { total: string; daily: string[] } {
    const byDay = new Map<number, Decimal>();
    for (const row of rows) byDay.set(row.dayUs, (byDay.get(row.dayUs) ?? 0n) + decimal(row[field]));
    const daily = daysUs.map((dayUs) => formatDecimal(byDay.get(dayUs) ?? 0n));
    return { total: formatDecimal(sumOf(byDay.values(), (value) => value)), daily };
  }
  const recordsByDay = new Map(records.map(({ dayUs, count }) => [dayUs, count]));
  return {
    days: daysUs.map((dayUs) => formatInstant(dayUs).slice(0, 10)),
    revenue: groupsOf(totals, "currency").map(([currency, rows]) => ({
      currency,
      total: formatDecimal(sumOf(rows, ({ cost }) => decimal(cost))),
      meters: groupsOf(rows, "meter").map(([meter, own]) => ({ meter: meter || null, ...seriesOf(own, "cost") })),
    })),
    usage: groupsOf(totals, "meter")
      .filter(([meter]) => meter !== "")
      .map(([meter, rows]) => ({ meter, ...seriesOf(rows, "quantity") })),
    events: {
      read: records.reduce((read, { count }) => read + count, 0),
      daily: daysUs.map((dayUs) => recordsByDay.get(dayUs) ?? 0),
    },
    reasons,
    ...(await readLag(runtime)),
  };
}

function groupsOf(rows: readonly DayTotal[], field: "currency" | "meter"): [string, DayTotal[]][] {
  const names = [...new Set(rows.map((row) => row[field]))].sort();
  return names.map((name) => [name, rows.filter((row) => row[field] === name)]);
}
