import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compileCatalog } from "../../domain/catalog/index.js";
import { MemoryBooks } from "../../domain/pipeline/index.js";
import { decimal, formatDecimal, parseInstant, sumOf } from "../../domain/values/index.js";
import {
  ADDITIVE,
  AGGREGATIONS,
  anyPriced,
  charge,
  datedCharge,
  delivery,
  MODELS,
  meter,
  onDefaultPlan,
  withPlanTerms,
} from "../model/arbitraries.js";
import { computeBooks } from "../model/compute-books.js";
import { toTwelve } from "../model/exact.js";
import { ARRIVAL, arrivalsOf, Ledger, NOW_US } from "../support/ledger.js";

/** PROPERTY_SEED and PROPERTY_SCALE give a longer search. */
const runs = (count) => ({
  seed: Number(process.env.PROPERTY_SEED ?? 1),
  numRuns: count * Number(process.env.PROPERTY_SCALE ?? 1),
});

async function rateInBatches(books, arrivals, batchSize) {
  const verdicts = [];
  for (let start = 0; start < arrivals.length; start += batchSize) {
    verdicts.push(...(await books.rate(arrivals.slice(start, start + batchSize))));
  }
  return verdicts.map(({ status }) => status);
}

const signed = (facts, amountOf) => formatDecimal(sumOf(facts, (fact) => BigInt(fact.sign) * amountOf(fact)));
const costOf = (facts) => signed(facts, (fact) => fact.change.cost);
const expectClose = (actual, expected) => expect(toTwelve(actual)).toBe(toTwelve(expected));
const factsOf = (ledger, { periodStart }) =>
  ledger.facts.filter(({ scope }) => scope.periodStartUs === parseInstant(periodStart));

/** What both sides must agree on. A line with no quantity and no amount may be shown or not. */
function comparable(invoice) {
  const lines = invoice.lines
    .filter(
      ({ kind, exactAmount, quantity }) =>
        kind !== "credit" && (toTwelve(exactAmount) !== "0" || (kind === "usage" && quantity !== "0")),
    )
    .map(({ kind, charge, group, quantity, covered, billable, exactAmount, amount }) => {
      const usage =
        kind === "usage" ? [Object.entries(group).sort(), ...[quantity, covered, billable].map(toTwelve)] : [];
      return JSON.stringify([kind, charge ?? null, ...usage, toTwelve(exactAmount), decimal(amount).toString()]);
    });
  const period = [invoice.periodStart, invoice.periodEnd].map(parseInstant);
  return {
    period,
    currency: invoice.currency,
    lines: lines.sort(),
    total: decimal(invoice.total),
  };
}

function expectInvoices(invoices, model) {
  expect(invoices.map(comparable)).toEqual(model.invoices.map(comparable));
}

/** Every grant's use is its facts' movements, within its amount, and every fact's wallet share is its movements. */
function expectWalletBalanced({ account, facts }) {
  const movements = facts.flatMap((fact) => fact.movements);
  for (const { id, used, amount } of account.grants) {
    expect(sumOf(movements, (one) => (one.grantId === id ? one.amount : 0n))).toBe(used);
    expect(used >= 0n && used <= amount).toBe(true);
  }
  expect(signed(facts, (fact) => fact.wallet)).toBe(formatDecimal(sumOf(account.grants, (grant) => grant.used)));
  for (const line of account.periods.flatMap((period) => [...period.lines.values()])) {
    const own = facts.filter(({ scope }) => scope.lineId === line.id);
    const [wallet, cost] = [signed(own, (fact) => fact.wallet), costOf(own)].map(decimal);
    expect(wallet >= 0n && (wallet === 0n || wallet <= cost), "the wallet pays at most a line's cost").toBe(true);
  }
}

async function expectAgreement(catalog, { sent, shuffled, batchSize, lanes }, grants = []) {
  const model = computeBooks({ catalog, grants, events: shuffled, arrival: ARRIVAL });
  const ledger = new Ledger(catalog, grants);
  expect(await rateInBatches(ledger, arrivalsOf(shuffled, lanes), batchSize)).toEqual(model.verdicts);
  for (const invoice of model.invoices) expectClose(costOf(factsOf(ledger, invoice)), invoice.exactUsageCost);
  // The model here bills the cycles that have a rated event. One whose events all lack a price is only held.
  for (const period of ledger.account.periods) period.stored &&= period.held === null || period.lines.size > 0;
  await ledger.close();
  for (const invoice of model.invoices) {
    const facts = factsOf(ledger, invoice);
    expectClose(costOf(facts), invoice.exactCost);
    expect(facts.at(-1)).toMatchObject({ kind: "periodClosed", factCount: facts.length - 1 });
    expectClose(
      signed(facts, (fact) => fact.wallet),
      invoice.drawn,
    );
  }
  expectWalletBalanced(ledger);
  expectInvoices(ledger.invoices(), model);
  if (grants.length > 0) return;

  // The other order, in one batch, as drafts. Only a tie in `latest` may tell the two apart.
  const books = new MemoryBooks(compileCatalog(catalog), "test", NOW_US);
  await books.rate(arrivalsOf(sent));
  const hasLatest = Object.values(catalog.meters).some(({ aggregation }) => aggregation === "latest");
  expectInvoices(await books.invoices(), hasLatest ? computeBooks({ catalog, events: sent, arrival: ARRIVAL }) : model);
}

const holds = (catalogs, count) =>
  fc.assert(
    fc.asyncProperty(catalogs, delivery, (catalog, sent) => expectAgreement(catalog, sent)),
    runs(count),
  );

const anyDated = fc.record({ meter: fc.constantFrom(...ADDITIVE).chain((name) => meter(name)), charge: datedCharge });
const anyTerms = withPlanTerms(
  fc.oneof({ arbitrary: anyPriced(true), weight: 4 }, { arbitrary: anyDated, weight: 1 }),
  true,
);

describe("in any order, batch size and lane count, facts and invoices equal the model's", () => {
  const pairs = AGGREGATIONS.flatMap((name) => MODELS.map((model) => [name, model])).filter(
    ([name, model]) => model !== "percentage" || name === "sum",
  );
  test.each(pairs)("%s with a %s price", (name, model) =>
    holds(fc.record({ meter: meter(name), charge: charge(model) }).map(onDefaultPlan), 8),
  );

  test.each(AGGREGATIONS)("%s with filters, rounding, multipliers and windows", (name) =>
    holds(fc.record({ meter: meter(name, true), charge: charge("graduated") }).map(onDefaultPlan), 15),
  );

  test("prices that change on a date", () => holds(anyDated.map(onDefaultPlan), 80));
  test("fees, minimums, bounds, credit and part periods", () => holds(withPlanTerms(anyPriced(false), false), 120));
  test("overrides, discounts and every other term together", () => holds(anyTerms, 120));

  test("grants", () => {
    const grant = fc.record(
      {
        amount: fc.constantFrom("0.335", "7", "1e19"),
        priority: fc.integer({ min: 0, max: 2 }),
        charges: fc.constantFrom(["a"], ["b"]),
        expires: fc.constantFrom("2025-03-30T02:00:00Z", "2030-01-01T00:00:00Z"),
      },
      { requiredKeys: ["amount"] },
    );
    const grants = fc
      .array(grant, { minLength: 1, maxLength: 3 })
      .map((list) => list.map((one, index) => ({ ...one, id: `g${index}`, customer: "acme" })));
    return fc.assert(fc.asyncProperty(anyTerms, delivery, grants, expectAgreement), runs(100));
  });
});

test("events after a close leave its invoice alone, and adjustments bring each period to the model's total", () =>
  fc.assert(
    fc.asyncProperty(
      anyTerms,
      delivery,
      fc.nat(),
      fc.nat(),
      async (catalog, { shuffled, batchSize }, first, second) => {
        const arrivals = arrivalsOf(shuffled);
        const [early, late] = [first, second].map((cut) => cut % arrivals.length).sort((a, b) => a - b);
        const [ledger, twin] = [new Ledger(catalog), new Ledger(catalog)];
        for (const books of [ledger, twin]) {
          await books.rate(arrivals.slice(0, early));
          await books.close();
        }
        for (const part of [arrivals.slice(early, late), arrivals.slice(late)]) {
          await rateInBatches(ledger, part, batchSize);
          await ledger.close();
        }
        expectWalletBalanced(ledger);

        const invoices = ledger.invoices();
        expect(invoices).toEqual(expect.arrayContaining(twin.invoices()));
        for (const expected of computeBooks({ catalog, events: shuffled, arrival: ARRIVAL }).invoices) {
          const own = invoices.find(({ periodStart, plan }) => plan !== null && periodStart === expected.periodStart);
          expectClose(costOf(ledger.facts.filter(({ scope }) => scope.periodId === own.id)), expected.exactCost);
          const billed = [
            ...own.lines.filter(({ corrects }) => !corrects),
            ...invoices.flatMap(({ lines }) => lines.filter(({ corrects }) => corrects?.invoiceId === own.id)),
          ];
          expect(sumOf(billed, (line) => decimal(line.amount))).toBe(decimal(expected.total));
        }
      },
    ),
    runs(100),
  ));
