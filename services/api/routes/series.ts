import { z } from "zod";
import { zoned } from "../../../domain/calendar/index.js";
import { nameSchema, writtenTimeSchema } from "../../../domain/documents/index.js";
import { BUCKET_UNITS, FORECAST_METHOD, SERIES_LIMITS, type SeriesRow } from "../../../domain/series/index.js";
import { formatDecimal, formatInstant, grouped, MeterlineError } from "../../../domain/values/index.js";
import type { Needs } from "../../../store/needs.js";
import { readSeries, type UsageSeries } from "../../../store/series/index.js";
import type { App } from "../app.js";
import { gatherWhere, whereQuery } from "../property-query.js";
import { decimalText, idParams, instantText, listOf, pageQuery } from "../schemas.js";
import { CSV, csvStream } from "../streamed-rows.js";

const MAX_GROUP_BY = 5;

const seriesQuery = pageQuery.extend({
  meter: nameSchema.optional().describe("By default every meter that a charge bills"),
  from: writtenTimeSchema
    .optional()
    .describe("By default a cycle's start. A plain date is in the customer's time zone"),
  to: writtenTimeSchema.optional().describe("By default the end of the current cycle"),
  bucket: z.enum(BUCKET_UNITS).default("day"),
  groupBy: z
    .string()
    .transform((names) => (names === "" ? [] : [...new Set(names.split(","))]))
    .pipe(
      z.array(nameSchema).max(MAX_GROUP_BY, `must name at most ${MAX_GROUP_BY} properties`) as z.ZodType<
        string[],
        string[]
      >,
    )
    .optional()
    .describe("Event properties, with commas between"),
  where: whereQuery.optional(),
  members: z
    .enum(["sum", "each", "none"])
    .default("sum")
    .describe(
      "For a tree's payer: its members' usage is added to its own, has rows for each `customer`, or is left out",
    ),
  limit: z.coerce.number().int().min(1).max(10_000).default(1000),
  format: z
    .enum(["json", "csv"])
    .default("json")
    .describe("`csv` answers with `text/csv`, which has every row and no pages"),
});

const rowSchema = z.object({
  start: instantText,
  end: instantText,
  customer: z.string().optional().describe("With `members=each`"),
  meter: z.string(),
  group: z.record(z.string(), z.string().nullable()),
  quantity: decimalText,
  cost: decimalText.nullable().describe("Unrounded. Null for a meter that is not additive, with `groupBy` or `where`"),
  currency: z.string(),
});

const figures = { quantitySoFar: decimalText, quantity: decimalText, costSoFar: decimalText, cost: decimalText };
export const forecastSchema = z
  .object({
    method: z.literal(FORECAST_METHOD.method),
    description: z.string().describe("The method, for people"),
    asOf: instantText,
    periodStart: instantText,
    periodEnd: instantText,
    currency: z.string(),
    ...figures,
    quantitySoFar: decimalText.nullable(),
    quantity: decimalText.nullable().describe("At the cycle's end. Null without `meter`"),
    cost: decimalText.describe("At the cycle's end, before fees, bounds, discounts and credit"),
    meters: z.array(z.object({ meter: z.string(), ...figures })).readonly(),
  })
  .meta({ id: "Forecast" });

const { data: series, next } = listOf(rowSchema).shape;
const seriesSchema = z
  .object({
    from: instantText,
    to: instantText,
    timezone: z.string(),
    series: series.describe("By time, meter and group. A bucket with no usage has no row"),
    next,
    forecast: forecastSchema.nullable().describe("Of the current cycle. Null where there is none, and with `where`"),
  })
  .meta({ id: "UsageSeries" });

export function addSeriesRoutes(app: App, runtime: Needs<"catalogs" | "clock" | "db">): void {
  app.get(
    "/customers/:id/usage/series",
    {
      config: { scope: "read" },
      preValidation: gatherWhere,
      schema: {
        summary: "Quantity and cost by hour, day or month, with a forecast",
        params: idParams,
        querystring: seriesQuery,
        response: { 200: seriesSchema },
      },
    },
    async ({ params, query, portalLink }, reply) => {
      const reader = { dimensions: portalLink?.dimensions, hasLeft: () => reply.raw.destroyed };
      if (query.format === "json") {
        const { data, next, fromUs, toUs, timezone, forecast } = await readSeries(runtime, params.id, query, reader);
        const [from, to] = [formatInstant(fromUs), formatInstant(toUs)];
        return { from, to, timezone, series: data.map(rowOf), next, forecast };
      }
      if (query.cursor !== undefined) throw new MeterlineError("invalidRequest", "cursor cannot go with format=csv");
      const whole = await readSeries(runtime, params.id, { ...query, limit: SERIES_LIMITS.rows }, reader);
      const groups = (query.groupBy ?? []).map((name) => `group.${name}`);
      const customer = query.members === "each" ? ["customer"] : [];
      const columns = ["start", "localStart", ...customer, "meter", ...groups, "quantity", "cost", "currency"];
      reply.type(CSV).header("content-disposition", 'attachment; filename="usage.csv"');
      return reply.send((await csvStream(csvRows(whole), columns, ["quantity", "cost"])) as never);
    },
  );
}

function rowOf(row: SeriesRow): z.output<typeof rowSchema> {
  const { fromUs, toUs, customer, meter, group, quantity, cost, currency } = row;
  const amounts = { quantity: formatDecimal(quantity), cost: cost === null ? null : formatDecimal(cost) };
  return { start: formatInstant(fromUs), end: formatInstant(toUs), customer, meter, group, ...amounts, currency };
}

/** A bucket at a time. */
async function* csvRows({ data, timezone }: UsageSeries): AsyncGenerator<Record<string, unknown>[]> {
  for (const [fromUs, rows] of grouped(data, (row) => row.fromUs)) {
    const localStart = zoned(fromUs, timezone).toPlainDateTime().toString().replace("T", " ");
    yield rows.map((row) => {
      const values = Object.entries(row.group).map(([name, value]) => [`group.${name}`, value]);
      return { ...rowOf(row), localStart, ...Object.fromEntries(values) };
    });
  }
}
