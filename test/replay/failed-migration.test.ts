import { expect, onTestFinished, test } from "vitest";
import { migrate } from "../../infra/db/migrate.js";
import { openPostgres } from "../../infra/db/postgres.js";
import { createLogger } from "../../infra/logger.js";
import { stack, uniqueEnv } from "../support/stack.js";

test("a failed migration leaves no lock for other environments to wait on", async () => {
  const db = openPostgres({ url: stack.databaseUrl, schema: `meterline_${uniqueEnv()}` }, createLogger("warn"));
  onTestFinished(() => db.close());
  await expect(migrate(db, { "0001": ["select missing"] })).rejects.toMatchObject({ code: "42703" });
  const locks = await db.query(
    "select from pg_locks join pg_stat_activity using (pid) where locktype = 'advisory' and application_name = $1",
    [db.schema],
  );
  expect(locks).toEqual([]);
});
