import type { UsageDay } from "../../../domain/accounting/index.js";
import { NOTHING, plus, type Valuation } from "../../../domain/billing/index.js";
import type { Fact } from "../../../domain/facts/index.js";
import { DAY_US, type Decimal, decimal, formatDecimal, grouped, sumOf } from "../../../domain/values/index.js";
import { anyOf } from "../../../infra/clickhouse/clickhouse.js";
import type { CustomerSpan, EventPlace } from "../events.js";
import type { RatedDayText, RevisedPeriod } from "../facts.js";
import { factOf, SUMMED } from "../postgres/fact-rows.js";
import * as inPostgres from "../postgres/read-facts.js";
import { ofShipped, type ShippedLine } from "./explain-facts.js";
import { givenSpans, inRange, inSpans } from "./extent.js";
import {
  type ContextEntry,
  ENTRY_COLUMNS,
  factRowsOf,
  fromFacts,
  inContexts,
  KEYED,
  type KeyedContext,
} from "./fact-entries.js";
import type { Source } from "./progress.js";

export const DAY_OF = `intDiv(time_us, ${DAY_US}) * ${DAY_US}`;
const FIGURES = { ...SUMMED, counted: "pricing_quantity" };

export type Sums = Record<keyof typeof FIGURES, Decimal> & { readonly facts: number };

export async function ofLane(source: Source, lane: number, after: number, last: number): Promise<Fact[]> {
  if (last <= after) return [];
  const entries = await source.clickhouse.query<ContextEntry>(
    `select context, ${ENTRY_COLUMNS} ${fromFacts(source, inRange(lane, "sequence", after + 1, last + 1))} order by sequence`,
  );
  return (await factRowsOf(source.tx, entries)).map(factOf);
}

/** Each of the contexts that has facts, with their signed sums. */
export async function withSums<Context extends KeyedContext & { readonly sign: number }>(
  source: Source,
  contexts: readonly Context[],
): Promise<(Context & Sums)[]> {
  if (contexts.length === 0) return [];
  const rows = await source.clickhouse.query<Record<keyof typeof FIGURES | "context", string> & { facts: number }>(
    `select context, count() as facts, ${Object.entries(FIGURES).map(([name, column]) => `sum(${column}) as ${name}`)}
     ${fromFacts(source, inContexts(contexts))} group by context`,
  );
  const byKey = new Map(contexts.map((context) => [context.key, context]));
  return rows.map(({ context: key, facts, ...sums }) => {
    const context = byKey.get(key) as Context;
    const signed = Object.entries(sums).map(([name, sum]) => [name, BigInt(context.sign) * decimal(sum)]);
    return { ...context, facts, ...Object.fromEntries(signed) };
  });
}

export async function sumOfLine(source: Source, lineId: string): Promise<Valuation> {
  const contexts = await source.tx.query<KeyedContext & { sign: number }>(
    `select ${KEYED}, sign from fact_contexts c where line_id = $1`,
    [lineId],
  );
  return (await withSums(source, contexts)).reduce<Valuation>(plus, NOTHING);
}

type DaySums = Readonly<Record<"of" | "quantity" | "cost", string>> & { readonly dayUs: number };

const DAY_SUMS = `${DAY_OF} as dayUs, sum(transformed_quantity) as quantity, sum(total_cost) as cost`;

/** Each day of each of these, with its unsigned sums. */
async function daysOfContexts<Context extends KeyedContext>(
  source: Source,
  contexts: readonly Context[],
): Promise<(Context & DaySums)[]> {
  if (contexts.length === 0) return [];
  const rows = await source.clickhouse.query<DaySums>(
    `select context as of, ${DAY_SUMS} ${fromFacts(source, inContexts(contexts))} group by of, dayUs`,
  );
  const byKey = new Map(contexts.map((context) => [context.key, context]));
  return rows.map((row) => ({ ...(byKey.get(row.of) as Context), ...row }));
}

/** The lines are of one revision each. */
async function daysOfShipped<Line extends ShippedLine>(
  { clickhouse }: Source,
  lines: readonly Line[],
): Promise<(Line & DaySums)[]> {
  if (lines.length === 0) return [];
  const rows = await clickhouse.query<DaySums>(
    `select line_id as of, ${DAY_SUMS} from replay_facts final where ${ofShipped(lines)} group by of, dayUs`,
  );
  const byId = new Map(lines.map((line) => [line.lineId, line]));
  return rows.map((row) => ({ ...(byId.get(row.of) as Line), ...row }));
}

type Charged = Omit<RatedDayText, "dayUs" | "sign" | "quantity" | "cost">;

export async function replayedDays(
  source: Source,
  customer: string,
  periodId: string,
  revision: number,
): Promise<RatedDayText[]> {
  const { tx } = source;
  const charged = `line_id as "lineId", meter, charge, coalesce(plan, '') as plan, catalog_version as "catalogVersion"`;
  const params = [customer, periodId, revision];
  const lines = await tx.query<Charged & ShippedLine>(
    `select ${charged}, shipment, revision from replay_lines
     where customer = $1 and period_id = $2 and revision = $3 and shipment is not null`,
    params,
  );
  const contexts = await tx.query<Charged & KeyedContext>(
    `select ${charged}, ${KEYED} from fact_contexts c
     where customer = $1 and period_id = $2 and revision < $3 and event_code is not null`,
    params,
  );
  const added = (days: readonly (Charged & DaySums)[], sign: RatedDayText["sign"]): RatedDayText[] =>
    [...grouped(days, (day) => JSON.stringify([day.lineId, day.dayUs, day.plan, day.catalogVersion])).values()].map(
      (own) => {
        const { lineId, dayUs, meter, charge, plan, catalogVersion } = own[0] as Charged & DaySums;
        const sum = (name: "quantity" | "cost"): string => formatDecimal(sumOf(own, (day) => decimal(day[name])));
        return {
          lineId,
          dayUs,
          meter,
          charge,
          plan,
          catalogVersion,
          sign,
          quantity: sum("quantity"),
          cost: sum("cost"),
        };
      },
    );
  return [
    ...(await inPostgres.replayedDays(tx, customer, periodId, revision, "replayed")),
    ...added(await daysOfShipped(source, lines), 1),
    ...added(await daysOfContexts(source, contexts), -1),
  ];
}

type PeriodDay = UsageDay & { periodId: string };

export async function costByDay(source: Source, periods: readonly RevisedPeriod[]): Promise<PeriodDay[]> {
  type Metered = { periodId: string; meter: string; sign: number };
  const given = inPostgres.selectPeriods(periods);
  const of = (columns: string, table: string, condition: string): string =>
    `select p.id as "periodId", c.meter, ${columns} from (${given.sql}) p, lateral (
       select * from ${table} c where c.customer = p.customer and c.period_id = p.id and ${condition} and meter is not null offset 0) c`;
  const contexts = await source.tx.query<Metered & KeyedContext>(
    of(`${KEYED}, sign`, "fact_contexts", "c.revision >= p.revision and event_code is not null"),
    given.params,
  );
  const lines = await source.tx.query<Metered & ShippedLine>(
    of(
      `shipment, line_id as "lineId", c.revision, 1 as sign`,
      "replay_lines",
      "c.revision = p.revision and shipment is not null",
    ),
    given.params,
  );
  const moved = [...(await daysOfContexts(source, contexts)), ...(await daysOfShipped(source, lines))];
  const days = [
    ...(await inPostgres.costByDay(source.tx, periods, "replayed")),
    ...moved.map(({ periodId, meter, dayUs, sign, cost }) => ({
      periodId,
      meter,
      dayUs,
      cost: BigInt(sign) * decimal(cost),
    })),
  ];
  return [...grouped(days, ({ periodId, dayUs, meter }) => `${periodId} ${dayUs} ${meter}`).values()].map((own) => ({
    ...(own[0] as PeriodDay),
    cost: sumOf(own, ({ cost }) => cost),
  }));
}

export async function billedInGap(
  { tx, clickhouse, extent }: Source,
  spans: readonly CustomerSpan[],
): Promise<Omit<EventPlace, "timeUs"> | undefined> {
  if (spans.length === 0) return undefined;
  const gaps = await tx.query<{ lane: number; from_offset: number; to_offset: number }>(
    "select lane, from_offset, to_offset from lane_gaps where rated and to_offset is not null",
  );
  const inGap = anyOf(
    gaps.map((gap) => `lane = ${gap.lane} and offset >= ${gap.from_offset} and offset < ${gap.to_offset}`),
  );
  const [hit] = await clickhouse.query<Omit<EventPlace, "timeUs">>(
    `select customer, lane, offset from facts join ${givenSpans(spans)} s using customer
     where ${inSpans(spans)} and ${inGap} and ${extent.facts} limit 1`,
  );
  return hit;
}
