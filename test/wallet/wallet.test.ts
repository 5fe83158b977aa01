import { Decimal } from "decimal.js";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { WalletTransaction } from "../../store/wallet/index.js";
import {
  type Books,
  call,
  catalogOf,
  JANUARY,
  linesOf,
  PER_UNIT,
  startBooks,
} from "../invoicing/invoicing-fixtures.js";
import { storedFacts } from "../support/history.js";

let books: Books;

beforeAll(async () => {
  const tiers = [
    { upTo: 100, unitAmount: "0.8" },
    { upTo: null, unitAmount: "0.5" },
  ];
  const plans = {
    volume: { charges: { calls: { price: { model: "volume", tiers } } } },
    plain: { charges: { calls: PER_UNIT, jobs: PER_UNIT } },
    capped: { fee: "10", charges: { calls: { ...PER_UNIT, maximum: "40" }, jobs: { ...PER_UNIT, minimum: "5" } } },
    credited: { minimum: "25", credit: { amount: "10" }, charges: { calls: PER_UNIT } },
    euro: { currency: "EUR", charges: { calls: PER_UNIT } },
  };
  books = await startBooks({ catalog: catalogOf(plans), now: "2026-03-10T00:00:00Z" });
});
afterAll(() => books.stop());

async function open(customer: string, plan: string, grants: object[], terms: object = {}) {
  await books.post(`/customers/${customer}/subscriptions`, { plan, start: JANUARY, ...terms });
  for (const grant of grants) expect((await books.post(`/customers/${customer}/grants`, grant)).status).toBe(201);
}

/** Reads the list in pages of two, and checks it against the balance and the facts. */
async function walletOf(customer: string) {
  const { body: wallet } = await books.get(`/customers/${customer}/wallet`);
  const transactions: WalletTransaction[] = [];
  for (let cursor: string | null = ""; cursor !== null; ) {
    const { body } = await books.get(`/customers/${customer}/wallet/transactions?limit=2${cursor}`);
    transactions.push(...body.data);
    cursor = body.next && `&cursor=${body.next}`;
  }
  expect(Decimal.sum(0, ...transactions.map(({ amount }) => amount)).toString()).toBe(wallet.balance);
  const facts = (await storedFacts(books.runtime.db))
    .filter((fact) => fact.externalCustomerId === customer && Number(fact.walletDebitAmount) !== 0)
    .map((fact) => ({ id: fact.factId, drawn: Decimal.mul(fact.walletDebitAmount, fact.sign) }));
  expect(new Set(transactions.flatMap(({ factId }) => factId ?? []))).toEqual(new Set(facts.map(({ id }) => id)));
  for (const { id, drawn } of facts) {
    const own = transactions.filter(({ factId }) => factId === id);
    expect(Decimal.sum(drawn, ...own.map(({ amount }) => amount)).isZero()).toBe(true);
  }
  return { ...wallet, entries: transactions.map(({ kind, grantId, amount }) => `${kind} ${grantId} ${amount}`) };
}

test("a fall into a cheaper volume tier cancels what accrued, then refunds the wallet", async () => {
  await open("volume", "volume", [{ id: "g", amount: 60 }]);
  await books.send([call("volume", "01-10", 100)]);
  expect(linesOf(await books.invoice("volume", "01-01"))).toEqual(["usage 80.00", "credit -60.00"]);
  await books.send([call("volume", "01-11", 1)]);
  expect(await books.finalize("volume", "01-01")).toMatchObject({ total: "0.00" });
  expect(await walletOf("volume")).toMatchObject({
    balance: "9.5",
    currency: "USD",
    entries: ["grant g 60", "debit g -60", "refund g 9.5"],
  });
});

test("grants pay by priority, expiry and id, within their time, charges and currency", async () => {
  await open("many", "plain", [
    { id: "b", amount: "30" },
    { id: "a", amount: "3" },
    { id: "soon", amount: "2", expires: "2026-06-01" },
    { id: "first", amount: "1", priority: -1 },
    { id: "lapsed", amount: "7", priority: -2, expires: "2026-01-15" },
    { id: "later", amount: "100", priority: -3, start: "2026-05-01" },
    { id: "jobs", amount: "20", priority: -3, charges: ["jobs"] },
    { id: "euros", amount: "500", priority: -3, currency: "eur" },
  ]);
  await books.send([call("many", "01-10", 4), call("many", "01-20", 8)]);
  const { balance, entries, grants } = await walletOf("many");
  expect(balance).toBe("48");
  expect(entries.filter((entry: string) => !entry.startsWith("grant"))).toEqual([
    "expiry lapsed -3",
    "debit lapsed -4",
    "debit first -1",
    "debit soon -2",
    "debit a -3",
    "debit b -2",
  ]);
  expect(grants).toContainEqual(expect.objectContaining({ id: "later", status: "scheduled", remaining: "100" }));
  expect((await books.get("/customers/many/wallet?currency=EUR")).body).toMatchObject({ balance: "500" });
});

test("the wallet gets back what a maximum and a discount take off, and pays no fee or minimum", async () => {
  await open("capped", "capped", [{ id: "g", amount: "100" }], { discounts: [{ percent: 25, charges: ["calls"] }] });
  await books.send([call("capped", "01-10", 70), call("capped", "01-10", 2, "job")]);
  const draft = await books.invoice("capped", "01-01");
  const january = await books.finalize("capped", "01-01");
  expect(january.lines).toEqual(draft.lines);
  expect(linesOf(january)).toEqual([
    "fee 10.00",
    "usage 70.00",
    "usage 2.00",
    "discount -30.00",
    "discount -10.00",
    "minimum 3.00",
    "credit -32.00",
  ]);
  expect((await walletOf("capped")).balance).toBe("68");

  await books.send([call("capped", "01-11", 9), call("capped", "01-11", 4, "job")]);
  expect(linesOf(await books.finalize("capped", "02-01"))).toEqual([
    "fee 10.00",
    "minimum 5.00",
    "adjustment 1.00",
    "credit -4.00",
  ]);
  expect((await walletOf("capped")).balance).toBe("64");
});

test("a plan's credit renews and lapses with each period, and a grant made before the close pays at the close", async () => {
  await open("credited", "credited", []);
  await books.send([call("credited", "01-10", 14), call("credited", "02-10", 3)]);
  await books.post("/customers/credited/grants", { id: "g", amount: "6" });
  expect(linesOf(await books.finalize("credited", "01-01"))).toEqual(["usage 14.00", "minimum 11.00", "credit -14.00"]);
  expect(linesOf(await books.finalize("credited", "02-01"))).toEqual(["usage 3.00", "minimum 22.00", "credit -3.00"]);
  const { balance, grants, entries } = await walletOf("credited");
  expect([balance, grants.length]).toEqual(["12", 2]);
  expect(entries).toContain(`expiry plan:${(await books.invoice("credited", "02-01")).id} -7`);
});

test("a repeated grant adds nothing, and a different one under its id is refused", async () => {
  await open("twice", "euro", []);
  const give = (grant: object) => books.post("/customers/twice/grants", grant);
  const answers = await Promise.all([give({ id: "g", amount: "5.0" }), give({ id: "g", amount: 5, currency: "EUR" })]);
  expect(answers[0].body).toEqual(answers[1].body);
  expect(await give({ id: "g", amount: 6 })).toMatchObject({ status: 409, body: { code: "grantConflict" } });
  for (const fault of [
    { id: "plan:x" },
    { amount: "-1" },
    { amount: undefined },
    { currency: "XYZ" },
    { charges: ["typo"] },
    { priority: 2 ** 40 },
    { start: "2026-02-01", expires: "2026-02-01" },
    { expiry: "2026-02-01" },
  ]) {
    expect((await give({ id: "h", amount: 1, ...fault })).status, JSON.stringify(fault)).toBe(400);
  }
  expect(await walletOf("twice")).toMatchObject({ balance: "5", currency: "EUR" });
});

test("a grant creates its customer, in the catalog's currency", async () => {
  expect((await books.get("/customers/new/wallet")).status).toBe(404);
  await books.post("/customers/new/grants", { id: "g", amount: "0.000000000000000001" });
  expect((await books.get("/customers/new/wallet")).body).toMatchObject({
    balance: "0.000000000000000001",
    currency: "USD",
  });
});
