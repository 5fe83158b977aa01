import type { UsageDay } from "../../../domain/accounting/index.js";
import type { Valuation } from "../../../domain/billing/index.js";
import type { Fact } from "../../../domain/facts/index.js";
import { decimal } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import { selectRows } from "../../../infra/db/rows.js";
import type { CustomerSpan, EventPlace } from "../events.js";
import type { Adjustment, RatedDayText, RevisedPeriod } from "../facts.js";
import { sequenceAfter } from "./block-conditions.js";
import { type FactRow, factOf, type KeptRow, keptOf, SUMMED } from "./fact-rows.js";

export async function ofLane(sql: Sql, lane: number, afterSequence: number, lastSequence: number): Promise<Fact[]> {
  // The sequence's index finds the rows. By way of the lane's contexts, it would take a probe for each of them.
  const rows = await sql.query<FactRow>(
    `select * from (select * from stored_facts
       where ${sequenceAfter("$2::bigint")} and block_sequence <= $3 and sequence <= $3 offset 0) f
     where lane = $1 order by sequence`,
    [lane, afterSequence, lastSequence],
  );
  return rows.map(factOf);
}

export async function ownerOf(sql: Sql, lineId: string): Promise<string | undefined> {
  const query = "select customer from fact_contexts where line_id = $1 limit 1";
  return (await sql.query<{ customer: string }>(query, [lineId]))[0]?.customer;
}

export function linesOf(sql: Sql, customers: readonly string[]): Promise<{ lineId: string; periodStartUs: number }[]> {
  return sql.query(
    `select distinct line_id as "lineId", period_start as "periodStartUs" from fact_contexts
     where customer = any($1::text[]) and line_id is not null`,
    [customers],
  );
}

export function adjustments(sql: Sql, customer: string | null): Promise<Adjustment[]> {
  return sql.query<Adjustment>(
    `select distinct customer, invoice_id as invoice, period_id as period,
       case when line_kind = 'credit' then line_id end as line
     from fact_contexts
     where invoice_id <> period_id and ($1::text is null or customer = $1)`,
    [customer],
  );
}

export async function sumOfLine(sql: Sql, lineId: string): Promise<Valuation> {
  const [row] = await sql.query<KeptRow & { counted: string | null }>(
    `select ${Object.entries({ ...SUMMED, counted: "pricing_quantity" }).map(([name, of]) => `sum(sign * ${of}) as ${name}`)}
     from processed_usage_facts where line_id = $1`,
    [lineId],
  );
  const { quantity, covered, billable, cost, credit } = keptOf(row as KeptRow);
  return { quantity, covered, billable, counted: decimal(row?.counted ?? "0"), cost, credit };
}

/** Which of the facts in Postgres count. Beside ClickHouse, published ones are at most a copy. */
type Counted = "all" | "replayed";

export function replayedDays(
  sql: Sql,
  customer: string,
  periodId: string,
  revision: number,
  counted: Counted = "all",
): Promise<RatedDayText[]> {
  const daysIn = (facts: string, sign: number, condition: string): string =>
    `select line_id as "lineId", date_trunc('day', event_time, 'UTC') as "dayUs", meter_id as meter, charge_id as charge,
            coalesce(plan_id, '') as plan, catalog_version as "catalogVersion", ${sign} as sign,
            sum(transformed_quantity) as quantity, sum(total_cost) as cost
     from ${facts} where external_customer_id = $1 and period_id = $2 and ${condition} group by 1, 2, 3, 4, 5, 6`;
  return sql.query<RatedDayText>(
    `${daysIn("replay_facts", 1, "revision = $3")}
     union all ${daysIn("processed_usage_facts", -1, `revision < $3 and event_code is not null and ${counted === "all"}`)}`,
    [customer, periodId, revision],
  );
}

export function selectPeriods(periods: readonly RevisedPeriod[]): ReturnType<typeof selectRows> {
  return selectRows(periods, {
    id: ["uuid", ({ id }) => id],
    customer: ["text", ({ customer }) => customer],
    revision: ["int", ({ revision }) => revision],
  });
}

export async function costByDay(
  sql: Sql,
  periods: readonly RevisedPeriod[],
  counted: Counted = "all",
): Promise<(UsageDay & { periodId: string })[]> {
  const given = selectPeriods(periods);
  // Each lateral read is a lookup by index, whatever the statistics say.
  const daysIn = (facts: string, condition: string): string =>
    `select date_trunc('day', event_time, 'UTC') as day, sum(total_cost) as cost from ${facts} where ${condition} group by 1`;
  const rows = await sql.query<Omit<UsageDay, "cost"> & Record<"periodId" | "cost", string>>(
    `select p.id as "periodId", day as "dayUs", meter, sum(cost) as cost from (${given.sql}) p, lateral (
       select c.meter, day, c.sign * cost as cost
       from fact_contexts c, lateral (${daysIn("facts", "context_id = c.id")}) f
       where c.customer = p.customer and c.period_id = p.id and c.revision >= p.revision and c.event_code is not null
         and ${counted === "all"}
       union all
       select l.meter, day, cost
       from replay_lines l, lateral (${daysIn("replay_fact_rows", "line_id = l.line_id and revision = l.revision")}) f
       where p.revision > 0 and l.customer = p.customer and l.period_id = p.id and l.revision = p.revision offset 0) d
     where cost is not null and meter is not null group by 1, 2, 3`,
    given.params,
  );
  return rows.map((row) => ({ ...row, cost: decimal(row.cost) }));
}

export async function billedInGap(
  sql: Sql,
  spans: readonly CustomerSpan[],
): Promise<Omit<EventPlace, "timeUs"> | undefined> {
  const given = selectRows(spans, {
    customer: ["text", (span) => span.customer],
    from_us: ["bigint", (span) => span.fromUs],
    to_us: ["bigint", (span) => span.toUs],
  });
  const [hit] = await sql.query<Omit<EventPlace, "timeUs">>(
    `select s.customer, f.lane, f."offset" from (${given.sql}) s
     join processed_usage_facts f on f.external_customer_id = s.customer
       and extract(epoch from f.event_time) * 1000000 between s.from_us and s.to_us - 1
     join lane_gaps g on g.rated and g.lane = f.lane and f."offset" >= g.from_offset and f."offset" < g.to_offset
     limit 1`,
    given.params,
  );
  return hit;
}
