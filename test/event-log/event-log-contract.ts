import { expect, it } from "vitest";
import { compileCatalog } from "../../domain/catalog/index.js";
import { parseEvent } from "../../domain/events/index.js";
import { MemoryBooks } from "../../domain/pipeline/index.js";
import { createEventLog, type EventLogOptions } from "../../sdk/enforcement/event-log/create-event-log.js";
import { createEnforcer, logBackend } from "../../sdk/enforcement/index.js";
import { uniqueEnv } from "../support/stack.js";
import { charges, everyTerm, HUGE, meters, sampleEvents } from "./every-term.js";

export type Database = Pick<EventLogOptions, "db" | "dialect" | "clickhouse" | "clock">;

export const MARCH = ["2024-03-01T00:00:00Z", "2024-04-01T00:00:00Z"] as const;
export const use = (id, quantity, more = {}) => ({
  id,
  customer: "acme",
  type: "use",
  time: MARCH[0],
  quantity,
  ...more,
});

export async function openLog(database: Database, catalog: object, tablePrefix = uniqueEnv()) {
  const log = createEventLog({ ...database, catalog, tablePrefix });
  await log.createTables();
  return log;
}

export function eventLogContract(database: () => Database): void {
  const open = (...names: (keyof typeof meters)[]) =>
    openLog(database(), { meters: Object.fromEntries(names.map((name) => [name, meters[name]])) });

  it("gives the rater's verdicts, quantities and invoice lines under every term", async () => {
    const events = sampleEvents(7, 150);
    const nowUs = Date.now() * 1000;
    const books = new MemoryBooks(compileCatalog(everyTerm), "test", nowUs);
    const verdicts = await books.rate(
      events.map((event, offset) => ({ lane: 0, offset, arrivedUs: nowUs, event: parseEvent(event, nowUs) })),
    );
    const log = await openLog(database(), everyTerm);
    const results = [];
    for (const event of events) results.push(await log.append(event).catch((error) => error.code ?? error));
    expect(results).toEqual(verdicts.map(({ code }) => code ?? "appended"));
    expect(new Set(results)).toEqual(new Set(["appended", "duplicate", "conflict", "missingNumber"]));

    const invoices = await books.invoices();
    expect(invoices).toHaveLength(7);
    const comparable = (lines) =>
      lines
        .map((line) => (line.meter === null ? { ...line, quantity: "0", billable: "0" } : line))
        .map(({ kind, group, priceFrom, from, to, quantity, covered, billable, exactAmount, amount }) =>
          JSON.stringify([
            kind,
            Object.entries(group).sort(),
            priceFrom,
            from,
            to,
            quantity,
            covered,
            billable,
            exactAmount,
            amount,
          ]),
        )
        .sort();
    for (const { customer, periodStart, periodEnd, lines } of invoices) {
      for (const name of Object.keys(charges)) {
        const place = `${name} of "${customer}" from ${periodStart}`;
        const expected = lines.filter((line) => line.charge === name);
        const charged = await log.charge(customer, name, periodStart);
        expect(comparable(charged.lines), place).toEqual(comparable(expected));
        expect(charged, place).toMatchObject({ periodStart, periodEnd });
        if (!(name in meters) || expected.length !== 1 || expected[0].from) continue;
        const { quantity, covered, billable } = expected[0];
        // The invoice of a cycle that ends early averages over the whole cycle, and `aggregate` over its own range.
        if (customer !== "acme " || meters[name].rollup !== "average") {
          expect(await log.aggregate(customer, name, periodStart, periodEnd), place).toBe(quantity);
        }
        expect(await log.quantity(customer, name, periodStart), place).toMatchObject({ quantity, covered, billable });
      }
    }
  });

  it("keeps all 38 digits, and totals that are longer", async () => {
    const log = await open("sum", "max", "min", "weighted");
    const almost = `${HUGE.slice(0, -1)}8`;
    await log.append(use("a", HUGE, { properties: { weight: HUGE } }));
    await log.append(use("b", almost, { properties: { weight: 0 } }));
    expect(await log.aggregate("acme", "sum", ...MARCH)).toBe("199999999999999999999.999999999999999997");
    expect(await log.aggregate("acme", "max", ...MARCH)).toBe(HUGE);
    expect(await log.aggregate("acme", "min", ...MARCH)).toBe(almost);
    expect(await log.aggregate("acme", "weighted", ...MARCH)).toBe("9999999999999999999999999999999999999800");
    expect(await log.sum("acme", "weighted", ...MARCH)).toBe("199999999999999999999.999999999999999997");
  });

  it("cuts a range at the microsecond, and gives 0 for an empty one", async () => {
    const log = await open("sum", "hourlyPeak", "min");
    const at = (micros) => `2024-03-05T00:00:00.00000${micros}Z`;
    for (const micros of [1, 2, 3]) await log.append(use(`e${micros}`, 10 ** micros, { time: at(micros) }));
    expect(await log.sum("acme", "sum", at(2), at(3))).toBe("100");
    for (const meter of ["sum", "hourlyPeak", "min"])
      expect(await log.aggregate("acme", meter, at(2), at(2))).toBe("0");
  });

  it("compares identities, unique values and groups byte for byte", async () => {
    const long = "x".repeat(20_000);
    const names = ["a", "A", "a ", "á", "a\u0301", "ß", "ss", "😀", "😁", "1", "1.0", "\\", "'); --", "?"];
    const log = await openLog(database(), {
      currency: "USD",
      meters: { unique: meters.unique },
      plans: { all: { charges: { unique: { groupBy: ["user"] } } } },
      defaultPlan: "all",
    });
    const users = [...names, `${long}1`, `${long}2`];
    for (const [index, user] of users.entries()) {
      expect(await log.append(use(names[index] ?? `long${index}`, 1, { properties: { user } }))).toBe("appended");
    }
    expect(await log.aggregate("acme", "unique", ...MARCH)).toBe("16");
    expect(await log.aggregate("ACME", "unique", ...MARCH)).toBe("0");
    const { lines } = await log.charge("acme", "unique", MARCH[0]);
    expect(lines.map(({ group }) => group.user).sort()).toEqual(users.sort());
  });

  it("gives a tie in latest to the later append", async () => {
    const log = await open("latest");
    for (let index = 12; index > 0; index--) await log.append(use(`e${index}`, index));
    expect(await log.aggregate("acme", "latest", ...MARCH)).toBe("1");
  });

  it("stores one of many racing appends, while queries run", async () => {
    const log = await open("sum", "count");
    const racing = Array.from({ length: 60 }, (_, index) => log.append(use(`e${Math.floor(index / 6)}`, "0.1")));
    await Promise.all([...racing, ...racing.map((append) => append.then(() => log.sum("acme", "sum", ...MARCH)))]);
    expect((await Promise.all(racing)).filter((result) => result === "appended")).toHaveLength(10);
    expect(await log.sum("acme", "sum", ...MARCH)).toBe("1");
  });

  it("refuses a bad event with the rater's code, and leaves its identity free", async () => {
    const log = await open("sum");
    for (const [code, change] of [
      ["missingField", { id: undefined }],
      ["missingNumber", { quantity: undefined }],
      ["invalidNumber", { quantity: "100000000000000000000" }],
      ["invalidNumber", { quantity: Number.NaN }],
      ["timeOutOfRange", { time: "1999-12-31T23:59:59Z" }],
      ["nul", { properties: { note: "\0" } }],
      ["tooLarge", { properties: { note: "x".repeat(70_000) } }],
    ] as const) {
      await expect(log.append(use("e", 1, change))).rejects.toMatchObject({ code });
    }
    expect(await log.append(use("e", 1))).toBe("appended");
    expect(await log.append(use("e", "1.0"))).toBe("duplicate");
  });
}

/** For logs that outlive their process. */
export function sharedLogContract(database: () => Database): void {
  const priced = (unitAmount: string, terms = {}) => ({
    currency: "USD",
    meters: { sum: meters.sum },
    plans: { pro: { ...terms, charges: { sum: { price: { model: "unit", unitAmount } } } } },
    defaultPlan: "pro",
  });
  const clockAt = (time: string) => ({ nowUs: () => Date.parse(time) * 1000 });

  it("keeps past and running periods at their prices, in every process, until it is told to reprice", async () => {
    const prefix = uniqueEnv();
    const start = (catalog, time) => openLog({ ...database(), clock: clockAt(time) }, catalog, prefix);
    const old = await start(priced("1"), "2024-03-01");
    const idle = createEventLog({
      ...database(),
      clock: clockAt("2024-03-02"),
      catalog: priced("1"),
      tablePrefix: prefix,
    });
    const months = ["2024-03-20", "2024-04-20", "2024-05-20"];
    for (const time of months) await old.append(use(time, 10, { time }));
    const amounts = (log) => Promise.all(months.map(async (at) => (await log.charge("acme", "sum", at)).amount));

    const fresh = await start(priced("5"), "2024-04-10");
    const restarted = await start(priced("5"), "2024-05-10");
    for (const log of [idle, old, fresh, restarted]) expect(await amounts(log)).toEqual(["10.00", "10.00", "50.00"]);
    await fresh.reprice();
    expect(await amounts(old)).toEqual(["50.00", "50.00", "50.00"]);

    const daily = await start(priced("5", { period: "day" }), "2024-06-01");
    expect(await daily.append(use("kept", 1))).toBe("appended");
    await expect(amounts(daily)).rejects.toMatchObject({ code: "invalidCatalog" });
    await daily.reprice();
    expect((await daily.charge("acme", "sum", MARCH[0])).amount).toBe("5.00");
  });

  it("holds racing processes to one limit, and frees a killed one's lease after ten minutes", async () => {
    const prefix = uniqueEnv();
    const catalog = priced("1", { billingMode: "prepaid", credit: { amount: "100" } });
    let nowUs = Date.parse(MARCH[0]) * 1000;
    const clock = { nowUs: () => nowUs };
    const logs = await Promise.all([1, 2, 3, 4].map(() => openLog({ ...database(), clock }, catalog, prefix)));
    const killed = logBackend(logs[0]);
    const periodId = (await killed.policies.resolve("acme", nowUs)).period.id;
    const request = { id: "k", sequence: 1, owner: "k", customer: "acme", meter: "sum", periodId, timeUs: nowUs };
    await killed.leases.acquire({ ...request, durationMs: 1000, need: "30", want: "30" });

    async function admitted() {
      const counts = logs.slice(1).map(async (log) => {
        const enforcer = createEnforcer({
          ...logBackend(log),
          clock,
          bufferDir: false,
          onOutage: "refuse",
          leaseSize: 10,
        });
        const outcomes = await Promise.all(
          Array.from({ length: 12 }, () => enforcer.reserveOutcome("acme", "sum", 10)),
        );
        const reservations = outcomes.flatMap(({ reservation }) => reservation ?? []);
        for (const reservation of reservations) await enforcer.commit(reservation, 10);
        await enforcer.close();
        return reservations.length * 10;
      });
      return (await Promise.all(counts)).reduce((sum, count) => sum + count);
    }
    expect(await admitted()).toBe(70);
    nowUs += 600_000_000;
    expect(await admitted()).toBe(0);
    nowUs += 2_000_000;
    expect(await admitted()).toBe(30);
    expect((await logs[0].charge("acme", "sum", MARCH[0])).amount).toBe("100.00");
    expect(await killed.leases.acquire({ ...request, sequence: 2, durationMs: 1, need: "30", want: "30" })).toEqual({
      status: "ended",
    });
  });

  it("creates its tables from several processes at once", async () => {
    const prefix = uniqueEnv();
    const logs = await Promise.all(
      [1, 2, 3, 4].map(() => openLog(database(), { meters: { sum: meters.sum } }, prefix)),
    );
    await Promise.all(logs.map((log, index) => log.append(use(`e${index}`, 1))));
    expect(await logs[0].sum("acme", "sum", ...MARCH)).toBe("4");
  });

  it("applies a changed meter to stored events, and to those that an old process still appends", async () => {
    const prefix = uniqueEnv();
    const before = await openLog(database(), { meters: { used: meters.sum } }, prefix);
    const properties = { "größe😀": "0.5", note: "\\'" };
    await Promise.all(Array.from({ length: 210 }, (_, index) => before.append(use(`e${index}`, 1, { properties }))));
    const after = await openLog(database(), { meters: { used: { ...meters.sum, value: "größe😀" } } }, prefix);
    const totals = await Promise.all([1, 2].map(() => after.aggregate("acme", "used", ...MARCH)));
    expect(totals).toEqual(["105", "105"]);
    await before.append(use("old", 1, { properties }));
    await after.append(use("new", 1, { properties }));
    expect(await after.aggregate("acme", "used", ...MARCH)).toBe("106");
    expect(await before.aggregate("acme", "used", ...MARCH)).toBe("212");
  });

  it("refuses a total that a new meter cannot read, until the meter has a default", async () => {
    const prefix = uniqueEnv();
    await (await openLog(database(), {}, prefix)).append(use("early", 1));
    const sizes = (terms) =>
      openLog(database(), { meters: { size: { ...meters.sum, value: "size", ...terms } } }, prefix);
    await expect((await sizes({})).sum("acme", "size", ...MARCH)).rejects.toMatchObject({
      code: "unreadableEvent",
      message: expect.stringContaining('"early"'),
    });
    expect(await (await sizes({ default: 7 })).sum("acme", "size", ...MARCH)).toBe("7");
  });
}
