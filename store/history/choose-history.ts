import { MeterlineError } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import type { Needs } from "../needs.js";

export async function isInClickHouse(sql: Sql): Promise<boolean> {
  const [row] = await sql.query<{ history: string }>("select history from environment");
  return row?.history === "clickhouse";
}

/** Whether a migration has copied some of the history, and has not switched. */
export async function isCopying(sql: Sql): Promise<boolean> {
  const begun =
    "select from environment where history = 'postgres' and exists (select from cursors where name like 'copied%')";
  return (await sql.query(begun)).length > 0;
}

/** Also before its first step, since one that starts afresh finds the rows of the last attempt in ClickHouse. */
export async function awaitsMigration(sql: Sql): Promise<boolean> {
  return sql.clickhouse ? !(await isInClickHouse(sql)) : isCopying(sql);
}

/** Until the transaction ends, no sink stores anything and nothing else changes the tables of history. */
export async function holdHistory(tx: Sql): Promise<void> {
  await tx.query("lock table recovered_events in share mode");
  // The table, since a sink may be about to create its cursor. A transaction that has a cursor's lock has written to it.
  await tx.query("lock table cursors in share row exclusive mode");
}

/** An installation with no history takes to ClickHouse at once. Any other goes on in Postgres until it is migrated. */
export async function chooseHistory({ db, logger }: Needs<"db" | "logger">): Promise<void> {
  if (await isInClickHouse(db)) {
    if (db.clickhouse) return;
    throw new MeterlineError("invalidConfig", "This installation's history is in ClickHouse. Set CLICKHOUSE_URL.");
  }
  if (db.clickhouse === undefined) return;
  const isEmpty = "not exists (select from daily_events) and not exists (select from fact_contexts)";
  const [chosen] = await db.transaction(async (tx) => {
    if ((await tx.query(`select where ${isEmpty}`)).length === 0) return [];
    await holdHistory(tx);
    return tx.query(`update environment set history = 'clickhouse' where ${isEmpty} returning history`);
  });
  if (!chosen)
    logger.warn(
      'CLICKHOUSE_URL is set, and the history is still in Postgres. Move it with "meterline history migrate".',
    );
}
