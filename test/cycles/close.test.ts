import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { MAX_LINES } from "../../domain/billing/index.js";
import { catchUpInvoicing } from "../../services/invoicer/index.js";
import { reconcile } from "../../store/reconciliation/index.js";
import { booksForTest, linesOf } from "../invoicing/invoicing-fixtures.js";
import { signedSum, storedFacts } from "../support/history.js";
import { describeOnStack } from "../support/stack.js";
import { type Cycles, catalogWith, startCycles, unit } from "./cycle-fixtures.js";

const OWN = "(select id from periods where customer = $1)";
const LINES = `(select id from lines where period_id in ${OWN})`;
const CONTEXTS = "(select id from fact_contexts where customer = $1)";
const state = (path: string, value: string) =>
  `update lines set state = jsonb_set(state::jsonb, '{${path}}', '${value}')::text where period_id in ${OWN}`;

const DAMAGE = {
  cost: `update lines set cost = 5 where period_id in ${OWN}`,
  tally: state("0,0", '"7000000000000000000"'),
  draws: state("8", "[]"),
  "fact count": state("9", "40"),
  "lost lines": `delete from lines where period_id in ${OWN}`,
  windows: `update line_windows set state = '["1",1,null]', index = index + 3 where line_id in ${LINES}`,
  "distinct values": `delete from unique_values where line_id in ${LINES}`,
  wallet: "update grants set used = 0 where customer = $1",
  "plan credit": "update grants set amount = 1000 where customer = $1 and period_id is not null",
  "sums of facts": `update fact_totals set cost = 1, facts = 9 where context_id in ${CONTEXTS}`,
  "lost sums": `delete from fact_totals where context_id in ${CONTEXTS}`,
};

describeOnStack("the close", () => {
  let books: Cycles;
  beforeAll(async () => {
    const charges = { calls: unit(1), storage: unit(1), users: unit(1) };
    books = await startCycles(
      catalogWith({
        pro: { minimum: "80", credit: { amount: "5" }, charges },
        plain: { charges: { calls: { unlimited: true } } },
      }),
    );
  });
  afterAll(() => books.stop());

  it.each(Object.entries(DAMAGE))("bills the stored events, whatever has happened to the %s", async (name, damage) => {
    const { db, logger } = books.runtime;
    const customer = name.replaceAll(" ", "-");
    const send = (id: number, ...events: [string, number][]) =>
      books.send(
        events.map(([type, quantity]) => {
          return { id, customer, type, time: "2026-06-05T00:00:00Z", quantity, properties: { user: "a" } };
        }),
      );
    books.on("06-01");
    await books.subscribe(customer, "pro");
    await books.grant(customer, { id: "gift", amount: "10" });
    await send(1, ["call", 40], ["storage", 60], ["visit", 1]);
    await db.query(damage, [customer]);
    await db.query("update accounts set holder = 0 where customer = $1", [customer]);
    await send(2, ["call", 5], ["visit", 1]);

    const warn = vi.spyOn(logger, "warn").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    books.on("07-01");
    const invoice = await books.finalize(customer, "06-01");
    expect(linesOf(invoice)).toEqual(["usage 45.00", "usage 2.00", "usage 1.00", "minimum 32.00", "credit -15.00"]);
    if (name !== "plan credit")
      expect(warn).toHaveBeenCalledWith(expect.objectContaining({ customer }), expect.any(String));
    const facts = (await storedFacts(db)).filter((fact) => fact.externalCustomerId === customer);
    expect([signedSum(facts), signedSum(facts, "walletDebitAmount")]).toEqual([80, 15]);
  });

  const { "lost lines": lines, "lost sums": sums } = DAMAGE;
  it.each([
    ["its line", [lines], 5],
    ["its line and its sums", [lines, sums], 0],
  ])("leaves facts that reconcile, for a charge that lost %s", async (name, damages, later) => {
    const { db, logger } = books.runtime;
    const customer = name.replaceAll(" ", "-");
    const call = (id: number, quantity: number) =>
      books.send([{ id, customer, type: "call", time: "2026-06-05T00:00:00Z", quantity }]);
    books.on("06-01");
    await books.subscribe(customer, "plain");
    await call(1, 40);
    for (const damage of damages) await db.query(damage, [customer]);
    await db.query("update accounts set holder = 0 where customer = $1", [customer]);
    if (later > 0) await call(2, later);

    vi.spyOn(logger, "warn").mockImplementation(() => {});
    books.on("07-01");
    expect((await books.finalize(customer, "06-01")).lines).toMatchObject([{ quantity: `${40 + later}` }]);
    expect((await reconcile(books.runtime, { customer })).discrepancies).toEqual([]);
  });

  it("comes by itself for a new customer whose usage was rated only after its cycle had ended", async () => {
    const catalog = catalogWith({ pro: { charges: { calls: unit(1) } } }, { defaultPlan: "pro" });
    const outage = await booksForTest({ catalog, now: new Date().toISOString(), roles: ["event-sink", "fact-sink"] });
    await outage.append([{ id: "1", customer: "new", type: "call", quantity: 3 }]);
    outage.setTime(new Date(Date.now() + 40 * 86_400_000).toISOString());
    await outage.start("rater");
    await outage.caughtUp();
    await catchUpInvoicing(outage.runtime);
    expect(await outage.finals()).toMatchObject([{ total: "3.00" }]);
  });

  it("is held where a cycle has more groups than an invoice has lines, and can still be asked for", async () => {
    const charges = { calls: { groupBy: ["key"], ...unit(1) } };
    const many = await booksForTest({ catalog: catalogWith({ pro: { charges } }, { defaultPlan: "pro" }) });
    const event = (key: number) => {
      return {
        id: key,
        customer: "acme",
        type: "call",
        time: "2026-01-05T00:00:00Z",
        quantity: 1,
        properties: { key },
      };
    };
    await many.send(Array.from({ length: MAX_LINES + 3 }, (_, key) => event(key)));
    expect(await many.invoice("acme", "01-01")).toMatchObject({
      unratedEvents: 3,
      held: expect.stringContaining("20000"),
    });
    many.setTime("2026-02-05T00:00:00Z");
    expect(await many.finalize("acme", "01-01", 60_000)).toMatchObject({ status: "final", total: "20000.00" });
  }, 120_000);
});
