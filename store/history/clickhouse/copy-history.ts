import { MeterlineError } from "../../../domain/values/index.js";
import { FIGURES } from "../../../infra/codecs/fact-figures.js";
import { Cursor } from "../../../infra/db/cursor.js";
import type { Sql } from "../../../infra/db/database.js";
import { offsetIn, sequenceAfter } from "../postgres/block-conditions.js";
import { columnOf } from "../postgres/fact-rows.js";
import { inRange, readExtent } from "./extent.js";
import { EVENT_LINE, type EventLine, entryCells, eventLine, FACT_LINE, type FactEntry, lineStart } from "./lines.js";
import { acknowledge, dropUncommitted, newAttempt, wholeClickHouse } from "./progress.js";

/** An event may be 64 KB, so a whole range of them may not fit in memory, let alone in one string. */
const EVENTS_PER_READ = 5000;
const INSERT_CHARACTERS = 16 * 1024 * 1024;

/** Of a lane: offsets in `[from, until)`, or sequences in `(from, until]`. */
export interface Range {
  readonly lane: number;
  readonly from: number;
  readonly until: number;
}

/** What is copied from Postgres, and checked. */
export interface Layer {
  readonly stored: "eventSink" | "stored";
  readonly copied: "copiedEvents" | "copiedFacts";
  /** Under the lock of `copied`, which stands at the start of the range and is moved to its end. */
  copy(tx: Sql, range: Range): Promise<void>;
  /** Throws unless both databases have the same counts and sums in the range, for each customer and period. */
  check(tx: Sql, range: Range): Promise<void>;
}

/** The columns of a `FactEntry`, from a fact `f` in Postgres. Only a published one can have moved a wallet. */
export function entryOf(isPublished: boolean): string {
  const figures = FIGURES.slice(0, isPublished ? undefined : -3).map(([name]) =>
    name === "accruedAmount" ? "coalesce(f.total_cost, 0) - f.wallet_debit_amount" : `f.${columnOf(name)}`,
  );
  return `f.sequence, f."offset", f.event_time as "timeUs", f.raw_event_id as "eventId",
    rtrim(concat(f.quota_outcome, ${figures.map((figure) => `',', trim_scale(${figure})`)}), ',') as figures`;
}

const EVENT = `lane, "offset", customer, event_time as "timeUs", arrived_at as "arrivedUs", id, type, source,
  trim_scale(quantity) as quantity, properties, leases`;
const EVENTS_IN_RANGE = `raw_events where lane = $1 and ${offsetIn("$2::bigint", "$3::bigint")}`;
/** The sequence's index finds the rows. By way of the lane's contexts, it would take a probe for each of them. */
const factsInRange = (view: string): string => `(select * from ${view}
  where ${sequenceAfter("$2::bigint")} and block_sequence <= $3 and sequence <= $3 offset 0) f`;

export const EVENTS: Layer = {
  stored: "eventSink",
  copied: "copiedEvents",
  async copy(tx, { lane, from, until }) {
    await dropUncommitted(tx, "events", lane, from);
    await insertEvents(tx, storedEvents(tx, { lane, from, until }));
    await acknowledge(tx, "copiedEvents", lane, until);
  },
  async check(tx, range) {
    const { lane, from, until } = range;
    await compare(
      tx,
      range,
      "events",
      `select coalesce(customer, '') as customer, to_char(event_time at time zone 'UTC', 'YYYY-MM') as period, count(*),
              concat_ws(' ', sum("offset"), coalesce(sum(quantity), 0), coalesce(sum(octet_length(properties)), 0)) as sums
       from ${EVENTS_IN_RANGE} group by 1, 2`,
      `select customer, formatDateTime(event_time, '%Y-%m') as period, count() as count,
              concat(sum(offset), ' ', sum(toDecimal256(ifNull(quantity, '0'), 18)), ' ', sum(length(ifNull(properties, '')))) as sums
       from (select customer, event_time, offset, quantity, properties from events
             where ${inRange(lane, "offset", from, until)} and not recovered limit 1 by offset) group by customer, period`,
    );
  },
};

export const FACTS: Layer = {
  stored: "stored",
  copied: "copiedFacts",
  async copy(tx, { lane, from, until }) {
    const rows = await tx.query<FactEntry & { epoch: number; key: string; customer: string }>(
      `select c.epoch, c.key, c.customer, ${entryOf(true)}
       from ${factsInRange("facts")} join fact_contexts c on c.id = f.context_id where c.lane = $1`,
      [lane, from, until],
    );
    const lines = rows.map((row) => lineStart(lane, row.epoch, row.key, row.customer) + entryCells(row));
    await (await wholeClickHouse(tx)).insert("facts", FACT_LINE, lines.join(""));
    await acknowledge(tx, "copiedFacts", lane, until);
  },
  // A context lies within one period.
  async check(tx, range) {
    const { lane, from, until } = range;
    const sums = ["sequence", "transformed_quantity", "total_cost", "wallet_debit_amount", "credit_amount"].map(
      (column) => `sum(${column})`,
    );
    await compare(
      tx,
      range,
      "facts",
      `select c.customer, c.key::text as period, count(*), concat_ws(' ', ${sums}) as sums
       from ${factsInRange("stored_facts")} join fact_contexts c on c.id = f.context_id where c.lane = $1 group by 1, 2`,
      `select customer, toString(context) as period, count() as count, concatWithSeparator(' ', ${sums}) as sums from facts final
       where ${inRange(lane, "sequence", from + 1, until + 1)} and ${(await readExtent(tx)).current} group by customer, period`,
    );
  },
};

/** They are few, and can be recovered at any offset, so they are copied last. */
export async function copyRecovered(tx: Sql): Promise<void> {
  const query = `select ${EVENT}, true as recovered from recovered_events`;
  await insertEvents(tx, (await Cursor.open<EventLine>(tx, "recovered", query, [])).pages(EVENTS_PER_READ));
}

async function* storedEvents(tx: Sql, { lane, from, until }: Range): AsyncGenerator<EventLine[]> {
  const query = `select ${EVENT}, payload, headers, false as recovered from ${EVENTS_IN_RANGE}`;
  for (let start = from; start < until; start += EVENTS_PER_READ)
    yield await tx.query<EventLine>(query, [lane, start, Math.min(start + EVENTS_PER_READ, until)]);
}

async function insertEvents(tx: Sql, pages: AsyncIterable<readonly EventLine[]>): Promise<void> {
  const [clickhouse, attempt] = [await wholeClickHouse(tx), newAttempt()];
  let lines = "";
  for await (const rows of pages) {
    for (const row of rows) {
      lines += eventLine(row, attempt);
      if (lines.length < INSERT_CHARACTERS) continue;
      await clickhouse.insert("events", EVENT_LINE, lines);
      lines = "";
    }
  }
  await clickhouse.insert("events", EVENT_LINE, lines);
}

interface Summed extends Record<"customer" | "period" | "sums", string> {
  readonly count: number;
}

async function compare(
  tx: Sql,
  { lane, from, until }: Range,
  what: string,
  inPostgres: string,
  inClickHouse: string,
): Promise<void> {
  const byGroup = (rows: readonly Summed[]): Map<string, string> =>
    new Map(
      rows.map(({ customer, period, count, sums }) => [
        JSON.stringify([customer, period]),
        `${count} ${sums.replace(/\.0*(?= |$)|(\.\d*[1-9])0+(?= |$)/g, "$1")}`,
      ]),
    );
  const expected = byGroup(await tx.query<Summed>(inPostgres, [lane, from, until]));
  const found = byGroup(await (await wholeClickHouse(tx)).query<Summed>(inClickHouse));
  const differing = [...expected.keys(), ...found.keys()].find((key) => expected.get(key) !== found.get(key));
  if (differing === undefined) return;
  const customer = JSON.stringify(JSON.parse(differing)[0]);
  throw new MeterlineError(
    "historyDiffers",
    `The ${what} of the customer ${customer} differ between Postgres and ClickHouse, from ${from} to ${until} of lane ${lane}`,
  );
}
