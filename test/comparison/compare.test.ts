import { afterAll, beforeAll, expect, it } from "vitest";
import { ok } from "../accounting/journal-fixtures.js";
import { save } from "../files/saved-file.js";
import { type Books, call, catalogOf, PER_UNIT, startBooks } from "../invoicing/invoicing-fixtures.js";
import { runCli } from "../support/cli.js";
import { describeOnStack } from "../support/stack.js";

const CATALOG = catalogOf(
  { pro: { fee: "30", charges: { apiCalls: { ...PER_UNIT, meter: "calls" }, jobs: PER_UNIT } } },
  {
    invoicing: { finalize: "manual" },
    subscriptions: [
      { customer: "acme", plan: "pro", start: "2026-03-01" },
      { customer: "kiwi", plan: "pro", start: "2026-03-01", timezone: "Pacific/Auckland" },
    ],
  },
);

describeOnStack("a shadow bill", () => {
  let books: Books;
  let key: string;
  beforeAll(async () => {
    books = await startBooks({ catalog: CATALOG, now: "2026-04-10" });
    await books.send([call("acme", "03-05", 12), call("acme", "03-06", 3, "job"), call("acme", "04-02", 1)]);
    await books.finalize("acme", "03-01");
    await books.put("/customers/kiwi", { billing: { stripeCustomerId: "cus_kiwi" } });
    key = await books.keyWith("read");
  });
  afterAll(() => books.stop());

  const compare = async (invoices: object[], more: object = { onlyListed: true }) =>
    (await books.post("/comparisons", { invoices, ...more }, { key })).body;
  const march = (total: string, more: object = {}) => ({ customer: "acme", periodStart: "2026-03-01", total, ...more });
  const run = (content: string, ...flags: string[]) =>
    runCli(["compare", save(content), "--url", books.url, "--key", key, ...flags]);

  it.each([
    ["a local date", { periodStart: "2026-03-01" }],
    ["a month", { periodStart: "2026-03" }],
    ["the instant", { periodStart: "2026-02-28T11:00:00Z" }],
    ["midnight in UTC", { periodStart: "2026-03-01T00:00:00Z" }],
    ["a part of it", { periodStart: "2026-03-16", periodEnd: "2026-04-01" }],
    ["the Stripe id", { customer: "cus_kiwi" }],
    ["another letter case", { customer: "Kiwi" }],
  ])("finds a period by %s", async (_, more) => {
    const { periods } = await compare([march("30", { customer: "kiwi", ...more })]);
    expect(periods).toMatchObject([{ customer: "kiwi", periodStart: "2026-03-01", status: "agrees", draft: true }]);
  });

  it("knows a customer whose id has lost its leading zeros", async () => {
    await books.put("/customers/007", {});
    expect((await compare([march("0", { customer: "7" })])).periods).toMatchObject([{ customer: "007" }]);
  });

  it("agrees up to the tolerance, and adds up a period's invoices", async () => {
    const results = await Promise.all([
      compare([march("45.01")]),
      compare([march("45.02")]),
      compare([march("45.01")], { onlyListed: true, tolerance: "0" }),
      compare([march("40"), march("5")]),
    ]);
    expect(results.map(({ agrees }) => agrees)).toEqual([true, false, false, true]);
  });

  it("lists what only one side has, and why", async () => {
    const { periods, counts } = await compare(
      [march("45", { currency: "EUR" }), march("7", { periodStart: "2026-03-15" }), march("1", { customer: "gone" })],
      {},
    );
    expect(periods.map(({ customer, status, difference, note }) => [customer, status, difference, note])).toEqual([
      ["acme", "onlyTheirs", "-45.00", "We bill this period in USD"],
      ["acme", "onlyOurs", "45.00", null],
      ["acme", "onlyTheirs", "-7.00", "Our period starts on 2026-03-01"],
      ["kiwi", "onlyOurs", "30.00", null],
      ["gone", "onlyTheirs", "-1.00", "We have no such customer"],
    ]);
    expect(counts).toEqual({ agrees: 0, differs: 0, onlyOurs: 2, onlyTheirs: 3 });
  });

  it("pairs lines by name and then by amount, and finds those that offset each other", async () => {
    const lines = [
      { name: "1 × Pro (at $30.00 / month)", amount: "28" },
      { name: "14 × Pro API calls", amount: "14", quantity: "14" },
      { name: "Batch work", amount: "3" },
    ];
    const [period] = (await compare([march("45", { lines })])).periods;
    expect(period).toMatchObject({ status: "differs", difference: "0.00" });
    expect(period.lines).toMatchObject([
      { line: "fee", difference: "2.00" },
      { line: "apiCalls", difference: "-2.00", ourQuantity: "12", theirQuantity: "14" },
      { line: "jobs", theirLine: "Batch work", difference: "0.00" },
    ]);
    expect((await compare([march("42")])).periods[0].note).toBe("The difference equals our line jobs");
  });

  it("exits with 0 or 3, and reads dates in the order that our periods show", async () => {
    const [same, other, unclear] = await Promise.all([
      run("Customer,Period Start,Total\nacme,3/1/2026,$45.00\nkiwi,3/1/2026,$30.00\n", "--json"),
      run(
        "customer;period_start;line;amount\nacme;01.03.2026;Base;30\nacme;01.03.2026;Req.;14,5\n",
        "--line",
        "req=calls",
      ),
      run("customer,period_start,total\nacme,5/6/2026,1\n"),
    ]);
    expect(same).toMatchObject({ code: 0, stderr: expect.stringContaining("month first") });
    expect(JSON.parse(same.stdout).totals).toEqual([
      { currency: "USD", ours: "75.00", theirs: "75.00", difference: "0.00" },
    ]);
    expect(other).toMatchObject({ code: 3, stdout: expect.stringMatching(/apiCalls.*Req\..*12\.00.*14\.50.*-2\.50/) });
    expect(unclear).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/ambiguous.*--dates/) });
  });

  it("counts every invoice of a cycle, however few days the file names", async () => {
    const path = "/customers/extra";
    await ok(books, `${path}/subscriptions`, { plan: "pro", start: "2026-01-01" });
    const term = { start: "2026-01-01", end: "2027-01-01" };
    await ok(books, `${path}/commitments`, { id: "year", type: "prepaid", amount: "1000", ...term });
    for (const time of ["2026-03-04", "2026-03-25", "2026-04-02"]) {
      await ok(books, `${path}/charges`, { id: time, amount: "5", description: "Setup", time, invoice: "now" });
    }
    await books.invoice("extra", "03-01");
    for (const period of [{}, { periodStart: "2026-03-16", periodEnd: "2026-04-01" }]) {
      const { periods } = await compare([march("40", { customer: "extra", ...period })]);
      expect(periods).toMatchObject([{ periodStart: "2026-03-01", ours: "40.00", status: "agrees" }]);
    }
  });
});
