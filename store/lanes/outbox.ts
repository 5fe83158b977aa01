import type { Journal } from "../../domain/accounts/index.js";
import type { Fact } from "../../domain/facts/index.js";
import { formatDecimal, formatInstant } from "../../domain/values/index.js";
import { unpackFacts } from "../../infra/codecs/fact-json.js";
import type { PackedFacts } from "../../infra/codecs/packed-facts.js";
import { later, type Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import type { Needs } from "../needs.js";
import { FactBatch } from "./fact-batch.js";
import type { Lane } from "./lanes.js";
import { fromOutboxRow, toOutboxRow } from "./outbox-row.js";

/** For the facts that follow the last of a locked lane. */
export function nextFacts(
  { config, environment }: Needs<"config" | "environment">,
  lane: Lane,
  expected?: number,
): FactBatch {
  const issuer = { ...lane, tenantId: config.tenantId, environmentKey: environment.key };
  return new FactBatch(issuer, lane.lastSequence + 1, expected);
}

/** Under the lane's lock: stores the batch, with the rest of the journal's facts, as one row, and their wallet transactions. */
export async function writeFacts(
  runtime: Needs<"config" | "environment">,
  tx: Sql,
  lane: Lane,
  journal: Journal,
  batch: FactBatch = nextFacts(runtime, lane),
): Promise<PackedFacts | undefined> {
  batch.takeFrom(journal);
  if (batch.count === 0) return undefined;
  const facts = batch.packed();
  await later(tx).query(
    `with numbered as (update lanes set last_sequence = $3 where lane = $1)
     insert into outbox (lane, first_sequence, last_sequence, facts) values ($1, $2, $3, $4)`,
    [lane.lane, facts.firstSequence, facts.lastSequence, toOutboxRow(facts)],
  );
  const createdAt = formatInstant(journal.nowUs);
  await insertRows(later(tx), "wallet_transactions", batch.walletTransactions, {
    customer: ["text", ({ scope }) => scope.customer],
    grant_id: ["text", ({ movement }) => movement.grantId],
    amount: ["numeric", ({ movement }) => formatDecimal(movement.amount)],
    line_id: ["uuid", ({ scope }) => scope.lineId],
    epoch: ["int", () => lane.epoch],
    lane: ["int", () => lane.lane],
    sequence: ["bigint", ({ sequence }) => sequence],
    created_at: ["timestamptz", () => createdAt],
  });
  return facts;
}

/**
 * The lane's next `count` facts after a sequence, or fewer. Where the next have been deleted, which they are only once
 * the fact sink has stored them, it starts at the first that is left.
 */
export async function readOutbox(sql: Sql, lane: number, afterSequence: number, count: number): Promise<Fact[]> {
  const facts: Fact[] = [];
  for (const row of await readOutboxRows(sql, lane, afterSequence, count)) {
    for (const fact of unpackFacts(row, afterSequence)) if (facts.push(fact) === count) return facts;
  }
  return facts;
}

/** The whole rows that hold those. */
export async function readOutboxRows(
  sql: Sql,
  lane: number,
  afterSequence: number,
  count: number,
): Promise<PackedFacts[]> {
  const rows = await sql.query<{ facts: Buffer }>(
    `select facts from (
       select facts, first_sequence, first_value(first_sequence) over (order by last_sequence) as lowest
       from outbox where lane = $1 and last_sequence > $2 order by last_sequence limit 200
     ) next where first_sequence < greatest(lowest, $2 + 1) + $3 order by first_sequence`,
    [lane, afterSequence, count],
  );
  return rows.flatMap(({ facts }) => fromOutboxRow(facts));
}

/** Deletes the rows that are both published and stored, so that Kafka never holds the only copy of a fact. */
export async function pruneOutbox(sql: Sql, lanes: readonly number[]): Promise<void> {
  await sql.query(
    `delete from outbox o using cursors published, cursors stored
     where o.lane = any($1::int[]) and published.name = 'published' and published.lane = o.lane
       and stored.name = 'stored' and stored.lane = o.lane
       and o.last_sequence <= least(published.position, stored.position)`,
    [lanes],
  );
}
