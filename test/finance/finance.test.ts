import { expect, it } from "vitest";
import { openAllPeriods } from "../../services/invoicer/index.js";
import { journalOf, ok, revenueOf, TAXED } from "../accounting/journal-fixtures.js";
import { booksForTest, call, catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";

const unit = (unitAmount) => ({ price: { model: "unit", unitAmount } });
const PLANS = {
  metered: { charges: { calls: PER_UNIT, jobs: unit("2") } },
  dearer: { charges: { calls: unit("3") } },
  team: { fee: "30", feeTiming: "advance", charges: { calls: PER_UNIT } },
  support: { fee: "10" },
  yen: { currency: "JPY", charges: { calls: PER_UNIT } },
  sized: { charges: { calls: { groupBy: ["size"], prices: [{ where: { size: 1 }, ...PER_UNIT }] } } },
};
const open = (now, ...subscriptions) =>
  booksForTest({ catalog: catalogOf(PLANS, { ...TAXED, subscriptions }), now: `2026-${now}` });
const partsOf = ({ currencies }) =>
  currencies
    .flatMap(({ currency, parts }) =>
      parts.map(({ plan, kind, charge, amount }) => `${plan} ${charge ?? kind} ${amount} ${currency}`),
    )
    .sort();

describeOnStack("finance's reports", () => {
  it("tell revenue apart by month, plan and charge, open to invoices, and keep a closed month", async () => {
    const books = await open(
      "06-02",
      { customer: "half", plan: "metered", start: "2026-04-16", end: "2026-05-16", discounts: [{ percent: 50 }] },
      { customer: "mover", plan: "metered", start: "2026-04-01" },
      { customer: "mover", plan: "dearer", start: "2026-04-16" },
      { customer: "mover", plan: "support", start: "2026-04-01", end: "2026-05-01", addOn: true },
      { customer: "kyoto", plan: "yen", start: "2026-04-01" },
    );
    await books.put("/customers/child", { parent: "mover" });
    await ok(books, "/customers/child/subscriptions", { plan: "dearer", start: "2026-04-01" });
    await books.send([
      ...[call("half", "04-20", 10), call("half", "05-10", 30, "job"), call("kyoto", "04-02", 500)],
      ...[call("mover", "04-02", 7), call("mover", "04-20", 100), call("child", "04-05", 1)],
    ]);
    await openAllPeriods(books.runtime);
    expect((await books.get("/revenue/customers?month=2026-04&currency=USD")).status).toBe(409);
    const inApril = [
      "dearer calls 303.00 USD",
      "metered calls 17.00 USD",
      "metered discount -5.00 USD",
      "support fee 10.00 USD",
      "yen calls 500 JPY",
    ];
    const inMay = ["metered discount -30.00 USD", "metered jobs 60.00 USD"];
    expect((await revenueOf(books, "2026-04", "2026-05")).map(partsOf)).toEqual([inApril, inMay]);

    const list = async (path) => (await books.get(`/revenue/${path}&month=2026-04&currency=USD`)).body;
    const first = await list("customers?limit=1");
    expect([...first.data, ...(await list(`customers?cursor=${first.next}`)).data]).toMatchObject([
      { customer: "mover", amount: "320.00" },
      { customer: "half", amount: "5.00" },
    ]);
    expect((await list("customers?plan=metered&meter=calls")).data.map(({ amount }) => amount)).toEqual([
      "10.00",
      "7.00",
    ]);
    const { id, number } = await books.finalize("mover", "04-01");
    expect((await list("invoices?customer=mover&plan=dearer")).data).toMatchObject([
      { invoice: id, number, amount: "300.00" },
      { invoice: id, number, member: "child", amount: "3.00" },
    ]);

    await ok(books, "/journal/close", { month: "2026-04" });
    await books.send([call("half", "04-21", 4, "job")]);
    await journalOf(books, "04", "05");
    const [april, may] = await revenueOf(books, "2026-04", "2026-05");
    expect([april.closed, partsOf(april)]).toEqual([true, inApril]);
    expect(partsOf(may)).toEqual(["metered discount -34.00 USD", "metered jobs 68.00 USD"]);
    expect((await books.get("/revenue?first=2020-01")).body.detail).toMatch(/at most 24 months/);
  });

  it("count a credit note under the plan of the invoice that it is against", async () => {
    const books = await open("04-16", { customer: "ahead", plan: "team", start: "2026-04-16", end: "2026-05-16" });
    const { id } = await books.finalize("ahead", "04-16");
    await ok(books, `/invoices/${id}/credit-notes`, { id: "outage", amount: "6", reason: "Outage" });
    books.setTime("2026-06-01T00:00:00Z");
    const eachHalf = ["team creditNote -3.00 USD", "team fee 15.00 USD"];
    expect((await revenueOf(books, "2026-04", "2026-05")).map(partsOf)).toEqual([eachHalf, eachHalf]);
  });

  it("give what is deferred, overdue and held, and a shadow bill's differences", async () => {
    const books = await open(
      "04-16",
      { customer: "ahead", plan: "team", start: "2026-04-16", end: "2026-05-16" },
      { customer: "kyoto", plan: "yen", start: "2026-03-01", end: "2026-04-01" },
      { customer: "payer", plan: "metered", start: "2026-04-01", end: "2026-05-01" },
    );
    await books.put("/customers/ahead", { billing: { taxes: ["vat"] } });
    await books.put("/customers/child", { parent: "payer" });
    await ok(books, "/customers/child/subscriptions", { plan: "sized", start: "2026-04-01", end: "2026-05-01" });
    await books.send([call("kyoto", "03-02", 500), call("child", "04-02", 1), call("payer", "04-02", 9)]);
    const advance = await books.finalize("ahead", "04-16");
    await books.finalize("kyoto", "03-01");
    await ok(books, `/invoices/${advance.id}/payments`, { id: "part", amount: "5.70" });
    expect((await books.get("/overdue-invoices")).body.data).toEqual([]);

    books.setTime("2026-06-20T12:00:00Z");
    const deferred = (await revenueOf(books, "2026-04", "2026-05")).map(({ currencies }) => currencies[0].deferred);
    expect(deferred).toEqual([
      { opening: "0.00", added: "30.00", released: "15.00", closing: "15.00" },
      { opening: "15.00", added: "0.00", released: "15.00", closing: "0.00" },
    ]);
    expect((await books.get("/revenue/deferred?month=2026-04&currency=USD")).body.data).toEqual([
      { customer: "ahead", name: null, ...deferred[0] },
    ]);

    expect((await books.get("/overdue-invoices/totals")).body.totals).toMatchObject([
      { currency: "JPY", invoices: 1, amountDue: "500" },
      { currency: "USD", amountDue: "30.00", ages: [{ invoices: 0 }, { age: "31-60", amountDue: "30.00" }, {}, {}] },
    ]);
    const page = (await books.get("/overdue-invoices?limit=1&age=31-60")).body;
    expect(page.data).toMatchObject([{ id: advance.id, daysOverdue: 36, totalWithTax: "35.70", amountDue: "30.00" }]);
    expect((await books.get(`/overdue-invoices?cursor=${page.next}`)).body.data).toMatchObject([{ customer: "kyoto" }]);

    expect((await books.get("/held-drafts")).body).toMatchObject({
      count: 1,
      data: [
        { customer: "payer", total: "9.00", reason: expect.stringMatching(/child: The charge calls has no price/) },
      ],
    });

    const csv = "customer,period_start,total\nkyoto,2026-03,500\npayer,2026-04,12.50\nnobody,2026-04,1\n";
    const send = (text) =>
      books.post("/shadow-bills?name=old.csv&onlyListed=true", text, { headers: { "idempotency-key": text.length } });
    const { id } = (await send(csv)).body;
    expect((await send(csv)).body.id).toBe(id);
    await expect
      .poll(async () => (await books.get("/shadow-bills")).body.data, { timeout: 30_000 })
      .toMatchObject([{ id, status: "done", summary: { counts: { agrees: 1, differs: 1, onlyTheirs: 1 } } }]);
    expect((await books.get(`/shadow-bills/${id}/periods?status=differs`)).body.data).toMatchObject([
      { customer: "payer", difference: "-3.50" },
    ]);
    expect(await send("customer,period_start,total\nkyoto,soon,1\n")).toMatchObject({
      status: 400,
      body: { detail: expect.stringMatching(/old\.csv.*2/s) },
    });
    expect((await send("")).status).toBe(400);
  });
});
