import { codeOf, MeterlineError, messageOf } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { lockCursor } from "../lanes/index.js";
import type { Needs } from "../needs.js";
import { lockArchive } from "./archived.js";
import { holdHistory, isInClickHouse } from "./choose-history.js";
import { copyRecovered, EVENTS, FACTS, type Layer, type Range } from "./clickhouse/copy-history.js";
import { moveRest } from "./clickhouse/move-rest.js";
import { hasLostHistory } from "./clickhouse/progress.js";

const ROWS_PER_COPY = 50_000;
const ROWS_PER_CHECK = 250_000;
const POLL_MS = 200;

export interface HistoryMigration {
  /** False where it had been moved before. */
  readonly switched: boolean;
}

interface Behind extends Range {
  readonly layer: Layer;
  readonly first: number;
}

/**
 * Copies the history to ClickHouse while the sinks go on, checks it, and switches with the sinks held for the last rows.
 * Then it frees the tables in Postgres. It goes on from where it was interrupted.
 */
export async function migrateHistory(
  runtime: Needs<"clock" | "db">,
  onProgress?: (done: number, total: number) => void,
): Promise<HistoryMigration> {
  const { db } = runtime;
  if (db.clickhouse === undefined)
    throw new MeterlineError("invalidConfig", "Set CLICKHOUSE_URL to say where the history goes");
  const switched = !(await isInClickHouse(db));
  if (switched) await copyAndSwitch(runtime, onProgress);
  await freeTables(runtime);
  while (await moveRest(db));
  return { switched };
}

async function copyAndSwitch({ db }: Needs<"db">, onProgress?: (done: number, total: number) => void): Promise<void> {
  const checkedTo = new Map<string, number>();
  const sizeOf = (ranges: readonly Range[]): number => ranges.reduce((sum, { from, until }) => sum + until - from, 0);
  const unchecked = (all: readonly Behind[]): Behind[] =>
    all.map((own) => ({ ...own, from: checkedTo.get(`${own.layer.copied} ${own.lane}`) ?? own.first }));
  let done = 0;

  /** `within` gives each step its transaction. */
  async function catchUp(sql: Sql, within: (step: (tx: Sql) => Promise<void>) => Promise<void>): Promise<number> {
    const behind = await readBehind(sql);
    const total = done + sizeOf(behind) + sizeOf(unchecked(behind));
    const step = async (range: Range, work: (tx: Sql) => Promise<void>): Promise<void> => {
      await within((tx) => holdChanges(tx).then(() => work(tx)));
      done += range.until - range.from;
      onProgress?.(done, total);
    };
    for (const { layer, ...whole } of behind)
      for (const range of split(whole, ROWS_PER_COPY)) await step(range, (tx) => copy(tx, layer, range));
    for (const { layer, ...whole } of unchecked(behind)) {
      for (const range of split(whole, ROWS_PER_CHECK)) await step(range, (tx) => layer.check(tx, range));
      checkedTo.set(`${layer.copied} ${whole.lane}`, whole.until);
    }
    return sizeOf(unchecked(await readBehind(sql)));
  }

  if (await hasLostHistory(db)) await forgetCopy(db);
  try {
    // Where the sinks are as fast as the copy, they are held once it no longer gains on them.
    for (let left = Infinity, before = Infinity; left > ROWS_PER_COPY && (left < before || left === Infinity); )
      [before, left] = [left, await catchUp(db, (step) => db.transaction(step))];
    await db.transaction(async (tx) => {
      await holdChanges(tx);
      await holdHistory(tx);
      if (await isInClickHouse(tx)) return;
      await catchUp(tx, (step) => step(tx));
      await copyRecovered(tx);
      await tx.query("update environment set history = 'clickhouse'");
    });
  } catch (error) {
    if (codeOf(error) !== "historyDiffers") throw error;
    await forgetCopy(db);
    throw new MeterlineError(
      "historyDiffers",
      `${messageOf(error)}. Nothing was switched. Run it again to copy from the start.`,
    );
  }
}

/** Of the archive and of erasures. An erasure changes Postgres and then the copy, so between the two they differ. */
async function holdChanges(tx: Sql): Promise<void> {
  await lockArchive(tx);
  if ((await tx.query("select from erasures where done < asked limit 1")).length === 0) return;
  const remedy = "Run this again once it has finished: it goes on from where it stopped.";
  throw new MeterlineError("conflict", `A customer is being erased. ${remedy}`);
}

async function forgetCopy(db: Sql): Promise<void> {
  await db.query("delete from cursors where name like 'copied%' and (select history from environment) = 'postgres'");
}

async function copy(tx: Sql, layer: Layer, range: Range): Promise<void> {
  const { position } = await lockCursor(tx, layer.copied, range.lane);
  if (position > range.from || (await isInClickHouse(tx)))
    throw new MeterlineError("conflict", "Another process is moving the history");
  await layer.copy(tx, range);
}

/** Each lane of each layer, from where the copy stands to where the sink does. */
async function readBehind(sql: Sql): Promise<Behind[]> {
  const behind: Behind[] = [];
  for (const layer of [EVENTS, FACTS]) {
    const rows = await sql.query<Omit<Behind, "layer">>(
      `select s.lane, first, coalesce(c.position, first) as from, s.position as until
       from cursors s left join cursors c on c.name = $2 and c.lane = s.lane,
         lateral (select case when $1 = 'stored' then 0 else coalesce(min(first_offset), s.position) end as first
                  from event_offsets where unit = 'day' and lane = s.lane) f
       where s.name = $1 order by s.lane`,
      [layer.stored, layer.copied],
    );
    behind.push(...rows.map((row) => ({ ...row, layer })));
  }
  return behind;
}

function* split({ lane, from, until }: Range, size: number): Generator<Range> {
  for (let start = from; start < until; start += size)
    yield { lane, from: start, until: Math.min(start + size, until) };
}

/** A transaction from before the switch would find a truncated table empty, so this waits for those to end. */
async function freeTables({ db, clock }: Needs<"clock" | "db">): Promise<void> {
  const [now] = await db.query<{ at: string }>("select clock_timestamp()::text as at");
  const earlier = `select from pg_stat_activity where datname = current_database() and usename = current_user
    and backend_type = 'client backend' and xact_start < $1::text::timestamptz`;
  while ((await db.query(earlier, [now?.at])).length > 0) await clock.sleep(POLL_MS);
  await db.transaction(async (tx) => {
    await tx.query("select set_config('meterline.moved', 'on', true)");
    await tx.query("truncate event_blocks, fact_blocks, event_ids, recovered_events");
  });
}
