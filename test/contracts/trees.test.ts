import { afterAll, beforeAll, expect, it } from "vitest";
import { catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { type Contracts, startContracts, textOf } from "./contract-fixtures.js";

const charges = { calls: PER_UNIT };
const catalog = catalogOf({
  metered: { charges },
  withFee: { fee: 31, charges },
  ahead: { fee: 30, feeTiming: "advance", charges },
  euro: { currency: "EUR" },
  partly: { charges: { calls: { groupBy: ["kind"], prices: [{ where: { kind: "a" }, ...PER_UNIT }] } } },
});

describeOnStack("an account tree", () => {
  let books: Contracts;
  const under = (child: string, parent: string | null) => books.ok("PUT", `/customers/${child}`, { parent });
  beforeAll(async () => {
    books = await startContracts({ catalog, now: "2026-06-01T00:00:00Z" });
  });
  afterAll(() => books.stop());

  it("takes a child's cycle that has no usage, and leaves it the advance that it was invoiced", async () => {
    await books.subscribe("buyer", "metered", { start: "2026-04-01", end: "2026-05-01" });
    await books.subscribe("bought", "ahead", { start: "2026-04-01", end: "2026-05-01" });
    await books.ok("POST", `/invoices/${(await books.invoicesOf("bought"))[0].id}/finalize`);
    await under("bought", "buyer");
    await books.use("bought", "04-10", 5);
    expect([(await books.closeAll("buyer")).map(textOf), await books.texts("bought")]).toEqual([
      ["cycle 2026-04-01 5.00: fee 30.00 (bought), usage 5.00 (bought), fee -30.00 (bought)"],
      ["advance 2026-04-01 30.00: fee 30.00"],
    ]);
  });

  it("puts every level on the root's invoice and cycle, whichever was subscribed first", async () => {
    await books.ok("PUT", "/customers/root", {});
    await under("mid", "root");
    await under("leaf", "mid");
    await books.subscribe("leaf", "withFee", { start: "2026-01-25", end: "2026-03-15" });
    await books.use("leaf", "02-10", 5);
    await books.use("leaf", "02-20", 7);
    await books.settle();
    await books.subscribe("root", "metered", { start: "2026-01-15", end: "2026-03-15" });
    await expect
      .poll(() => books.texts("root"))
      .toEqual([
        "cycle 2026-01-15 26.00: fee 21.00 (leaf), usage 5.00 (leaf)",
        "cycle 2026-02-15 38.00: fee 31.00 (leaf), usage 7.00 (leaf)",
      ]);
    const [first] = await books.closeAll("root");
    expect([first.total, await books.invoicesOf("leaf")]).toEqual(["26.00", []]);
    const { data } = await books.ok(
      "GET",
      `/reconciliation/processed-facts?invoice=${first.id}&line=${first.lines[1].id}`,
    );
    expect(data.at(-1)).toMatchObject({ externalCustomerId: "leaf", cumulativeCost: "5" });
  });

  it("bills a member's late usage to the payer's commitment, after it has left too", async () => {
    await books.subscribe("pays", "metered", { end: "2026-03-01" });
    await books.commit("pays", "c", "postpaid", 100, "01-01", "02-01");
    await under("goes", "pays");
    await books.subscribe("goes", "metered", { end: "2026-03-01" });
    await books.use("goes", "01-10", 30);
    const january = await books.ok("POST", `/invoices/${(await books.invoicesOf("pays"))[0].id}/finalize`);
    expect(textOf(january)).toBe("cycle 2026-01-01 100.00: trueUp 70.00, usage 30.00 (goes)");
    await under("goes", null);
    await books.use("goes", "01-20", 20);
    await books.use("goes", "02-20", 9);
    const [, february] = await books.closeAll("pays");
    expect([textOf(february), february.lines[1].corrects.invoiceId]).toEqual([
      "cycle 2026-02-01 0.00: trueUp -20.00, adjustment 20.00 (goes)",
      january.id,
    ]);
    expect(await books.texts("goes")).toEqual(["cycle 2026-02-01 9.00: usage 9.00"]);
  });

  it("gives a void back to the payer's grant", async () => {
    await books.subscribe("giver", "metered", { end: "2026-03-01" });
    await books.ok("POST", "/customers/giver/grants", { id: "g", amount: "50" });
    await under("taker", "giver");
    await books.subscribe("taker", "metered", { end: "2026-03-01" });
    const { id, customer, type } = await books.use("taker", "01-10", 30);
    await books.ok("POST", `/invoices/${(await books.invoicesOf("giver"))[0].id}/finalize`);
    await books.ok("POST", "/events/void", { events: [{ id, customer, type }] });
    await books.use("taker", "02-10", 12);
    expect((await books.closeAll("giver")).map(textOf)).toEqual([
      "cycle 2026-01-01 0.00: usage 30.00 (taker), credit -30.00",
      "cycle 2026-02-01 0.00: usage 12.00 (taker), adjustment -30.00 (taker), credit 18.00",
    ]);
    const { data } = await books.ok("GET", "/customers/giver/wallet/transactions");
    expect([(await books.ok("GET", "/customers/giver/wallet")).balance, data.map(({ amount }) => amount)]).toEqual([
      "38",
      ["50", "-30", "18"],
    ]);
  });

  it.each([
    ["kept", 0, "cycle 2026-01-01 0.00: usage 200.00 (kept-member), threshold -200.00"],
    ["fell", 80, "cycle 2026-01-01 -50.00: usage 120.00 (fell-member), creditNote 30.00, threshold -200.00"],
  ])("takes a credit note on a threshold invoice off what members' usage falls by: %s", async (payer, fall, cycle) => {
    const member = `${payer}-member`;
    await books.subscribe(payer, "metered", { end: "2026-02-01", invoiceThreshold: 100 });
    await under(member, payer);
    await books.subscribe(member, "metered", { end: "2026-02-01" });
    await books.use(member, "01-10", 200);
    const { id } = (await books.invoicesOf(payer)).find(({ kind }) => kind === "threshold");
    await books.ok("POST", `/invoices/${id}/finalize`);
    await books.ok("POST", `/invoices/${id}/credit-notes`, { id: "n", amount: 30, reason: "Outage" });
    await books.use(member, "01-11", -fall);
    const rest = await books.ok("POST", `/invoices/${id}/credit-notes`, { id: "rest", reason: "All of it" });
    expect(rest.total).toBe(fall ? "-120.00" : "-170.00");
    expect((await books.closeAll(payer)).map(textOf)).toContain(cycle);
  });

  it("refuses a circle, another currency and an unknown parent, and keeps a parent that is not named", async () => {
    await books.subscribe("a", "metered");
    await under("b", "a");
    await books.subscribe("eur", "euro");
    for (const [customer, parent, status, cause] of [
      ["a", "b", 409, "a, under b, under a"],
      ["a", "a", 409, "cycle"],
      ["eur", "a", 409, "EUR"],
      ["c", "nobody", 400, "nobody"],
    ] as const) {
      expect(await books.put(`/customers/${customer}`, { parent })).toMatchObject({
        status,
        body: { detail: expect.stringContaining(cause) },
      });
    }
    expect((await books.post("/customers/b/subscriptions", { plan: "euro" })).body.code).toBe("currencyConflict");
    expect([
      (await books.ok("PUT", "/customers/b", { name: "B" })).parent,
      (await books.ok("GET", "/customers/eur")).parent,
      (await books.get("/customers/c")).status,
    ]).toEqual(["a", null, 404]);
  });

  it("closes by itself for a payer with no plan, joins from the next cycle after usage, and waits for a held member", async () => {
    await books.ok("PUT", "/customers/holding", {});
    await books.subscribe("used", "metered", { start: "2026-06-01", end: "2026-09-01" });
    await books.subscribe("held", "partly", { start: "2026-06-01", end: "2026-09-01" });
    await books.use("used", "06-01", 4);
    await under("used", "holding");
    await under("held", "holding");
    books.on("08-20");
    await books.use("held", "06-10", 2, "call", { kind: "a" });
    await books.use("used", "07-10", 6);
    await books.use("held", "07-10", 1, "call", { kind: "b" });
    const invoices = await books.invoicesOf("holding");
    expect(invoices.map((each) => `${each.status} ${textOf(each)}`)).toEqual([
      "final cycle 2026-06-01 2.00: usage 2.00 (held)",
      "draft cycle 2026-07-01 6.00: usage 6.00 (used)",
      "draft cycle 2026-08-01 0.00: ",
    ]);
    expect(invoices[1].held).toContain("held: The charge calls has no price");
    expect(await books.texts("used")).toEqual(["cycle 2026-06-01 4.00: usage 4.00"]);
  });

  it("leaves books that reconcile", async () => {
    expect(await books.discrepancies()).toEqual([]);
  });
});
