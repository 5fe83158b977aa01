import { parse } from "csv-parse/sync";
import { expect, it } from "vitest";
import { booksForTest, call, catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { promoted } from "../reconciliation/reconciliation-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { balances, creditsByDay, journalOf, ok, TAXED } from "./journal-fixtures.js";

const PLANS = {
  metered: { charges: { calls: PER_UNIT } },
  both: { charges: { calls: PER_UNIT, jobs: PER_UNIT } },
  pro: { fee: "30", charges: { calls: { price: { model: "unit", unitAmount: "0.333" } } } },
  yen: { currency: "JPY", fee: "1000", minimum: "1500", charges: { calls: PER_UNIT } },
  free: { invoice: false, credit: { amount: "5" }, charges: { calls: PER_UNIT } },
};

function open(now: string, ...subscriptions: object[]) {
  const catalog = catalogOf(PLANS, { ...TAXED, defaultPlan: "metered", subscriptions });
  return booksForTest({ catalog, now: `2026-${now}` });
}

describeOnStack("the journal", () => {
  it("earns by day of use, bills with tax, and collects", async () => {
    const books = await open("04-03", { customer: "acme", plan: "pro", start: "2026-04-01", end: "2026-05-01" });
    await books.put("/customers/acme", { billing: { taxes: ["vat"] } });
    await books.send([call("acme", "04-02", 10)]);
    const early = await journalOf(books, "04", "05");
    expect(creditsByDay(early, "revenue")).toEqual({ "04-01": "1", "04-02": "4.33", "04-03": "1" });
    expect(balances(early)).toEqual({ unbilled: "6.33", revenue: "-6.33" });

    books.setTime("2026-05-02");
    await books.send([call("acme", "04-20", 5)]);
    const { id } = await books.finalize("acme", "04-01");
    await ok(books, `/invoices/${id}/payments`, { id: "part", amount: "40", time: "2026-05-02" });
    expect(balances(await journalOf(books, "04"))).toEqual({ unbilled: "35", revenue: "-35" });
    const head = { date: "2026-05-02", currency: "USD", customer: "acme", invoice: id };
    expect(await journalOf(books, "05")).toEqual([
      { ...head, cause: "invoice", account: "receivable", debit: "41.65", credit: "0.00" },
      { ...head, cause: "invoice", account: "unbilled", debit: "0.00", credit: "35.00" },
      { ...head, cause: "invoice", account: "taxPayable", debit: "0.00", credit: "6.65" },
      { ...head, cause: "payment", account: "cash", debit: "40.00", credit: "0.00" },
      { ...head, cause: "payment", account: "receivable", debit: "0.00", credit: "40.00" },
    ]);

    const voided = `insert into payments (invoice_id, id, kind, customer, currency, amount, occurred_at, created_at)
                    values ($1, 'void', 'void', 'acme', 'USD', 1.65, $2, $2)`;
    await books.runtime.db.query(voided, [id, "2026-05-02T00:00:00Z"]);
    const all = await journalOf(books, "04", "05");
    expect(balances(all)).toEqual({ cash: "40", revenue: "-35", taxPayable: "-6.39", writtenOff: "1.39" });
  });

  it("keeps each currency's decimals, and shares a cycle among the months that it spans", async () => {
    const books = await open(
      "05-20",
      { customer: "kyoto", plan: "yen", start: "2026-04-16", end: "2026-05-16" },
      { customer: "half", plan: "metered", start: "2026-04-16", end: "2026-05-16", discounts: [{ percent: 50 }] },
    );
    await books.send([call("kyoto", "04-20", 100), call("half", "04-20", 10), call("half", "05-10", 30)]);
    const { total } = await books.finalize("kyoto", "04-16");
    const all = await journalOf(books, "04", "05");
    expect(balances(all, "kyoto")).toEqual({ receivable: total, revenue: `-${total}` });
    expect(all.filter(({ currency, debit, credit }) => currency === "JPY" && /\./.test(debit + credit))).toEqual([]);
    expect(Object.keys(creditsByDay(all, "revenue", "kyoto"))).toHaveLength(30);
    expect(creditsByDay(all, "revenue", "half")).toEqual({ "04-20": "5", "05-10": "15" });
  });

  it("never changes a closed month, and corrects it in the first open one", async () => {
    const books = await open("05-02");
    const wrong = call("acme", "03-10", 100);
    await books.send([call("acme", "02-03", 1), call("acme", "03-05", 10), wrong, call("acme", "04-07", 2)]);
    const before = await journalOf(books, "02", "03");
    const closed = await ok(books, "/journal/close", { month: "2026-03" });
    for (const day of ["02-01", "03-01"]) await books.finalize("acme", day);

    await books.start("replay");
    await books.send([call("acme", "03-20", 7), call("newcomer", "02-20", 3)]);
    await promoted(books, "/events/void", {
      events: [{ customer: "acme", type: "call", id: wrong.id }],
      reason: "test",
    });
    await books.caughtUp();
    expect(await ok(books, "/journal/close", { month: "2026-03" })).toEqual(closed);
    expect(await ok(books, "/journal/close", { month: "2026-02" })).toEqual({ ...closed, month: "2026-02" });
    expect(await journalOf(books, "02", "03")).toEqual(before);
    const april = await journalOf(books, "04");
    expect(creditsByDay(april, "revenue", "acme")).toEqual({ "04-01": "-93", "04-07": "2" });
    expect(april.filter(({ customer }) => customer === "newcomer")).toMatchObject([
      { date: "2026-04-01", cause: "correction", account: "unbilled", debit: "3.00" },
      { date: "2026-04-01", cause: "correction", account: "revenue", credit: "3.00" },
    ]);

    await Promise.all([1, 2].map(() => ok(books, "/journal/close", { month: "2026-04" })));
    await books.finalize("acme", "04-01");
    expect(await journalOf(books, "04")).toEqual(april);
    const may = await journalOf(books, "05");
    expect(may.filter(({ cause }) => cause !== "invoice")).toEqual([]);
    expect(balances([...before, ...april, ...may], "acme")).toEqual({ receivable: "20", revenue: "-20" });
  });

  it("moves a void and late usage to their own days while the month is open", async () => {
    const books = await open("04-02");
    const wrong = call("acme", "03-10", 100);
    await books.send([call("acme", "03-05", 10), wrong]);
    await books.finalize("acme", "03-01");
    await books.start("replay");
    await promoted(books, "/events/void", {
      events: [{ customer: "acme", type: "call", id: wrong.id }],
      reason: "test",
    });
    await books.send([call("acme", "03-20", 7)]);
    expect(creditsByDay(await journalOf(books, "03", "04"), "revenue")).toEqual({ "03-05": "10", "03-20": "7" });
  });

  it("defers bought credit, and earns what was paid for it as it is used or expires", async () => {
    const books = await open("03-01", { customer: "trial", plan: "free", start: "2026-03-01", end: "2026-04-01" });
    await ok(books, "/customers/acme/grants", { id: "bonus", amount: "60", paid: "50", expires: "2026-04-15" });
    await ok(books, "/customers/gift/grants", { id: "gift", amount: "15" });
    await ok(books, "/customers/back/grants", { id: "back", amount: "20", paid: "20" });
    await ok(books, "/customers/trial/grants", { id: "some", amount: "10", paid: "10" });
    books.setTime("2026-03-25");
    const customers = ["acme", "gift", "back", "trial", "later"];
    await books.send(customers.flatMap((name) => [call(name, "03-05", 12), call(name, "03-20", 6)]));
    await ok(books, "/customers/back/grants/back/revoke");
    await ok(books, "/customers/later/grants", { id: "after", amount: "18", paid: "18" });
    const march = await journalOf(books, "03");
    expect(customers.map((name) => creditsByDay(march, "revenue", name))).toEqual([
      { "03-05": "10", "03-20": "5" },
      { "03-20": "3" },
      { "03-05": "12", "03-20": "6" },
      { "03-05": "7", "03-20": "3" },
      { "03-05": "12", "03-20": "6" },
    ]);
    expect(balances(march, "acme")).toEqual({ cash: "50", deferred: "-35", revenue: "-15" });
    expect(creditsByDay(march, "deferred", "later")).toEqual({});

    books.setTime("2026-04-20");
    for (const name of ["acme", "gift", "back", "later"]) await books.finalize(name, "03-01");
    const all = await journalOf(books, "03", "04");
    expect(creditsByDay(all, "expiredCredit")).toEqual({ "04-15": "35" });
    expect(customers.map((name) => balances(all, name))).toEqual([
      { cash: "50", revenue: "-15", expiredCredit: "-35" },
      { receivable: "3", revenue: "-3" },
      { cash: "18", revenue: "-18" },
      { cash: "10", revenue: "-10" },
      { cash: "18", revenue: "-18" },
    ]);
  });

  it("books credit on the days and meters that it paid for, in whichever month they are", async () => {
    const grants = {
      starts: { amount: "30", start: "2026-04-05" },
      bought: { amount: "30", paid: "15", start: "2026-04-05" },
      larger: { amount: "50", start: "2026-04-05" },
      limited: { amount: "60", charges: ["jobs"] },
    };
    const customers = Object.keys(grants);
    const cycle = { plan: "both", start: "2026-03-15", end: "2026-04-15" };
    const books = await open("04-20", ...customers.map((customer) => ({ customer, ...cycle })));
    for (const [name, grant] of Object.entries(grants))
      await ok(books, `/customers/${name}/grants`, { id: "g", ...grant });
    await books.send(customers.flatMap((name) => [call(name, "03-20", 100), call(name, "04-10", 40, "job")]));
    await books.finalize("limited", "03-15");
    const all = await journalOf(books, "03", "04");
    expect(customers.map((name) => creditsByDay(all, "revenue", name))).toEqual([
      { "03-20": "100", "04-10": "10" },
      { "03-20": "100", "04-10": "25" },
      { "03-20": "90" },
      { "03-20": "100" },
    ]);
  });

  it("exports CSV in which text stays text, and refuses what it cannot answer", async () => {
    const books = await open("04-02");
    await books.send([call("=1+1", "03-05", 10), call("acme", "03-06", 1)]);
    const exported = await books.get(`/journal?month=2026-03&format=csv&customer=${encodeURIComponent("=1+1")}`);
    expect(parse(exported.body, { columns: true })).toMatchObject([
      { date: "2026-03-05", account: "unbilled", debit: "10.00", credit: "0.00", customer: "'=1+1", cause: "earned" },
      { account: "revenue", credit: "10.00" },
    ]);
    await ok(books, "/journal/close", { month: "2026-03" });
    expect((await books.get("/journal?month=2026-01")).body).toEqual({ month: "2026-01", closed: true, entries: [] });

    expect((await books.post("/journal/close", { month: "2026-04" })).body).toMatchObject({ status: 409 });
    const key = await books.keyWith("read");
    expect((await books.post("/journal/close", { month: "2026-03" }, { key })).status).toBe(403);
    const queries = ["", "month=2026-13", "month=2026-03-01", "month=2026-03&format=csv&customer=nobody"];
    const answers = await Promise.all(queries.map((query) => books.get(`/journal?${query}`)));
    expect(answers.map(({ body }) => body.status)).toEqual([400, 400, 400, 404]);
  });
});
