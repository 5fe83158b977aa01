import { randomInt } from "node:crypto";
import { MeterlineError } from "../../../domain/values/index.js";
import { among, type ClickHouse } from "../../../infra/clickhouse/clickhouse.js";
import type { Sql } from "../../../infra/db/database.js";
import { advanceCursor, type CursorName } from "../../lanes/index.js";
import { type Extent, inRange, readExtent } from "./extent.js";

/** Less than a server takes to be restored from a backup. */
const TRUSTED_MS = 2000;

export type Copied = Extract<CursorName, `copied${string}`>;

interface Progress {
  readonly environment: string;
  readonly name: string;
  readonly lane: number;
  readonly position: number;
}

/** One transaction of the books, and what it can see in ClickHouse. */
export interface Source {
  readonly tx: Sql;
  readonly clickhouse: ClickHouse;
  readonly extent: Extent;
}

const checkedAtMs = new WeakMap<ClickHouse["identity"], number>();

export async function sourceIn(tx: Sql): Promise<Source> {
  return { tx, clickhouse: await wholeClickHouse(tx), extent: await readExtent(tx) };
}

export function configuredClickHouse({ clickhouse }: Sql): ClickHouse {
  if (clickhouse) return clickhouse;
  throw new MeterlineError(
    "historyUnavailable",
    "The history is in ClickHouse, and this process has no CLICKHOUSE_URL",
  );
}

/** It refuses one that lacks what it has acknowledged, since a bill from the rest would be too low. */
export async function wholeClickHouse(tx: Sql): Promise<ClickHouse> {
  const clickhouse = configuredClickHouse(tx);
  const nowMs = performance.now();
  if (nowMs - (checkedAtMs.get(clickhouse.identity) ?? -Infinity) < TRUSTED_MS) return clickhouse;
  if (await hasLostHistory(tx)) {
    const remedy = "Check CLICKHOUSE_URL, or restore Postgres to a time before ClickHouse's backup.";
    throw new MeterlineError(
      "historyUnavailable",
      `The ClickHouse database ${clickhouse.database} lacks history that it had stored. ${remedy}`,
    );
  }
  checkedAtMs.set(clickhouse.identity, nowMs);
  return clickhouse;
}

/** It throws if the database is another installation's. */
export async function hasLostHistory(tx: Sql): Promise<boolean> {
  const clickhouse = configuredClickHouse(tx);
  const expected = await tx.query<Progress>(
    "select e.id as environment, name, lane, position from environment e left join cursors on name like 'copied%'",
  );
  const found = await clickhouse.query<Progress>(
    "select environment, name, lane, max(position) as position from progress group by environment, name, lane",
  );
  if (found.some(({ environment }) => environment !== expected[0]?.environment)) {
    const remedy = "Choose another METERLINE_ENV or CLICKHOUSE_URL.";
    throw new MeterlineError(
      "historyUnavailable",
      `The ClickHouse database ${clickhouse.database} holds another installation's history. ${remedy}`,
    );
  }
  const reached = new Map(found.map(({ name, lane, position }) => [`${name} ${lane}`, position]));
  return expected.some(({ name, lane, position }) => position > (reached.get(`${name} ${lane}`) ?? 0));
}

/** After an insert. Both databases note how far it went. */
export async function acknowledge(tx: Sql, name: Copied, lane: number, position: number): Promise<void> {
  const [own] = await tx.query<{ id: string }>("select id from environment");
  const line = `${own?.id}\t${name}\t${lane}\t${position}\n`;
  await configuredClickHouse(tx).insert("progress", ["environment", "name", "lane", "position"], line);
  await advanceCursor(tx, name, lane, position);
}

export function newAttempt(): number {
  return randomInt(2 ** 48 - 1);
}

/**
 * Under the lock of the cursor that stands at `fromOffset`: deletes the rows past it, which Postgres never committed.
 * They are named by their attempts, and the lock is seen to be held after those are read. So a worker that has lost the
 * lock in a pause cannot delete what another has stored since.
 */
export async function dropUncommitted(
  tx: Sql,
  table: "events" | "verdicts",
  lane: number,
  fromOffset: number,
): Promise<void> {
  const clickhouse = await wholeClickHouse(tx);
  const past = inRange(lane, "offset", fromOffset, 2 ** 49);
  const rows = await clickhouse.query<{ attempt: number }>(`select distinct attempt from ${table} where ${past}`);
  if (rows.length === 0) return;
  await tx.query("select");
  await clickhouse.command(
    `delete from ${table} where ${past} and ${among(
      "attempt",
      rows.map(({ attempt }) => attempt),
    )} settings lightweight_deletes_sync = 2`,
  );
}
