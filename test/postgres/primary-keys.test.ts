import { expect, it, onTestFinished } from "vitest";
import { migrate } from "../../infra/db/migrate.js";
import { openPostgres } from "../../infra/db/postgres.js";
import { createLogger } from "../../infra/logger.js";
import { MIGRATIONS } from "../../store/migrations/index.js";
import { describeOnStack, stack, uniqueEnv } from "../support/stack.js";
import { administer } from "./administer.js";

describeOnStack("a publication of all tables", () => {
  it("blocks no update or delete: each table has a primary key, but for the two that only grow", async () => {
    const name = uniqueEnv();
    await administer(stack.databaseUrl, `create database ${name}`);
    const url = Object.assign(new URL(stack.databaseUrl), { pathname: `/${name}` }).href;
    const db = openPostgres({ url, schema: "meterline_live" }, createLogger("warn"));
    onTestFinished(async () => {
      await db.close();
      await administer(stack.databaseUrl, `drop database ${name} with (force)`);
    });
    const addMonth = (month: string, tables = ["event_blocks", "fact_blocks"]) =>
      db.query("select ensure_month(unnest($1::text[]), $2)", [tables, `${month}-01T00:00:00Z`]);
    await migrate(db, Object.fromEntries(Object.entries(MIGRATIONS).filter(([step]) => step < "0010")));
    await addMonth("2026-01", ["raw_events", "facts"]);
    await migrate(db, MIGRATIONS);
    await db.query("create publication everything for all tables");
    await addMonth("2001-01");
    await addMonth(new Date().toISOString().slice(0, 7));

    const tables = await db.query<{ name: string; parent: string; keyed: boolean }>(
      `select relname::text as name, coalesce(pg_partition_root(oid), oid::regclass)::text as parent,
              exists (select from pg_index where indrelid = oid and indisprimary) as keyed
       from pg_class where relnamespace = current_schema()::regnamespace and relkind in ('r', 'p')`,
    );
    expect(new Set(tables.flatMap(({ keyed, parent }) => (keyed ? [] : parent)))).toEqual(
      new Set(["event_blocks", "fact_blocks"]),
    );
    // Postgres checks this before it looks at any row, and asks the same of an update.
    const deleteNothing = (table: string) =>
      db.query(`set local session_replication_role = replica; delete from ${table} where random() < 0`);
    for (const table of tables) await deleteNothing(table.name);
    await db.query("create table forgotten (note text)");
    await expect(deleteNothing("forgotten")).rejects.toThrow(/does not have a replica identity/);
  });
});
