import { expect, it } from "vitest";
import { CopyWriter } from "../../infra/db/copy-writer.js";
import type { Sql } from "../../infra/db/database.js";
import { openPostgres } from "../../infra/db/postgres.js";
import { type Interception, startDatabaseProxy } from "../chaos/database-proxy.js";
import { describeOnStack, stack } from "../support/stack.js";
import { billedUnits, events, openEnvironment, untilTestEnds } from "./recovery-fixtures.js";

const LIMIT_MS = 1000;

/** An environment, and a second worker's database whose connections can be made to hang. */
async function withSecondWorker() {
  const meterline = await openEnvironment({ METERLINE_IDLE_TRANSACTION_MS: String(LIMIT_MS) });
  const proxy = await startDatabaseProxy(stack.databaseUrl);
  const { schema } = meterline.names;
  const db = openPostgres({ url: proxy.url, schema, idleTransactionMs: LIMIT_MS }, meterline.runtime.logger);
  untilTestEnds({ stop: () => proxy.stop().then(db.close) });
  return { meterline, proxy, db };
}

const allBut = (count: number) => (link: Interception) => {
  link.forward(link.request.subarray(0, -count));
  link.silence();
};
const copyRow = (tx: Sql) => tx.copy("scratch (note)", new CopyWriter(64).row(1).text("frozen here").finish());

describeOnStack("a frozen worker", () => {
  it.each([
    ["between two statements", (tx: Sql) => tx.query("select 'frozen here'"), allBut(Infinity)],
    ["while sending a statement", (tx: Sql) => tx.query("select $1::text", ["frozen here"]), allBut(8)],
    ["in the middle of a COPY", copyRow, allBut(8)],
  ])("loses its lock on a lane when it is frozen %s", async (_, statement, freeze) => {
    const { meterline, proxy } = await withSecondWorker();
    await meterline.db.query("create table scratch (note text)");
    // A frozen process cannot look into its own stalls, so this one's limit is only the server's.
    const frozen = openPostgres(
      { url: proxy.url, schema: meterline.names.schema, idleTransactionMs: 3_600_000 },
      meterline.runtime.logger,
    );
    const intercepted = proxy.intercept("frozen here", freeze);
    const attempt = frozen.transaction(async (tx) => {
      await tx.query(`set idle_in_transaction_session_timeout = ${LIMIT_MS}`);
      await tx.query("update lanes set next_offset = 2");
      await statement(tx);
    });
    void attempt.catch(() => frozen.close());
    expect(await intercepted).toBe(true);

    await meterline.run();
    await meterline.send(events(0, 3));
    expect(await billedUnits(meterline)).toEqual({ acme: 3 });
  });

  it("has the server end a transaction that it leaves idle", async () => {
    const { meterline, db } = await withSecondWorker();
    const attempt = db.transaction(async (tx) => {
      await tx.query("update lanes set next_offset = 2");
      expect(await meterline.db.query("select next_offset from lanes for update")).toEqual([{ next_offset: 0 }]);
    });
    await expect(attempt).rejects.toThrow(/connection|not queryable/i);
  });
});

describeOnStack("a database connection that dies without a word", () => {
  it.each([
    ["the request", allBut(Infinity)],
    [
      "the answer",
      (link: Interception) => {
        link.forward(link.request);
        link.silence();
      },
    ],
  ])("fails its statement and is replaced, when %s is lost", async (_, die) => {
    const { proxy, db } = await withSecondWorker();
    void proxy.intercept("lost", die);
    await expect(db.query("select 'lost'")).rejects.toThrow("gone silent");
    expect(await db.query("select 1 as one")).toEqual([{ one: 1 }]);
  });

  it("is not mistaken for a slow statement, nor for one that waits behind it", async () => {
    const { meterline, db } = await withSecondWorker();
    const slow = (tx: Sql) =>
      tx.query("with locked as (select from lanes for update) select pg_sleep(1.6) from locked");
    const answers = await Promise.all([db.transaction(slow), meterline.db.transaction(slow)]);
    expect(answers.map((rows) => rows.length)).toEqual([1, 1]);
  });
});
