import { expect, it, vi } from "vitest";
import { createEnforcer, createEventLog, logBackend } from "../../sdk/enforcement/index.js";
import { describeOnStack } from "../support/stack.js";
import { eventLogContract, MARCH, openLog, sharedLogContract, use } from "./event-log-contract.js";
import { HUGE, meters } from "./every-term.js";
import { suiteClickHouse } from "./suite-clickhouse.js";

// The local engine runs one query at a time, and the contract makes thousands.
vi.setConfig({ testTimeout: 400_000 });

const catalog = {
  currency: "USD",
  meters: { sum: meters.sum },
  plans: { free: { charges: { sum: { allowance: 50 } } } },
  defaultPlan: "free",
};

describeOnStack("an event log on ClickHouse", () => {
  const own = suiteClickHouse();
  eventLogContract(() => ({ clickhouse: own.server.url }));
  sharedLogContract(() => ({ clickhouse: own.client, ...own.leases }));

  const run = (query) => own.client.command({ query });
  const countOf = async (table) =>
    Number(await (await own.client.query({ query: `select count() from ${table}`, format: "CSV" })).text());
  /** The real client, with `around` in charge of each insert of events. */
  const clientWith = (around) => ({
    query: (request) => own.client.query(request),
    command: (request) => own.client.command(request),
    insert: (request) => {
      const insert = () => own.client.insert(request);
      return request.table.endsWith("_events`") ? around(insert) : insert();
    },
  });

  it("counts an event once, whatever is retried, late, lost in a race or not yet merged", async () => {
    const open = (clickhouse) => openLog({ clickhouse }, catalog, "retried");
    const log = await open(own.server.url);
    await run("system stop merges");
    const twice = await open(clientWith((insert) => insert().then(insert)));
    expect(await twice.append(use("twice", HUGE))).toBe("appended");

    // This insert times out, and arrives after the retry, which has a time in another month.
    let late: () => Promise<unknown>;
    const slow = await open(
      clientWith((insert) => {
        late = insert;
        throw new Error("Timeout");
      }),
    );
    await expect(slow.append(use("late", 1, { time: "2024-02-29T23:59:59Z" }))).rejects.toThrow("Timeout");
    expect(await log.append(use("late", 1))).toBe("appended");
    await late();

    const overtaken = await open(clientWith((insert) => log.append(use("raced", 10)).then(insert)));
    await expect(overtaken.append(use("raced", 7000))).rejects.toMatchObject({ code: "conflict" });
    await run("insert into retried_readings select * from retried_readings");
    expect([await countOf("retried_events"), await countOf("retried_readings")]).toEqual([6, 6]);

    const totals = () =>
      Promise.all([log.sum("acme", "sum", "2024-02-01", MARCH[0]), log.sum("acme", "sum", ...MARCH)]);
    const exact = ["0", "100000000000000000010.999999999999999999"];
    expect(await totals()).toEqual(exact);
    for (const query of ["system start merges", "optimize table retried_events final", "truncate retried_readings"]) {
      await run(query);
    }
    expect(await totals()).toEqual(exact);
  });

  it("holds a hard limit with a database beside it, which gets only the leases", async () => {
    const clock = { nowUs: () => Date.parse(MARCH[0]) * 1000 };
    const log = await openLog({ clickhouse: own.client, ...own.leases, clock }, catalog, "limited");
    const enforcer = createEnforcer({
      ...logBackend(log),
      clock,
      bufferDir: false,
      onOutage: "refuse",
      timeoutMs: 60_000,
    });
    const outcomes = await Promise.all(Array.from({ length: 8 }, () => enforcer.reserveOutcome("acme", "sum", 10)));
    for (const { reservation } of outcomes) if (reservation) await enforcer.commit(reservation, 10);
    await enforcer.close();
    expect(await log.sum("acme", "sum", ...MARCH)).toBe("50");
    const tables = (await own.leases.db.introspection.getTables()).map(({ name }) => name);
    expect(tables.filter((name) => name.startsWith("limited_"))).toEqual(["limited_leases"]);
  });

  it("refuses a table whose engine is not its own", async () => {
    await run("create database other");
    await run("create table other.shared_events (stream String) engine = ReplacingMergeTree order by stream");
    const message = expect.stringContaining("has the engine ReplacingMergeTree");
    const log = createEventLog({ catalog, clickhouse: own.client, tablePrefix: "other.shared" });
    await expect(log.createTables()).rejects.toMatchObject({ code: "invalidOption", message });
    await expect(log.append(use("e", 1))).rejects.toMatchObject({ code: "invalidOption", message });
    const plain = await openLog({ clickhouse: `${own.server.url}/other` }, catalog, "plain");
    await plain.append(use("e", 3));
    expect(await (await openLog({ clickhouse: own.client }, catalog, "other.plain")).sum("acme", "sum", ...MARCH)).toBe(
      "3",
    );
  });

  it("keeps what it has acknowledged when the engine is killed, and goes on in order", async () => {
    const log = await openLog({ clickhouse: own.server.url }, { meters: { sum: meters.sum, latest: meters.latest } });
    await log.append(use("before", 5));
    await own.server.kill();
    await expect(log.append(use("during", 2))).rejects.toThrow();
    await own.server.restart();
    expect([await log.append(use("before", 5)), await log.append(use("during", 2))]).toEqual(["duplicate", "appended"]);
    expect([await log.sum("acme", "sum", ...MARCH), await log.aggregate("acme", "latest", ...MARCH)]).toEqual([
      "7",
      "2",
    ]);
  });

  it("reads every event of several pages once, when each page has repeats", async () => {
    const before = await openLog({ clickhouse: own.client }, {}, "paged");
    await Promise.all(Array.from({ length: 4500 }, (_, index) => before.append(use(`e${index}`, index + 1))));
    await own.client.command({ query: "insert into paged_events select * from paged_events where slot % 3 = 0" });
    const level = { event: "use", aggregation: "timeWeighted", unit: "day" };
    const log = await openLog({ clickhouse: own.client }, { meters: { sum: meters.sum, level } }, "paged");
    expect(await log.sum("acme", "sum", ...MARCH)).toBe(String((4500 * 4501) / 2));
    expect(await log.aggregate("acme", "level", ...MARCH)).toBe(String(4500 * 31));
  });
});
