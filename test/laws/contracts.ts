import fc from "fast-check";
import { maybe, plain, seldom } from "../model/arbitraries.js";
import type { CatalogDocument } from "../model/inputs.js";
import { INSTANTS, instant, type Story } from "./stories.js";

/** What `acme` has signed besides its story. Only the real services can bill it. */
export interface Contract {
  readonly commitments: readonly Record<string, unknown>[];
  readonly members: readonly Member[];
  readonly oneOffs: readonly Record<string, unknown>[];
  readonly threshold?: number;
  /** A grant of this amount, which is invoiced. */
  readonly bought?: number;
}

/** It sends the story's events too, apart from every third from `skips` on. */
export interface Member {
  readonly id: string;
  readonly plan: string;
  readonly at: string;
  readonly skips: number;
  readonly grant?: number;
}

const one = fc.constantFrom;

/** No member's subscription and no term goes beyond these. */
export const MEMBERS_END = "2025-04-02T00:00:00Z";
export const TERMS_END = "2025-04-20T00:00:00Z";

const term = fc.record({ amount: one(5, 40, 300, 100_000), rollover: maybe(one("0.25", "1")) });

/** Terms that follow each other. */
const ramp = fc
  .record({
    type: one("prepaid", "postpaid"),
    bounds: fc.subarray(["2025-03-01T00:00:00Z", ...INSTANTS, "2025-04-10T00:00:00Z", TERMS_END], {
      minLength: 2,
      maxLength: 4,
    }),
    fromTheStart: fc.boolean(),
    terms: fc.array(term, { minLength: 3, maxLength: 3 }),
  })
  .map(({ type, bounds: [first, ...ends], fromTheStart, terms }) =>
    ends.map((end, index) => {
      return { type, start: ends[index - 1] ?? (fromTheStart ? "2025-02-01T00:00:00Z" : first), end, ...terms[index] };
    }),
  );

/** One ramp for all charges, or one for each of two. */
const commitments = fc.oneof(
  { weight: 1, arbitrary: one([]) },
  { weight: 3, arbitrary: ramp },
  {
    weight: 1,
    arbitrary: fc
      .tuple(ramp, ramp)
      .map(([a, b]) => [
        ...a.map((each) => ({ ...each, charges: ["a"] })),
        ...b.map((each) => ({ ...each, charges: ["b"] })),
      ]),
  },
);

const member = fc.record({
  plan: one("p", "q", "r"),
  at: one("2025-03-27T06:00:00Z", "2025-03-29T00:00:00Z", INSTANTS[2]),
  skips: fc.nat(2),
  grant: seldom(one(7, 120)),
});

export const thresholds = one(1, 20, 400);

export const contracts: fc.Arbitrary<Contract> = fc
  .record({
    commitments,
    members: fc.array(member, { maxLength: 2 }),
    oneOffs: fc.array(fc.record({ amount: one(3, 250), time: instant, invoice: one("next", "now") }), { maxLength: 2 }),
    threshold: maybe(thresholds, 2),
    bought: seldom(one(10, 200)),
  })
  .map((drawn) => {
    const named = (prefix: string, all: readonly object[]) =>
      all.map((each, index) => ({ ...each, id: `${prefix}${index}` }));
    return plain({
      ...drawn,
      commitments: named("c", drawn.commitments),
      members: named("member", drawn.members),
      oneOffs: named("o", drawn.oneOffs),
    }) as Contract;
  });

/** A tree has one currency. Cycles are of a day to a month and end with the story, since all of them are closed. */
export function fitForContracts(story: Story): Story {
  const hasGauge = JSON.stringify([story.catalog, story.versions]).includes("timeWeighted");
  function fitted(catalog: CatalogDocument): CatalogDocument {
    const plans = Object.entries(catalog.plans).map(([name, own]) => {
      const plan = own.currency ? catalog.plans.p : own;
      return [name, { ...plan, period: { hour: "day", quarter: "month", year: "week" }[plan.period] ?? plan.period }];
    });
    return plain({
      ...catalog,
      plans: Object.fromEntries(plans),
      defaultPlan: hasGauge ? undefined : catalog.defaultPlan,
    });
  }
  return {
    ...story,
    catalog: fitted(story.catalog),
    versions: story.versions.map(({ at, document }) => ({ at, document: fitted(document) })),
    changes: story.changes.map((change) => ({
      ...change,
      at: change.at < "2025-03" ? "2025-02-27T00:00:00Z" : change.at,
    })),
  };
}
