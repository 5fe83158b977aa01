import { compressFrameSync, decompressFrameSync } from "lz4-napi";
import type { Journal } from "../domain/accounts/journal.js";
import type { Fact } from "../domain/facts/fact.js";
import { formatDecimal } from "../domain/values/decimal.js";
import { formatInstant } from "../domain/values/instant.js";
import { factWriter } from "../infra/codecs/fact-json.js";
import type { Sql } from "../infra/db/database.js";
import { insertRows } from "../infra/db/rows.js";
import type { Lane } from "./lanes.js";
import type { Runtime } from "./runtime.js";

/** One transaction's facts, in order of sequence. */
export interface OutboxRow {
  readonly firstSequence: number;
  readonly lastSequence: number;
  /** Each a `Fact` in JSON. */
  readonly facts: readonly Buffer[];
  readonly customers: readonly string[];
}

const NEWLINE = 10;

/** Under the lane's lock: numbers the journal's facts, and stores them in one row with their wallet transactions. */
export async function writeFacts(
  runtime: Runtime,
  tx: Sql,
  lane: Lane,
  journal: Journal,
): Promise<OutboxRow | undefined> {
  const { facts } = journal;
  if (facts.length === 0) return undefined;
  const firstSequence = lane.lastSequence + 1;
  const lastSequence = lane.lastSequence + facts.length;
  const write = factWriter({ ...lane, tenantId: runtime.config.tenantId, environmentKey: runtime.environment.key });
  const lines = Buffer.from(facts.map((draft, index) => write(draft, firstSequence + index)).join("\n"));
  await tx.query(
    `with numbered as (update lanes set last_sequence = $3 where lane = $1)
     insert into outbox (lane, first_sequence, last_sequence, facts) values ($1, $2, $3, $4)`,
    [lane.lane, firstSequence, lastSequence, compressFrameSync(lines)],
  );

  const createdAt = formatInstant(journal.nowUs);
  const transactions = facts.flatMap(({ scope, movements }, index) =>
    movements.map((movement) => ({ scope, movement, sequence: firstSequence + index })),
  );
  await insertRows(tx, "wallet_transactions", transactions, {
    customer: ["text", ({ scope }) => scope.customer],
    grant_id: ["text", ({ movement }) => movement.grantId],
    amount: ["numeric", ({ movement }) => formatDecimal(movement.amount)],
    line_id: ["uuid", ({ scope }) => scope.lineId],
    epoch: ["int", () => lane.epoch],
    lane: ["int", () => lane.lane],
    sequence: ["bigint", ({ sequence }) => sequence],
    created_at: ["timestamptz", () => createdAt],
  });
  return { firstSequence, lastSequence, facts: splitLines(lines), customers: facts.map(({ scope }) => scope.customer) };
}

/**
 * The lane's facts after a sequence, from the outbox rows that hold the next `count` or so. Where the next have been
 * deleted, which they are only once the fact sink has stored them, it starts at the first that is left.
 */
export async function readOutbox(sql: Sql, lane: number, afterSequence: number, count: number): Promise<Fact[]> {
  const rows = await sql.query<{ facts: Buffer }>(
    `select facts from (
       select facts, first_sequence, first_value(first_sequence) over (order by last_sequence) as lowest
       from outbox where lane = $1 and last_sequence > $2 order by last_sequence limit 200
     ) next where first_sequence < lowest + $3 order by first_sequence`,
    [lane, afterSequence, count],
  );
  return rows
    .flatMap((row) => splitLines(decompressFrameSync(row.facts)))
    .map((line): Fact => JSON.parse(line.toString()))
    .filter((fact) => fact.sequence > afterSequence);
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

function splitLines(text: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; start < text.length; ) {
    const found = text.indexOf(NEWLINE, start);
    const end = found < 0 ? text.length : found;
    lines.push(text.subarray(start, end));
    start = end + 1;
  }
  return lines;
}
