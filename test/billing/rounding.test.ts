import { expect, it } from "vitest";
import { RulesAlone } from "../laws/books.js";
import { computeBooks } from "../model/compute-books.js";
import { ARRIVAL, NOW_US } from "../support/ledger.js";
import { unit } from "./rate-cases.js";

/** The rounded lines of the last invoice, on whose total the audit must agree. Each use is `charge model cost [month]`. */
async function amountsOf(uses: string[], { plan = {}, charge = {}, discounts = undefined, grants = [] }) {
  const meterOf = (event: string) => ({ event, aggregation: "sum" });
  const priced = { groupBy: ["model"], price: unit(1) };
  const catalog = {
    currency: "USD",
    meters: { a: meterOf("a"), b: meterOf("b") },
    plans: { p: { ...plan, charges: { a: { ...priced, ...charge }, b: priced } } },
    subscriptions: [{ customer: "acme", plan: "p", start: "2025-06-01", ...(discounts && { discounts }) }],
  };
  const events = uses.map((use, id) => {
    const [type, model, quantity, month = "07"] = use.split(" ");
    return {
      id: `e${id}`,
      customer: "acme",
      type,
      time: `2025-${month}-05T00:00:00Z`,
      quantity,
      properties: { model },
    };
  });
  const given = grants.map((grant, id) => ({ id: `g${id}`, customer: "acme", amount: "100", ...grant }));
  const books = new RulesAlone(catalog, NOW_US);
  for (const grant of given) {
    books.grant(grant);
    if (grant.revoked) books.revoke(grant.id);
  }
  await books.send(events, 1);
  await books.ledger.close();
  const { lines, total } = books.ledger.invoices().at(-1);
  const audited = computeBooks({ catalog, events, grants: given, arrival: ARRIVAL }).invoices.at(-1);
  expect(audited.total).toBe(total);
  const amounts = (some) => some.filter(({ kind }) => kind === "discount").map(({ amount }) => amount);
  expect(amounts(audited.lines).sort()).toEqual(amounts(lines).sort());
  return `${lines.map(({ amount }) => amount).join(" ")} = ${total}`;
}

const ALL = { percent: 100 };
const DOWN = ["a x 1.004", "a y 1.004"];
const UP = ["a x 1.005", "a y 1.005"];

it.each([
  ["lines that round down", DOWN, { discounts: [ALL] }, "1.00 1.00 -2.00 = 0.00"],
  ["lines that round up", UP, { discounts: [ALL] }, "1.01 1.01 -2.02 = 0.00"],
  ["lines that round to nothing", ["a x 0.004", "b x 0.004"], { discounts: [ALL] }, "0.00 0.00 = 0.00"],
  ["all but the fee", DOWN, { discounts: [ALL], plan: { fee: 10 } }, "10.00 1.00 1.00 -2.00 = 10.00"],
  ["one charge", [...DOWN, "b x 5"], { discounts: [{ ...ALL, charges: ["a"] }] }, "1.00 1.00 5.00 -2.00 = 5.00"],
  [
    "some groups",
    [...DOWN, "a z 5"],
    { discounts: [{ ...ALL, where: { model: ["x", "y"] } }] },
    "1.00 1.00 5.00 -2.00 = 5.00",
  ],
  [
    "some groups, while a grant pays for the rest",
    [...UP, "a z 5"],
    { discounts: [{ ...ALL, where: { model: ["x", "y"] } }], grants: [{}] },
    "1.01 1.01 5.00 -2.02 -5.00 = 0.00",
  ],
  ["what another discount leaves", ["a x 1.05"], { discounts: [{ percent: 10 }, ALL] }, "1.05 -0.94 -0.11 = 0.00"],
  [
    "one charge, and moves no discount on another",
    [...DOWN, "b x 50"],
    {
      discounts: [
        { ...ALL, charges: ["a"] },
        { percent: 10, charges: ["b"] },
      ],
    },
    "1.00 1.00 50.00 -2.00 -5.00 = 45.00",
  ],
  ["what a maximum leaves", DOWN, { discounts: [ALL], charge: { maximum: 1.5 } }, "1.00 1.00 -1.49 -0.51 = 0.00"],
  ["a top-up", UP, { discounts: [ALL], charge: { minimum: 5 } }, "1.01 1.01 -5.01 2.99 = 0.00"],
])("a discount of 100%% takes off exactly %s", async (_, uses, terms, expected) => {
  expect((await amountsOf(uses, terms)).split(" ").sort()).toEqual(expected.split(" ").sort());
});

it.each([
  ["a maximum of 0", UP, { charge: { maximum: 0 } }, "1.01 1.01 -2.02 = 0.00"],
  ["a discount of nearly everything", DOWN, { discounts: [{ percent: "99.9" }] }, "1.00 1.00 -2.00 = 0.00"],
  [
    "credit for one of two discounted charges",
    ["a x 1", "b x 0.004"],
    { discounts: [{ percent: "33.4" }], grants: [{ charges: ["a"] }] },
    "1.00 0.00 -0.34 -0.66 = 0.00",
  ],
])("%s leaves 0.00", async (_, uses, terms, expected) => {
  expect(await amountsOf(uses, terms)).toBe(expected);
});

it.each([
  ["was revoked before it paid", { grants: [{ charges: ["a"] }, { revoked: true }] }],
  ["was revoked, and was for one group", { grants: [{ charges: ["a"] }, { revoked: true, where: { model: "z" } }] }],
  ["an earlier cycle used up", { grants: [{ charges: ["a"] }, {}], earlier: ["b z 100 06"] }],
  ["is a plan's credit of 0", { grants: [{ charges: ["a"] }], plan: { credit: { amount: 0 } } }],
])("a grant that %s moves no credit", async (_, { earlier = [], ...terms }) => {
  expect(await amountsOf([...earlier, ...UP, "b z 5"], terms)).toBe("1.01 1.01 5.00 -2.02 = 5.00");
  expect(await amountsOf([...earlier, ...DOWN, "b z 5"], terms)).toBe("1.00 1.00 5.00 -2.00 = 5.00");
});
