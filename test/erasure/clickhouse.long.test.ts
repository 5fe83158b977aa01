import { expect, test } from "vitest";
import type { ClickHouse } from "../../infra/clickhouse/clickhouse.js";
import { eraseCustomer, finishErasures, recheckErasures } from "../../store/erasure/index.js";
import { migrateHistory, moveRest } from "../../store/history/index.js";
import { useClickHouse } from "../support/clickhouse.js";
import { stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { call, SECRET, startErasing } from "./erasure-fixtures.js";
import { erasureStory } from "./erasure-story.js";

describeOnStack("erasure with ClickHouse", () => {
  const server = useClickHouse();
  const onClickHouse = (env = stackEnv()) => ({ ...env, CLICKHOUSE_URL: server().url });
  const IN_CLICKHOUSE = ["ClickHouse: events", "ClickHouse: verdicts"];

  /** January is final, with an event, a rejected one and an unreadable one. */
  async function startClosed(env: Record<string, string>) {
    const books = await startErasing({ env });
    await books.send([
      ...[call("a", "01-05", 1), call("k", "01-05", 1, {}, "bolt"), { ...call("bad", "01-05", 1), time: SECRET }],
      ...[`{"${SECRET}": 1, "customer": "acme"`, `{"kept": 1, "customer": "bolt"`],
    ]);
    books.on("02-10");
    await books.closeAll("acme");
    while (await moveRest(books.runtime.db));
    return { ...books, clickhouse: books.runtime.db.clickhouse as ClickHouse };
  }

  test("leaves a customer's data on final invoices alone, and nothing brings it back", async () => {
    await erasureStory(await startErasing({ env: onClickHouse() }));
  });

  test("takes rows that are repeated, hidden or inserted late, and nobody else's", async () => {
    const books = await startClosed(onClickHouse());
    const { clickhouse, runtime } = books;
    const others = await books.events("customer=bolt");
    const late = `${clickhouse.database}_late`;
    await clickhouse.command(`create database ${late}`);
    for (const table of ["events", "verdicts"]) {
      await clickhouse.command(`create table ${late}.${table} engine = Memory as select * from ${table}`);
      await clickhouse.command(`insert into ${table} select * from ${table}`);
    }
    await clickhouse.command("insert into events select * replace (offset + 1000 as offset) from events");
    await clickhouse.command("delete from events where offset >= 1000 settings lightweight_deletes_sync = 2");
    expect(await books.holders()).toEqual(expect.arrayContaining(IN_CLICKHOUSE));
    expect(await books.erase()).toMatchObject({ finished: true });
    expect(await books.holders()).toEqual(["invoices"]);

    await books.send([{ ...call("later", "02-09", 1, {}, "bolt"), customer: "acme", time: "kept" }]);
    await recheckErasures(runtime);
    expect(await runtime.db.query("select from erasures where done < asked")).toEqual([]);
    for (const [table, rows] of [
      ["events", "properties is not null"],
      ["events", "customer = ''"],
      ["verdicts", "true"],
    ]) {
      await clickhouse.command(`insert into ${table} select * from ${late}.${table} where ${rows}`);
      expect(await books.holders()).toContain(`ClickHouse: ${table}`);
      await recheckErasures(runtime);
      await finishErasures(runtime);
      expect(await books.holders(), rows).toEqual(["invoices"]);
    }
    for (const table of ["events", "verdicts"]) await clickhouse.command(`optimize table ${table} final`);
    expect([await books.holders(), await books.discrepancies()]).toEqual([["invoices"], []]);
    expect(await books.events("customer=bolt")).toEqual(others);
    expect((await books.events("reason=malformed")).filter(({ payloadBase64 }) => payloadBase64)).toHaveLength(1);
  });

  test("is refused while ClickHouse is down, and is finished later if that goes down meanwhile", async () => {
    const books = await startClosed(onClickHouse());
    const { runtime, clickhouse } = books;
    await server().kill();
    expect(await books.post("/customers/acme/erase")).toMatchObject({
      status: 503,
      body: { code: "historyUnavailable" },
    });
    expect(await runtime.db.query("select from erasures")).toEqual([]);
    await server().restart();

    const command = (text: string) =>
      server()
        .kill()
        .then(() => clickhouse.command(text));
    const failing = { ...runtime, db: { ...runtime.db, clickhouse: { ...clickhouse, command } } };
    const erasure = await eraseCustomer(failing, "acme").finally(() => server().restart());
    expect(erasure).toMatchObject({ finished: false });
    expect(await books.holders()).toEqual(expect.arrayContaining(IN_CLICKHOUSE));
    await books.start("invoicer");
    await expect.poll(() => books.holders(), { timeout: 20_000 }).toEqual(["invoices"]);
    expect(await books.discrepancies()).toEqual([]);
  });

  test("reaches the copy of a migration that was interrupted, which then goes on", async () => {
    const env = stackEnv();
    const plain = await startClosed(env);
    const { runtime, ...books } = await startErasing({
      env: onClickHouse(env),
      catalog: undefined,
      roles: [],
      now: "2026-02-10T18:00:00Z",
    });
    const interrupt = (done: number, total: number) => {
      if (done === total) throw new Error("Interrupted");
    };
    await expect(migrateHistory(runtime, interrupt)).rejects.toThrow("Interrupted");
    expect(await books.holders()).toEqual(expect.arrayContaining(["ClickHouse: events", "verdicts"]));
    expect(await plain.refusal()).toContain("has no CLICKHOUSE_URL");

    await server().kill();
    const answer = await books.post("/customers/acme/erase").finally(() => server().restart());
    expect(answer).toMatchObject({ status: 202, body: { finished: false } });
    await expect(finishErasures(plain.runtime)).rejects.toMatchObject({ code: "historyUnavailable" });
    await expect(migrateHistory(runtime)).rejects.toThrow("A customer is being erased");
    expect(await books.erase()).toMatchObject({ finished: true });
    expect(await books.holders()).toEqual(["invoices"]);

    expect(await migrateHistory(runtime)).toEqual({ switched: true });
    expect(await books.holders()).toEqual(["invoices"]);
    expect((await books.ok("GET", "/reconciliation")).discrepancies).toEqual([]);
  });
});
