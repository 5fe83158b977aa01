import { afterAll, beforeAll, expect, it } from "vitest";
import { type Contracts, startContracts } from "../contracts/contract-fixtures.js";
import { runByHand } from "../history/by-hand.js";
import { catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { CONTRACT_DAMAGES } from "./contract-damages.js";

const catalog = catalogOf(
  {
    ahead: { fee: 30, feeTiming: "advance", charges: { calls: PER_UNIT } },
    metered: { charges: { calls: PER_UNIT } },
    batch: { fee: 10, minimum: 15, charges: { jobs: { allowance: 5, ...PER_UNIT } } },
  },
  { invoicing: { finalize: "manual" } },
);

describeOnStack("reconciling contracts", () => {
  let books: Contracts;
  const finalizeFirst = async (customer: string) => {
    const { id } = (await books.invoicesOf(customer)).find(({ kind }) => kind === "cycle");
    return books.ok("POST", `/invoices/${id}/finalize`);
  };

  beforeAll(async () => {
    books = await startContracts({ catalog, now: "2026-06-01T00:00:00Z" });
    await books.subscribe("hq", "ahead", { trialEnd: "2026-01-15", end: "2026-03-15" });
    await books.subscribe("hq", "batch", { addOn: true, quantity: 2, start: "2026-02-01" });
    await books.commit("hq", "a", "prepaid", 200, "01-15", "02-01", { rollover: "0.5" });
    await books.commit("hq", "b", "prepaid", 10, "02-01", "03-15");
    await books.ok("POST", "/customers/hq/grants", { id: "g", amount: "25" });
    await books.ok("PUT", "/customers/east", { parent: "hq" });
    await books.subscribe("east", "metered", { start: "2026-01-20", end: "2026-03-15" });
    await books.use("hq", "01-10", 500);
    await books.use("hq", "01-20", 10);
    await books.use("hq", "02-10", 40, "job");
    await books.use("hq", "01-25", 50);
    await books.use("east", "02-05", 100);
    await books.ok("POST", "/customers/hq/grants", { id: "h", amount: "80", start: "2026-02-20" });
    await books.use("east", "02-25", 30);
    for (const { id, periodStart } of await books.invoicesOf("hq"))
      if (periodStart < "2026-02-10") await books.ok("POST", `/invoices/${id}/finalize`);
    await books.use("east", "01-22", 7);
    await books.closeAll("hq");

    await books.subscribe("solo", "metered", { end: "2026-03-01", invoiceThreshold: 150 });
    await books.commit("solo", "q", "postpaid", 400, "02-01", "03-01");
    await books.ok("POST", "/customers/solo/charges", { id: "x", amount: 9, description: "Setup", time: "2026-01-05" });
    const { id, customer, type } = await books.use("solo", "01-10", 80);
    await books.use("solo", "02-10", 200);
    const january = await finalizeFirst("solo");
    await books.ok("POST", `/invoices/${january.id}/credit-notes`, { id: "n", amount: 30, reason: "Outage" });
    await books.ok("POST", "/events/void", { events: [{ id, customer, type }] });
    await books.closeAll("solo");
  }, 60_000);
  afterAll(() => books.stop());

  it.each([
    "",
    "?customer=east",
    "?customer=hq",
    "?from=2026-02-20T00:00:00Z",
    "?to=2026-01-20T00:00:00Z",
    "?eventCode=job",
  ])("finds nothing in intact books: %s", async (query) => expect(await books.discrepancies(query)).toEqual([]));

  it.each(CONTRACT_DAMAGES)("reports damage to %s where %s: %s", async (table, where, change, codes) => {
    const asSuperuser = (...statements: string[]) =>
      books.runtime.db.transaction(async (tx) => {
        for (const statement of statements) await runByHand(tx, statement);
      });
    await asSuperuser(
      `create table intact as select * from ${table}`,
      change === null ? `delete from ${table} where ${where}` : `update ${table} set ${change} where ${where}`,
    );
    const { status, body } = await books.get("/reconciliation");
    await asSuperuser(
      `delete from ${table}`,
      `insert into ${table} overriding system value select * from intact`,
      "drop table intact",
    );
    expect([status, [...new Set(body.discrepancies?.map(({ code }) => code))].sort().join(" ")]).toEqual([200, codes]);
  });

  it("finds nothing once the rows are restored", async () => expect(await books.discrepancies()).toEqual([]));
});
