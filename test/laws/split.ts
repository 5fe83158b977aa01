import fc from "fast-check";
import { expect } from "vitest";
import { Journal } from "../../domain/accounts/index.js";
import { balanceOf } from "../../domain/enforcement/index.js";
import { price } from "../model/arbitraries.js";
import { microsOf } from "../model/calendar.js";
import type { Fields } from "../model/schedule.js";
import { agreed, LAST } from "./agreed.js";
import { type RulesAlone, rulesAlone } from "./books.js";
import { law } from "./law.js";
import { linesOf, outcomeOf } from "./outcome.js";
import { closed, deliveries, play } from "./play.js";
import { anyInstant, type Change, inOrderAsked, type Story, stories } from "./stories.js";

const withChanges = (story: Story, more: readonly Change[]): Story => ({
  ...story,
  changes: inOrderAsked([...story.changes, ...more]),
});

/** Those whose changes are each asked for at their own time, so that one more can go in between. */
const promptStories = stories.map((story) => ({
  ...story,
  changes: inOrderAsked(story.changes.map(({ askedAt, ...change }) => change)),
}));

/** Each leaves the prices as they are, and all but the first the limits too. */
const WAYS = {
  "a new spend limit": (at) => [{ at, fields: { spendLimit: "77" } }],
  "the same fields again": (at, fields) => [{ at, fields: { overrides: null, discounts: null, ...fields } }],
  "a new subscription": (at, fields) => [{ at, fields, anew: true }],
  "a cancellation and a new subscription": (at, fields, { changes }) =>
    // A cancellation ends the add-ons, so the terms are equal only with none.
    changes.some(({ addOn }) => addOn) ? [] : [{ at }, { at, fields }],
  // A plan that is taken up has the version in effect then, so its terms are equal only while there is one version.
  "a plan of another name": (at, fields, { versions }) =>
    fields.plan === "p" && versions.length === 0 ? [{ at, fields: { ...fields, plan: "twin" } }] : [],
} satisfies Record<string, (at: string, fields: Record<string, unknown>, story: Story) => Change[]>;

/** A trial that is over cannot be named again. */
const restated = ({ trialEnd, ...fields }: Fields, at: string) =>
  trialEnd && microsOf(trialEnd as string) > microsOf(at) ? { ...fields, trialEnd } : fields;

export const splitEqual = law(
  "Split: a change to equal terms, at any instant, moves no money and no line",
  fc.record({ story: promptStories, at: anyInstant, way: fc.constantFrom(...Object.keys(WAYS)), delivery: deliveries }),
  async (open, { story, at, way, delivery }) => {
    const { schedule } = agreed(story);
    const inForce = schedule.at(microsOf(at));
    if (inForce === undefined || inForce.startUs === microsOf(at)) return;
    const split = withChanges(story, WAYS[way](at, restated(inForce.fields, at), story));
    const before = await closed(play(open, story, delivery));
    const after = await closed(play(open, split, delivery));
    expect(outcomeOf(after)).toEqual(outcomeOf(before));
    expect(linesOf(after)).toEqual(linesOf(before));
  },
);

export const splitLimits = law(
  "Split: a change to equal terms frees no allowance, wallet or spend limit",
  fc.record({ story: promptStories, at: anyInstant, way: fc.constantFrom(...Object.keys(WAYS).slice(1)) }),
  async (_, { story, at, way }) => {
    const inForce = agreed(story).schedule.at(microsOf(at));
    if (inForce === undefined || inForce.startUs === microsOf(at)) return;
    async function balances(told: Story) {
      const { catalogs, account, nowUs } = ((await play(rulesAlone, told)) as RulesAlone).ledger;
      const books = { journal: new Journal(catalogs, nowUs), account, leases: [] };
      const times = [microsOf(at), nowUs];
      return times.flatMap((timeUs) =>
        ["a", "b"].map((meter) => balanceOf(books, { customer: "acme", meter, timeUs, spent: {} })),
      );
    }
    expect(await balances(withChanges(story, WAYS[way](at, restated(inForce.fields, at), story)))).toEqual(
      await balances(story),
    );
  },
);

export const splitOneCharge = law(
  "Split: a change to one charge moves no other charge's usage line",
  fc.record({
    story: promptStories,
    at: anyInstant,
    price: price("unit"),
    allowance: fc.constantFrom(0, 3),
    delivery: deliveries,
  }),
  async (open, { story, at, price, allowance, delivery }) => {
    const inForce = agreed(story).schedule.at(microsOf(at));
    if (inForce === undefined) return;
    const overrides = { ...(inForce.fields.overrides as object), charges: { a: { price, allowance } } };
    const changed = withChanges(story, [{ at, askedAt: LAST, fields: { overrides } }]);
    const ofOthers = async (told: Story) =>
      linesOf(await closed(play(open, told, delivery)), ({ kind, charge }) => kind === "usage" && charge !== "a");
    expect(await ofOthers(changed)).toEqual(await ofOthers(story));
  },
);
