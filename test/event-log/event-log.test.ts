import { readFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { build } from "esbuild";
import { Kysely, SqliteDialect } from "kysely";
import { expect, it } from "vitest";
import { createEventLog } from "../../sdk/enforcement/event-log/create-event-log.js";
import { MARCH, openLog, use } from "./event-log-contract.js";

const catalog = {
  currency: "USD",
  meters: { calls: { event: "use", aggregation: "sum" } },
  plans: {
    pro: {
      fee: "20",
      charges: {
        calls: { allowance: 10, price: { model: "unit", unitAmount: "0.5" } },
        support: { price: { model: "flat", amount: "7" } },
      },
    },
  },
};

it("prices by a subscription from the caller's own table, with its discount and without the fee", async () => {
  const subscription = { plan: "pro", start: new Date(MARCH[0]), discounts: [{ percent: 10 }] };
  const log = createEventLog({
    catalog,
    subscriptions: async (customer) => (customer === "acme" ? [subscription] : []),
  });
  await log.append(use("e", 30));
  expect(await log.charge("acme", "calls", MARCH[0])).toMatchObject({
    quantity: "30",
    covered: "10",
    amount: "9.00",
    lines: [{ amount: "10.00" }, { kind: "discount", amount: "-1.00" }],
  });
  await expect(log.charge("other", "calls", MARCH[0])).rejects.toMatchObject({ code: "noPlan" });
});

it("comes to 0.00 under a discount of 100%, however the lines round", async () => {
  const subscription = { plan: "pro", start: new Date(MARCH[0]), discounts: [{ percent: 10 }, { percent: 100 }] };
  const log = createEventLog({ catalog, subscriptions: async () => [subscription] });
  await log.append(use("e", 12.1));
  expect(await log.charge("acme", "calls", MARCH[0])).toMatchObject({
    amount: "0.00",
    lines: [{ amount: "1.05" }, { amount: "-0.11" }, { amount: "-0.94" }],
  });
});

it("charges a flat price under the default plan only in a period with usage", async () => {
  const log = createEventLog({ catalog: JSON.stringify({ ...catalog, defaultPlan: "pro" }) });
  await log.append(use("e", 1));
  expect((await log.charge("acme", "support", MARCH[0])).amount).toBe("7.00");
  expect((await log.charge("acme", "support", MARCH[1])).amount).toBe("0.00");
});

it("refuses a query that has no answer", async () => {
  const log = createEventLog({ catalog: { ...catalog, defaultPlan: "pro" } });
  await expect(log.sum("acme", "nope", ...MARCH)).rejects.toMatchObject({ code: "unknownMeter" });
  await expect(log.charge("acme", "nope")).rejects.toMatchObject({ code: "unknownCharge" });
  await expect(log.sum("", "calls", ...MARCH)).rejects.toMatchObject({ code: "invalidField" });
  await expect(log.sum("acme", "calls", new Date("x"), MARCH[1])).rejects.toMatchObject({ code: "invalidTime" });
  await expect(log.sum("acme", "calls", MARCH[1], MARCH[0])).rejects.toMatchObject({ code: "invalidRange" });
});

it("refuses options under which it could lose or miss events", async () => {
  const db = new Kysely({ dialect: new SqliteDialect({ database: new Sqlite(":memory:") }) });
  const refused = (options) =>
    expect(() => createEventLog({ catalog, ...options })).toThrow(expect.objectContaining({ code: "invalidOption" }));
  refused({ db: undefined });
  refused({ db });
  for (const clickhouse of [undefined, "", "no-scheme:8123", {}, db]) refused({ clickhouse });
  const clickhouse = { query() {}, insert() {}, command() {} };
  refused({ clickhouse, db: undefined });
  refused({ clickhouse, tablePrefix: "my`table" });
  refused({ db, dialect: "sqlite", tablePrefix: "my table" });
  await db.transaction().execute(async (tx) => refused({ db: tx, dialect: "sqlite" }));
});

it("loads ClickHouse's client only once a log on a URL is used", async () => {
  const { metafile } = await build({
    entryPoints: ["sdk/enforcement/index.ts"],
    packages: "external",
    platform: "node",
    bundle: true,
    write: false,
    metafile: true,
  });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports);
  expect(imports.filter(({ path }) => path.includes("clickhouse"))).toMatchObject([{ kind: "dynamic-import" }]);
});

it("counts an event whose append stopped between its two writes", async () => {
  const database = new Sqlite(":memory:");
  const db = new Kysely({ dialect: new SqliteDialect({ database }) });
  const log = await openLog({ db, dialect: "sqlite" }, catalog, "usage");
  database.exec("drop table usage_readings");
  await expect(log.append(use("e", 5))).rejects.toThrow("usage_readings");
  await log.createTables();
  expect(await log.append(use("e", 5))).toBe("duplicate");
  expect(await log.sum("acme", "calls", ...MARCH)).toBe("5");
});

it("opens the tables of version 0.1.0 whole, with no call of createTables", async () => {
  const database = new Sqlite(":memory:");
  database.exec(readFileSync(new URL("../fixtures/event-log-0.1.0.sql", import.meta.url), "utf8"));
  const db = new Kysely({ dialect: new SqliteDialect({ database }) });
  const log = createEventLog({ catalog: { ...catalog, defaultPlan: "pro" }, db, dialect: "sqlite" });
  expect(await log.append(use("a", 12))).toBe("duplicate");
  expect(await log.append(use("c", 2))).toBe("appended");
  expect(await log.charge("acme", "calls", MARCH[0])).toMatchObject({ quantity: "32", amount: "11.00" });
  expect(database.prepare("select count(*) from meterline_readings").pluck().get()).toBe(3);
});
