import { createClient } from "@clickhouse/client";
import { afterEach, expect, test } from "vitest";
import { migrateHistory, moveRest } from "../../store/history/index.js";
import { type MeterlineApi, startMeterlineApi } from "../support/api.js";
import { useClickHouse } from "../support/clickhouse.js";
import { eventually } from "../support/eventually.js";
import { stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { bills, CATALOG, call, calls, NOW, promoted, readings, trade } from "./business.js";

describeOnStack("history in ClickHouse, beside history in Postgres", () => {
  const server = useClickHouse();
  const running = new Set<MeterlineApi>();
  const onClickHouse = (env = stackEnv()) => ({ ...env, CLICKHOUSE_URL: server().url });
  async function start(env: Record<string, string>, catalog?: object) {
    const api = await startMeterlineApi({ env, catalog, now: NOW });
    running.add(api);
    return api;
  }
  const stop = (api: MeterlineApi) => running.delete(api) && api.stop();
  afterEach(async () => {
    for (const api of running) await stop(api);
  });
  async function inClickHouse({ runtime }: MeterlineApi, ...statements: string[]) {
    const client = createClient({ url: server().url, database: runtime.environment.schema });
    for (const query of statements) await client.command({ query });
    await client.close();
  }
  const count = async ({ runtime }: MeterlineApi, rows: string) =>
    (await runtime.db.query<{ count: number }>(`select count(*) from ${rows}`))[0]?.count;

  test("the bills are the same, Postgres keeps no row of an event, and rows inserted twice count once", async () => {
    const [plain, api] = [await start(stackEnv(), CATALOG), await start(onClickHouse(), CATALOG)];
    for (const each of [plain, api]) await trade(each);
    while (await moveRest(api.runtime.db));
    for (const rows of [
      "event_blocks",
      "fact_blocks",
      "replay_fact_blocks",
      "wallet_transactions",
      "verdicts where revision = 0",
    ]) {
      expect(await count(plain, rows), rows).toBeGreaterThan(0);
      expect(await count(api, rows), rows).toBe(0);
    }
    const before = await readings(api);
    expect(before.reconciled).toEqual((await readings(plain)).reconciled);
    const tables = ["events", "facts", "replay_facts", "verdicts", "wallet_transactions"];
    await inClickHouse(
      api,
      ...tables.flatMap((table) => [`system stop merges ${table}`, `insert into ${table} select * from ${table}`]),
    );
    expect(await readings(api)).toEqual(before);

    // The unrated events, whose verdicts have moved, are billed by a replay.
    const pinged = structuredClone(CATALOG);
    Object.assign(pinged.meters, { pings: { event: "ping", aggregation: "count" } });
    Object.assign(pinged.plans.pro.charges, { pings: { price: { model: "unit", unitAmount: "3" } } });
    const unrated = async (each: MeterlineApi) => ({
      drafts: (await each.invoices("acme")).map(({ unratedEvents }) => unratedEvents),
      overview: (await each.get("/overview?from=2025-01-01&to=2025-03-01")).body.reasons,
    });
    expect((await unrated(api)).drafts).toContain(2);
    for (const each of [plain, api]) await promoted(each, "/replay", { catalog: JSON.stringify(pinged) });
    expect(await unrated(api)).toEqual(await unrated(plain));
    expect((await unrated(api)).drafts).not.toContain(2);
    expect(await bills(api)).toEqual(await bills(plain));
  });

  test("while ClickHouse is down, events are rated and limits hold, and a close waits", async () => {
    const api = await start(onClickHouse(), CATALOG);
    await api.post("/customers/paid/subscriptions", { plan: "prepaid", start: "2025-03-01" });
    await api.post("/customers/paid/grants", { id: "paid", amount: "10" });
    await api.send([call(0, { quantity: 8 })]);
    const [draft] = await api.invoices("acme");
    await server().kill();
    try {
      await api.append([call(150, { quantity: 16 }), call(1, { customer: "paid", quantity: 7, time: NOW })]);
      await eventually(async () => expect((await api.get("/customers/paid/wallet")).body.balance).toBe("3"));
      const reserve = (estimate: number) =>
        api.post("/reservations", { customer: "paid", buckets: [{ meter: "calls", estimate }] });
      expect((await reserve(4)).body.outcome).toBe("denied");
      expect((await reserve(3)).body.outcome).toBe("allowed");
      expect(await api.get("/events")).toMatchObject({ status: 503, body: { code: "historyUnavailable" } });
      expect((await api.post(`/invoices/${draft?.id}/finalize`)).status).not.toBe(200);
      expect((await api.get(`/invoices/${draft?.id}`)).body.status).toBe("draft");
    } finally {
      await server().restart();
    }
    await api.caughtUp();
    expect((await api.post(`/invoices/${draft?.id}/finalize`)).body).toMatchObject({ status: "final", total: "3.00" });
    expect((await api.get("/reconciliation")).body.balanced).toBe(true);
  });

  test("a ClickHouse that has lost history, or has another installation's, is refused and bills nothing", async () => {
    const env = onClickHouse();
    const first = await start(env, CATALOG);
    await first.send([call(0, { quantity: 8 })]);
    await stop(first);
    await expect(start({ ...env, CLICKHOUSE_URL: "" })).rejects.toThrow("Set CLICKHOUSE_URL");
    await inClickHouse(first, `drop database ${first.runtime.environment.schema} sync`);
    const api = await start(env);
    const [draft] = await api.invoices("acme");
    expect((await api.post(`/invoices/${draft?.id}/finalize`)).body.detail).toMatch("lacks history");
    expect((await api.get(`/invoices/${draft?.id}`)).body).toMatchObject({ status: "draft", total: "1.00" });
    await inClickHouse(api, "insert into progress values (generateUUIDv4(), 'copiedEvents', 0, 9)");
    expect((await api.get("/events")).body.detail).toMatch("another installation");
  });

  test("a migration goes on after an interruption, switches only what it has checked, and changes no reading", async () => {
    const env = stackEnv();
    const old = await start(env, CATALOG);
    await trade(old);
    const before = await readings(old);
    await stop(old);
    const api = await start(onClickHouse(env));
    const history = async () =>
      (await api.runtime.db.query<{ history: string }>("select history from environment"))[0]?.history;
    const interrupt = () => {
      throw new Error("interrupted");
    };
    for (let step = 0; step < 3; step++)
      await expect(migrateHistory(api.runtime, interrupt)).rejects.toThrow("interrupted");
    await inClickHouse(
      api,
      "alter table events update quantity = '9' where id_text = 'e3' settings mutations_sync = 2",
    );
    await expect(migrateHistory(api.runtime)).rejects.toThrow('events of the customer "acme" differ');
    expect(await history()).toBe("postgres");

    expect(await migrateHistory(api.runtime)).toEqual({ switched: true });
    expect([await history(), await count(api, "event_blocks"), await count(api, "fact_blocks")]).toEqual([
      "clickhouse",
      0,
      0,
    ]);
    expect(await readings(api)).toEqual(before);
    expect(await migrateHistory(api.runtime)).toEqual({ switched: false });
  });

  test("events that arrive during a migration are each billed once", async () => {
    const env = stackEnv();
    const [plain, old] = [await start(stackEnv(), CATALOG), await start(env, CATALOG)];
    let sent = 3000;
    await old.send(calls(0, sent));
    await stop(old);
    const api = await start(onClickHouse(env));
    function sendMore() {
      sent += 20;
      return api.send(calls(sent - 20, sent));
    }
    let isMoving = true;
    const moving = migrateHistory(api.runtime).finally(() => (isMoving = false));
    while (isMoving) await sendMore();
    await moving;
    await sendMore();
    await plain.send(calls(0, sent));
    expect((await api.get("/reconciliation")).body.discrepancies).toEqual([]);
    expect(await bills(api)).toEqual(await bills(plain));
  });
});
