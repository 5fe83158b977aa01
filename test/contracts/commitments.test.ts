import { afterAll, beforeAll, expect, it } from "vitest";
import { catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { type Contracts, startContracts, textOf } from "./contract-fixtures.js";

const charges = { calls: PER_UNIT, jobs: PER_UNIT };
const catalog = catalogOf(
  {
    metered: { charges },
    withFee: { fee: 20, charges },
    euro: { currency: "EUR" },
    wallet: { billingMode: "prepaid", charges },
  },
  { invoicing: { finalize: "manual" } },
);

describeOnStack("a commitment", () => {
  let books: Contracts;
  beforeAll(async () => {
    books = await startContracts({ catalog, now: "2026-06-11T00:00:00Z" });
  });
  afterAll(() => books.stop());

  it("has its true-up lowered by late usage, and raised again by a void", async () => {
    await books.subscribe("late", "metered", { end: "2026-05-01" });
    await books.commit("late", "q1", "postpaid", 1000, "01-01", "04-01");
    for (const [day, quantity] of [
      ["01-10", 200],
      ["02-10", 300],
      ["03-10", 100],
    ] as const)
      await books.use("late", day, quantity);
    const [, , march, april] = await books.invoicesOf("late");
    // Out of order: March alone still counts the drafts before it.
    expect(textOf(await books.ok("POST", `/invoices/${march.id}/finalize`))).toBe(
      "cycle 2026-03-01 500.00: usage 100.00, trueUp 400.00",
    );
    for (const { id } of (await books.invoicesOf("late")).slice(0, 2))
      await books.ok("POST", `/invoices/${id}/finalize`);
    const { id, customer, type } = await books.use("late", "01-20", 450);
    await books.settle();
    expect(textOf(await books.ok("POST", `/invoices/${april.id}/finalize`))).toBe(
      "cycle 2026-04-01 50.00: adjustment 450.00, trueUp -400.00",
    );
    await books.ok("POST", "/events/void", { events: [{ id, customer, type }] });
    expect((await books.closeAll("late")).map(textOf).at(-1)).toBe(
      "cycle 2026-05-01 -50.00: adjustment -450.00, trueUp 400.00",
    );
    expect(await books.commitments("late")).toMatchObject([
      { used: "600", remaining: "400", trueUp: "400", lapsed: "0" },
    ]);
  });

  it("is drawn after grants and discounts, by its own charges, and by no fee", async () => {
    await books.subscribe("order", "withFee", { end: "2026-02-01", discounts: [{ percent: 10 }] });
    await books.ok("POST", "/customers/order/grants", { id: "g", amount: "30", charges: ["calls"] });
    await books.commit("order", "c", "prepaid", 500, "01-01", "02-01", { charges: ["calls"] });
    await books.use("order", "01-10", "100.005");
    await books.use("order", "01-10", 50, "job");
    expect((await books.closeAll("order")).map(textOf)).toEqual([
      "advance 2026-01-01 500.00: commitment 500.00",
      "cycle 2026-01-01 65.00: fee 20.00, usage 100.01, usage 50.00, discount -15.00, credit -30.00, commitment -60.01",
    ]);
  });

  it("takes the usage of its own time, where terms meet within a cycle", async () => {
    await books.subscribe("meets", "metered", { end: "2026-02-01" });
    await books.commit("meets", "a", "prepaid", 100, "01-05", "01-15", { rollover: "0.5" });
    await books.commit("meets", "b", "prepaid", 100, "01-15", "01-25");
    for (const [day, quantity] of [
      ["01-28", 7],
      ["01-20", 200],
      ["01-10", 40],
      ["01-02", 3],
    ] as const)
      await books.use("meets", day, quantity);
    const expected = "cycle 2026-01-01 80.00: usage 250.00, commitment -40.00, commitment -130.00";
    expect((await books.texts("meets"))[0]).toBe(expected);
    expect(textOf((await books.closeAll("meets"))[0])).toBe(expected);
    expect(await books.commitments("meets")).toMatchObject([
      { used: "40", remaining: "60", rolledOver: "30", lapsed: "30" },
      { rolledIn: "30", used: "130", remaining: "0" },
    ]);
  });

  it("is trued up on an invoice of its own after a cancellation", async () => {
    const id = await books.subscribe("left", "metered");
    await books.commit("left", "q", "postpaid", 300, "01-01", "04-01");
    await books.use("left", "01-10", 120);
    await books.settle();
    await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-01-20" });
    expect((await books.closeAll("left")).map(textOf)).toEqual([
      "cycle 2026-01-01 120.00: usage 120.00",
      "cycle 2026-03-01 180.00: trueUp 180.00",
    ]);
  });

  it("is trued up where its term ends in a cycle that a cancellation has removed", async () => {
    const id = await books.subscribe("removed", "metered", { start: "2026-01-20" });
    await books.commit("removed", "q", "postpaid", 300, "01-20", "03-15");
    await books.use("removed", "01-22", 120);
    await books.settle();
    await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-01-25" });
    expect((await books.closeAll("removed")).map(textOf)).toEqual([
      "cycle 2026-01-20 120.00: usage 120.00",
      "cycle 2026-03-01 180.00: trueUp 180.00",
    ]);
  });

  it("gets back what a cancellation in a final cycle takes off, and is trued up once", async () => {
    const id = await books.subscribe("cut", "metered");
    await books.commit("cut", "short", "postpaid", 40, "01-01", "01-05");
    await books.commit("cut", "rest", "prepaid", 100, "01-05", "06-01");
    await books.use("cut", "01-20", 70);
    await books.ok("POST", `/invoices/${(await books.invoicesOf("cut"))[0].id}/finalize`);
    await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-01-11" });
    expect((await books.closeAll("cut")).map(textOf)).toEqual([
      "cycle 2026-01-01 40.00: usage 70.00, trueUp 40.00, commitment -70.00",
      "advance 2026-01-05 100.00: commitment 100.00",
      "cycle 2026-01-11 0.00: adjustment -70.00, commitment 70.00",
    ]);
  });

  it.each([
    ["postpaid", "cycle 2026-02-01 0.00: adjustment -300.00, trueUp 300.00", "-1006.00"],
    ["prepaid", "cycle 2026-02-01 0.00: adjustment -300.00, commitment 300.00", "-6.00"],
  ])("that is %s takes a fall in usage, and leaves a credit note nothing to absorb", async (type, corrected, rest) => {
    const customer = `noted-${type}`;
    await books.subscribe(customer, "withFee", { end: "2026-02-01" });
    await books.commit(customer, "c", type, 1000, "01-01", "02-01");
    await books.use(customer, "01-10", 600);
    const { id } = (await books.closeAll(customer)).find(({ kind }) => kind === "cycle");
    await books.ok("POST", `/invoices/${id}/credit-notes`, { id: "a", amount: 14, reason: "Agreed" });
    await books.use(customer, "01-11", -300);
    expect((await books.texts(customer)).at(-1)).toBe(corrected);
    expect((await books.ok("POST", `/invoices/${id}/credit-notes`, { id: "b", reason: "Agreed" })).total).toBe(rest);
    expect(textOf((await books.closeAll(customer)).at(-1))).toBe(corrected);
  });

  it("does not give a true-up back twice, by a credit note and by late usage", async () => {
    await books.subscribe("once", "metered", { end: "2026-03-01" });
    await books.commit("once", "c", "postpaid", 1000, "01-01", "03-01");
    await books.use("once", "01-10", 600);
    const [, february] = await books.closeAll("once");
    await books.ok("POST", `/invoices/${february.id}/credit-notes`, { id: "n", reason: "Waived" });
    await books.use("once", "01-11", 400);
    const totals = (await books.closeAll("once")).map(({ total }) => total);
    expect(totals.sort()).toEqual(["-400.00", "400.00", "400.00", "600.00"]);
  });

  it("keeps for its usage what rolled over and was spent, whatever is credited", async () => {
    await books.subscribe("spent", "metered", { end: "2026-03-01" });
    await books.commit("spent", "a", "prepaid", 1000, "01-01", "02-01", { rollover: "1" });
    await books.commit("spent", "b", "prepaid", 100, "02-01", "03-01");
    await books.use("spent", "02-10", 800);
    const [bought] = await books.closeAll("spent");
    await books.ok("POST", `/invoices/${bought.id}/credit-notes`, { id: "n", reason: "Agreed" });
    expect(await books.commitments("spent")).toMatchObject([{ refunded: "300" }, { used: "800", remaining: "0" }]);
  });

  it("says when it runs out at the present rate, and loses what a credit note takes back", async () => {
    await books.subscribe("burns", "metered", { start: "2026-06-01" });
    await books.commit("burns", "y", "prepaid", 1000, "06-01", "2027-06-01");
    await books.use("burns", "06-05", 100);
    const [{ runsOutAt, burnDown }] = await books.commitments("burns");
    // 100 in 10 days leaves 90 days.
    expect([runsOutAt.slice(0, 10), burnDown]).toEqual([
      "2026-09-09",
      [{ start: "2026-06-01T00:00:00Z", used: "100", remaining: "900" }],
    ]);
    const [bought] = await books.closeAll("burns");
    await books.ok("POST", `/invoices/${bought.id}/credit-notes`, { id: "n", amount: "850", reason: "Smaller deal" });
    await books.use("burns", "06-06", 80);
    expect(await books.commitments("burns")).toMatchObject([
      { refunded: "850", used: "150", remaining: "0", runsOutAt: null },
    ]);
    expect((await books.texts("burns")).at(-1)).toBe("cycle 2026-06-01 30.00: usage 180.00, commitment -150.00");
  });

  it("is money to a prepaid plan, which all of a tree shares and none overspends", async () => {
    await books.subscribe("hq", "wallet", { start: "2026-06-01" });
    await books.commit("hq", "y", "prepaid", 100, "06-01", "2027-06-01");
    await books.ok("POST", "/customers/hq/grants", { id: "g", amount: "20" });
    for (const child of ["east", "west"]) {
      await books.ok("PUT", `/customers/${child}`, { parent: "hq" });
      await books.subscribe(child, "wallet", { start: "2026-06-01" });
    }
    await books.use("hq", "06-05", 5);
    await books.use("east", "06-05", 45);
    await books.settle();
    const reserve = async (customer: string, estimate: number) =>
      (
        await books.post("/reservations", {
          id: `${customer}${estimate}`,
          customer,
          buckets: [{ meter: "calls", estimate }],
        })
      ).body.outcome;
    expect([
      await reserve("west", 71),
      await reserve("west", 50),
      await reserve("east", 21),
      await reserve("hq", 20),
      await reserve("east", 1),
    ]).toEqual(["denied", "allowed", "denied", "allowed", "denied"]);
    expect((await books.get("/customers/hq/wallet")).body.balance).toBe("0");
  });

  it("is refused with its cause, and is safe to repeat", async () => {
    await books.subscribe("no", "metered");
    const first = { id: "a", type: "prepaid", amount: "100", start: "2026-02-01", end: "2026-04-01", rollover: "0.1" };
    const made = await books.ok("POST", "/customers/no/commitments", first);
    await books.ok("POST", `/invoices/${(await books.invoicesOf("no"))[0].id}/finalize`);
    for (const [change, status, cause] of [
      [{ id: "a", amount: "101" }, 409, "other terms"],
      [{ start: "2026-03-01", end: "2026-05-01" }, 409, "overlap"],
      [{ start: "2026-04-01", end: "2026-05-01", type: "postpaid" }, 409, "roll over"],
      [{ start: "2026-01-01", end: "2026-02-01", type: "postpaid", rollover: null }, 409, "closed"],
      [{ start: "2026-05-01", end: "2026-06-01", currency: "EUR" }, 400, "USD"],
      [{ start: "2026-05-01" }, 400, "after start"],
      [{ start: "2026-05-01", end: "2026-06-01", charges: ["cals"] }, 400, "cals"],
      [{ start: "2026-05-01", end: "2026-06-01", amount: "1.005" }, 400, "places"],
    ] as const) {
      expect(await books.post("/customers/no/commitments", { ...first, id: "b", ...change })).toMatchObject({
        status,
        body: { detail: expect.stringContaining(cause) },
      });
    }
    expect(await books.ok("POST", "/customers/no/commitments", first)).toEqual(made);
    expect(await books.commitments("no")).toEqual([made]);
    expect((await books.post("/customers/no/subscriptions", { plan: "euro", start: "2026-03-01" })).body.code).toBe(
      "currencyConflict",
    );
  });

  it("leaves books that reconcile", async () => {
    expect(await books.discrepancies()).toEqual([]);
  });
});
