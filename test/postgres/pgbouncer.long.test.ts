import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { CopyWriter } from "../../infra/db/copy-writer.js";
import type { Sql } from "../../infra/db/database.js";
import { openPostgres } from "../../infra/db/postgres.js";
import { createLogger } from "../../infra/logger.js";
import { type LocalPgBouncer, startPgBouncer } from "../../scripts/stack/index.js";
import { startDatabaseProxy } from "../chaos/database-proxy.js";
import { catalogAt, openBusiness, use } from "../ledger/ledger-fixtures.js";
import { describeOnStack, describeWithPrograms, stack, uniqueEnv } from "../support/stack.js";
import { administer } from "./administer.js";

const SETTINGS = `select current_setting('search_path') as path, current_setting('timezone') as zone,
  current_setting('jit') as jit, current_setting('transaction_isolation') as isolation,
  current_setting('idle_in_transaction_session_timeout') as idle`;

function open(url: string, idleTransactionMs?: number) {
  const db = openPostgres({ url, schema: `meterline_${uniqueEnv()}`, idleTransactionMs }, createLogger("silent"));
  onTestFinished(db.close);
  return db;
}

describeOnStack("behind PgBouncer in transaction mode", () =>
  describeWithPrograms(["pgbouncer", "pg_dump", "psql"], "Meterline", () => {
    let pooler: LocalPgBouncer;
    beforeAll(async () => {
      // Each transaction gets the next session in turn, and whatever it leaves there is wiped.
      const config = { default_pool_size: 5, server_round_robin: 1, server_reset_query_always: 1 };
      pooler = await startPgBouncer(stack.databaseUrl, config);
    });
    afterAll(() => pooler?.stop());

    it("has its own settings in a session that a stranger has changed, and leaves the stranger's", async () => {
      const single = await startPgBouncer(stack.databaseUrl, { default_pool_size: 1 });
      onTestFinished(single.stop);
      await administer(single.url, "set search_path = theirs", "set default_transaction_isolation = serializable");
      const theirs = await administer(single.url, SETTINGS);
      expect(theirs).toMatchObject([{ path: "theirs", isolation: "serializable" }]);

      const db = open(single.url);
      const ours = [
        { path: `${db.schema}, public`, zone: "UTC", jit: "off", isolation: "read committed", idle: "30s" },
      ];
      for (const read of [
        () => db.query<{ path: string }>(SETTINGS),
        () => db.query<{ path: string }>(`${SETTINGS} where $1`, [true]),
        () => db.transaction((tx) => tx.query<{ path: string }>(SETTINGS)),
      ]) {
        expect((await read()).map((row) => ({ ...row, path: row.path.replaceAll('"', "") }))).toEqual(ours);
        expect(await administer(single.url, SETTINGS)).toEqual(theirs);
      }
      await expect(db.query("select 1 / $1", [0])).rejects.toMatchObject({ code: "22012" });
      expect(await db.query("select $1::int as one", [1])).toEqual([{ one: 1 }]);
    });

    it("migrates, rates, closes, replays, reconciles and recovers two environments that share the sessions", async () => {
      async function business(quantity: number) {
        const books = await openBusiness({ DATABASE_URL: pooler.url });
        const { ok, send, settle, finalize } = books;
        await books.run();
        await ok("PUT", "/catalog", catalogAt("1"));
        await send([use("kept", "acme", "01-05", quantity), use("wrong", "acme", "01-06", 1000)]);
        const restore = await books.backUp();
        const events = [{ id: "wrong", customer: "acme", type: "use" }];
        await ok("POST", "/events/void", { events, reason: "a test's" }, "key");
        await settle();
        const invoice = await finalize("acme", "01");
        await books.restoreAndRecover(restore);
        expect(await ok("GET", `/invoices/${invoice.id}`)).toEqual(invoice);
        return [invoice.number, invoice.total, (await ok("GET", "/reconciliation")).balanced];
      }
      expect(await Promise.all([business(7), business(11)])).toEqual([
        [1, "7.00", true],
        [1, "11.00", true],
      ]);
    });

    it("frees the locks of a worker that is frozen in a COPY, and leaves the statement that waited alone", async () => {
      const db = open(pooler.url, 400);
      await db.query(`create schema ${db.schema}; create table scratch (note text)`);
      const proxy = await startDatabaseProxy(pooler.url);
      const frozen = openPostgres({ url: proxy.url, schema: db.schema }, createLogger("silent"));
      onTestFinished(() => proxy.stop().then(frozen.close));
      const intercepted = proxy.intercept("frozen here", (link) => {
        link.forward(link.request.subarray(0, -8));
        link.silence();
      });
      frozen.copy("scratch (note)", new CopyWriter(64).row(1).text("frozen here").finish()).catch(() => {});
      expect(await intercepted).toBe(true);
      const waiting = (tx: Sql) => tx.query("lock table scratch").then(() => tx.query("select from scratch"));
      expect(await db.transaction(waiting)).toEqual([]);
    });
  }),
);
