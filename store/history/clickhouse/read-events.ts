import type { EventPass, StoredEvent } from "../../../domain/billing/index.js";
import type { ReplayRequest, ValidArrival } from "../../../domain/replay/index.js";
import { DAY_US, grouped, HOUR_US } from "../../../domain/values/index.js";
import { among, anyOf, givenRows, literal } from "../../../infra/clickhouse/clickhouse.js";
import { Cursor } from "../../../infra/db/cursor.js";
import type { CustomerSpan, EventTimes, LaneOffsets, LimitedSpan, RefusedRecord, Stretch } from "../events.js";
import {
  AS_STORED,
  arrivalOf,
  eventPages,
  type JudgedRow,
  judgedPages,
  ORDERS,
  REPLAYABLE,
  refusedOf,
} from "./event-pages.js";
import { before, givenSpans, inRange, inSpans, inTime, stretchOf } from "./extent.js";
import { firstOf } from "./pages.js";
import type { Source } from "./progress.js";

const ACCOUNTS_PER_READ = 5000;

export async function ofLane(
  source: Source,
  lane: number,
  from: number,
  until: number,
): Promise<(ValidArrival | RefusedRecord)[]> {
  const rows = await firstOf(
    eventPages(source, `${inRange(lane, "offset", from, until)} and ${AS_STORED}`, { order: ORDERS.place }),
  );
  return rows.map((row) => (row.properties === null ? refusedOf(row) : arrivalOf(row)));
}

export async function eachBillable(
  source: Source,
  { customer, fromUs, toUs }: CustomerSpan,
  horizon: LaneOffsets | null,
  inOrder: boolean,
  visit: (event: StoredEvent) => void,
): Promise<void> {
  const where = `customer = ${literal(customer)} and ${inTime(fromUs, toUs)} and ${settled(source, horizon)}`;
  for await (const rows of judgedPages(source, where, { order: inOrder ? ORDERS.time : ORDERS.stored }))
    visitBillable(rows, visit);
}

export async function billable(
  source: Source,
  spans: readonly LimitedSpan[],
  horizon: LaneOffsets | null,
): Promise<(EventPass | undefined)[]> {
  if (spans.length === 0) return [];
  const join = `join ${givenSpans(spans)} s using customer`;
  const where = `${inSpans(spans)} and ${settled(source, horizon)}`;
  const counts = await source.clickhouse.query<{ rank: number; count: number }>(
    `select rank, count() as count from events ${join} where ${where} and ${source.extent.events} group by rank, lane`,
  );
  const large = new Set(
    counts.filter(({ rank, count }) => count >= (spans[rank - 1] as LimitedSpan).limit).map(({ rank }) => rank),
  );
  const pages = judgedPages(source, `${where} and not ${among("rank", large)}`, {
    join,
    order: ["rank", ...ORDERS.time],
  });
  const byRank = grouped(await firstOf(pages), ({ rank }) => rank);
  return spans.map((_, index) =>
    large.has(index + 1) ? undefined : async (visit) => visitBillable(byRank.get(index + 1) ?? [], visit),
  );
}

function settled({ extent }: Source, horizon: LaneOffsets | null): string {
  return `${REPLAYABLE} and ${before(horizon ?? extent.rated)}`;
}

function visitBillable(rows: readonly JudgedRow[], visit: (event: StoredEvent) => void): void {
  for (const row of rows) {
    const { status = "rated", code } = row.verdicts.at(-1) ?? {};
    const isWaiting = status === "unrated" && code !== "voided" && code !== "outsideDedupWindow";
    if (status === "rated" || isWaiting) visit({ ...withoutLeases(row), rated: !isWaiting });
  }
}

function withoutLeases(row: JudgedRow | Omit<JudgedRow, "verdicts">): ValidArrival {
  return arrivalOf(row.leases === null ? row : { ...row, leases: null });
}

export async function ofStretches(
  source: Source,
  stretches: readonly Stretch[],
  limit: number,
): Promise<ValidArrival[]> {
  if (stretches.length === 0) return [];
  const spans = stretches.map(({ customer, span }) => ({ customer, fromUs: span[0], toUs: span[1] }));
  const given = givenRows(stretches, {
    customer: ["String", ({ customer }) => customer],
    lane: ["UInt16", ({ lane }) => lane],
    from_offset: ["Int64", ({ fromOffset }) => fromOffset],
    until_offset: ["Int64", ({ untilOffset }) => untilOffset],
    from_us: ["Int64", ({ span }) => span[0]],
    to_us: ["Int64", ({ span }) => span[1]],
  });
  const least = stretches.reduce((offset, { fromOffset }) => Math.min(offset, fromOffset), Infinity);
  const where = `${inSpans(spans)} and stretch >= ${stretchOf(least)} and offset >= from_offset and offset < until_offset and ${REPLAYABLE}`;
  const query = {
    join: `join ${given} s using (customer, lane)`,
    order: ["rank", "offset", "recovered"],
    wanted: limit,
  } as const;
  return (await firstOf(eventPages(source, where, query), limit)).map(withoutLeases);
}

export async function leastOffsets({ tx, clickhouse, extent }: Source, book: number): Promise<Map<number, number>> {
  const least = new Map<number, number>();
  const query = `select customer, from_at as "fromUs", to_at as "toUs" from replay_accounts where book = $1`;
  const accounts = await Cursor.open<CustomerSpan>(tx, "replayed_spans", query, [book]);
  for await (const spans of accounts.pages(ACCOUNTS_PER_READ)) {
    const rows = await clickhouse.query<{ lane: number; least: number }>(
      `select lane, min(offset) as least from events join ${givenSpans(spans)} s using customer
       where ${inSpans(spans)} and ${REPLAYABLE} and ${extent.events} group by lane`,
    );
    for (const row of rows) least.set(row.lane, Math.min(row.least, least.get(row.lane) ?? Infinity));
  }
  return least;
}

export function times(
  { clickhouse, extent }: Source,
  customers: readonly string[],
  request: ReplayRequest,
  unit: "hour" | "day",
): Promise<EventTimes[]> {
  const { fromUs, toUs, eventCode, offsets } = request;
  const conditions = [among("customer", customers), inTime(fromUs, toUs), REPLAYABLE, extent.events];
  if (eventCode) conditions.push(`type = ${literal(eventCode)}`);
  if (offsets)
    conditions.push(
      anyOf(Object.entries(offsets).map(([lane, from]) => `lane = ${Number(lane)} and offset >= ${literal(from)}`)),
    );
  return clickhouse.query<EventTimes>(
    `select customer, min(time_us) as firstUs, max(time_us) as lastUs from events where ${conditions.join(" and ")}
     group by customer, intDiv(time_us, ${unit === "hour" ? HOUR_US : DAY_US})`,
  );
}
