import { expect, it, onTestFinished } from "vitest";
import { later } from "../../infra/db/database.js";
import { openPostgres } from "../../infra/db/postgres.js";
import { createLogger } from "../../infra/logger.js";
import { describeOnStack, stack, uniqueEnv } from "../support/stack.js";

async function scratch() {
  const db = openPostgres({ url: stack.databaseUrl, schema: uniqueEnv() }, createLogger("warn"));
  await db.query(
    `create schema ${db.schema}; create table ${db.schema}.notes (id int primary key, note text, bytes bytea)`,
  );
  onTestFinished(() => db.query(`drop schema ${db.schema} cascade`).then(() => db.close()));
  return db;
}
const INSERT = "insert into notes values ($1, $2, $3)";

describeOnStack("statements that wait for the next round trip", () => {
  it("run in order, before any other statement and before the commit", async () => {
    const db = await scratch();
    await db.transaction(async (tx) => {
      await later(tx).query(INSERT, [1, "it's é", Buffer.from([0, 255])]);
      await later(tx).query("update notes set id = id + 1");
      expect(await tx.query("select * from notes")).toEqual([{ id: 2, note: "it's é", bytes: Buffer.from([0, 255]) }]);
      await later(tx).query(INSERT, [3, null, null]);
      await tx.query("select 1; update notes set id = id * 10");
      await later(tx).query(INSERT, [4, null, null]);
    });
    expect(await db.query("select id from notes order by id")).toEqual([{ id: 4 }, { id: 20 }, { id: 30 }]);
  });

  it("fail the commit with their own error, and leave nothing stored and the connection usable", async () => {
    const db = await scratch();
    const twice = db.transaction(async (tx) => {
      for (const id of [1, 2, 1, 3]) await later(tx).query(INSERT, [id, null, null]);
    });
    await expect(twice).rejects.toMatchObject({ code: "23505", table: "notes" });
    const abandoned = db.transaction(async (tx) => {
      await later(tx).query(INSERT, [5, null, null]);
      throw new Error("abandoned");
    });
    await expect(abandoned).rejects.toThrow("abandoned");
    expect(await db.transaction((tx) => tx.query("select id from notes"))).toEqual([]);
  });
});
