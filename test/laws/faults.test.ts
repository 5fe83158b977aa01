import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import * as adoptUsage from "../../domain/accounts/adopt-usage.js";
import { Terms } from "../../domain/billing/index.js";
import * as valueGroup from "../../domain/billing/value-group.js";
import * as entries from "../../domain/contracts/entries.js";
import * as cycle from "../../domain/cycles/cycle.js";
import * as changes from "../../domain/cycles/subscription-changes.js";
import * as billsOf from "../../domain/invoicing/bills-of.js";
import * as shadow from "../../domain/replay/shadow.js";
import { formatInstant } from "../../domain/values/index.js";
import { describeOnStack } from "../support/stack.js";
import type { Saga } from "./aftermath.js";
import { amendEarlier, amendNamed } from "./amend.js";
import { balance } from "./balance.js";
import { type OpenBooks, rulesAlone } from "./books.js";
import { crossCheck } from "./cross-check.js";
import { findBreach, type Law } from "./law.js";
import { onPostgres } from "./on-postgres.js";
import { agreement, order } from "./order.js";
import { part } from "./part.js";
import { AT_THE_END } from "./play.js";
import { replayNamed, replayPlain } from "./replay.js";
import { splitEqual, splitLimits, splitOneCharge } from "./split.js";

// A law that cannot fail proves nothing. Each must find a fault that is planted in the product.

afterEach(() => vi.restoreAllMocks());

/** Puts `faulty` in the place of a function, and gives it the real one first. */
function plant(owner: object, name: string, faulty: (real, ...given) => unknown): void {
  const real = owner[name];
  vi.spyOn(owner as never, name).mockImplementation(function (this: unknown, ...given) {
    return faulty.call(this, real.bind(this), ...given);
  } as never);
}

function repin(pinOf: (pricing: shadow.Pricing) => shadow.Pricing["pin"]): void {
  for (const name of ["pinningJournal", "rebuiltPeriods"])
    plant(shadow, name, (real, pricing, ...rest) => real({ ...pricing, pin: pinOf(pricing) }, ...rest));
}

const FAULTS = {
  "credit stays as it was drawn on arrival": () => plant(billsOf, "payInOrder", async () => new Map()),
  "every change begins a period of its own": () =>
    plant(cycle, "cycleAt", (real, subscriptions, ...rest) =>
      real(
        subscriptions.map((each) => ({ ...each, ownPeriod: true })),
        ...rest,
      ),
    ),
  "a plan's credit is given whole for part of a cycle": () =>
    plant(Terms.prototype, "creditPools", function (this: Terms, real) {
      return real().map((pool) => ({ ...pool, amount: this.spans[pool.spans[0]].plan.spec.credit.amount }));
    }),
  "an amendment forgets the discounts": () =>
    plant(changes, "amending", (real, standing, target, request, id) =>
      real(standing, target, { discounts: null, ...request }, id),
    ),
  "an amendment holds from the subscription's start": () =>
    plant(changes, "amending", (real, standing, target, request, id) =>
      real(standing, target, { ...request, at: formatInstant(target.startUs) }, id),
    ),
  "a replay takes the current catalog": () =>
    repin(({ catalogs }) => ({ version: catalogs.current.version, atUs: Infinity })),
  "a replay keeps the prices, whatever it names": () => repin(() => null),
  "the close trusts the tallies": () => plant(adoptUsage, "hasUsage", () => true),
  "a cycle deducts half of what was invoiced for it": () =>
    plant(entries, "totalOfSide", (real, ...given) => real(...given) / 2n),
  "a price is a thousandth too high": () =>
    plant(valueGroup, "valueGroup", (real, ...given) =>
      real(...given).map((line) => ({ ...line, cost: line.cost + line.cost / 1000n })),
    ),
};

async function breachOf(law: Law, open: OpenBooks, fault: keyof typeof FAULTS, seeds: number): Promise<Error> {
  FAULTS[fault]();
  const breach = await findBreach(law, open, seeds);
  vi.restoreAllMocks();
  // It is the law that fails, and the fault that makes it.
  expect(breach?.error.name, breach?.error.stack).toBe("AssertionError");
  await law.check(open, breach.drawn);
  return breach.error;
}

const IN_THE_RULES: [Law, keyof typeof FAULTS][] = [
  [order, "credit stays as it was drawn on arrival"],
  [splitEqual, "every change begins a period of its own"],
  [splitLimits, "every change begins a period of its own"],
  [splitOneCharge, "every change begins a period of its own"],
  [part, "a plan's credit is given whole for part of a cycle"],
  [amendNamed, "an amendment forgets the discounts"],
  [amendEarlier, "an amendment holds from the subscription's start"],
  [replayPlain, "a replay takes the current catalog"],
  [replayNamed, "a replay keeps the prices, whatever it names"],
  [agreement, "a price is a thousandth too high"],
];

for (const [law, fault] of IN_THE_RULES)
  test(`${law.name}; not so if ${fault}`, async () => void (await breachOf(law, rulesAlone, fault, 100)));

describeOnStack("through the services and the database", () => {
  const open = onPostgres();

  test(`${crossCheck.name}; not so if the close trusts the tallies`, async () => {
    const cases = crossCheck.cases.map((drawn: object) => ({ ...drawn, damages: ["a tally's value"] }) as never);
    await breachOf({ ...crossCheck, cases }, open, "the close trusts the tallies", 8);
  });

  test(`${balance.name}; not so if a cycle deducts half of what was invoiced for it`, async () => {
    const catalog = { currency: "USD", meters: {}, plans: { p: { fee: 30, feeTiming: "advance" } } };
    const saga: Saga = {
      story: { catalog, versions: [], changes: [{ at: "2025-03-29T00:00:00Z", fields: {} }], grants: [], events: [] },
      contract: { commitments: [], members: [], oneOffs: [] },
      delivery: AT_THE_END,
      late: 0,
      steps: [],
    };
    const law = { ...balance, cases: fc.constant(saga as never) };
    const { message } = await breachOf(law, open, "a cycle deducts half of what was invoiced for it", 1);
    expect(message).toMatch(/^invoiced: /);
  });

  test("reconciliation sees a fault in the rater's prices", async () => {
    const { actual } = (await breachOf(agreement, open, "a price is a thousandth too high", 4)) as Error & {
      actual: unknown;
    };
    expect(actual).toMatchObject({
      discrepancies: expect.arrayContaining([expect.objectContaining({ code: "costMismatch" })]),
    });
  });
});
