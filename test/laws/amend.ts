import fc from "fast-check";
import { expect } from "vitest";
import { tenureAt } from "../../domain/cycles/index.js";
import { microsOf } from "../model/calendar.js";
import { agreed, LAST } from "./agreed.js";
import { type RulesAlone, rulesAlone } from "./books.js";
import { law } from "./law.js";
import { linesOf } from "./outcome.js";
import { closed, deliveries, play } from "./play.js";
import { amendment, anyInstant, INSTANTS, type Story, stories } from "./stories.js";

/** The amendment is asked for last, so it goes in under the changes that follow it. */
const amended = (story: Story, at: string, fields: Record<string, unknown>): Story => ({
  ...story,
  changes: [...story.changes, { at, askedAt: LAST, fields }],
});

export const amendNamed = law(
  "Amend: a change alters only the fields that it names, and only from its date",
  fc.record({ story: stories, at: anyInstant, fields: amendment }),
  async (_, { story, at, fields }) => {
    if (agreed(story).schedule.at(microsOf(at)) === undefined) return;
    const times = [at, "2025-03-29T00:00:00Z", ...INSTANTS, LAST].map(microsOf);
    async function termsOver(told: Story) {
      const { subscriptions } = ((await play(rulesAlone, told)) as RulesAlone).ledger.account;
      return times.map((timeUs) => {
        const tenure = tenureAt(subscriptions, timeUs);
        return (
          tenure && { plan: tenure.subscription.plan, timezone: tenure.timezone, ...tenure.subscription.negotiated }
        );
      });
    }
    const [before, after] = [await termsOver(story), await termsOver(amended(story, at, fields))];
    const unnamed = (terms: object | undefined, index: number) =>
      terms && times[index] >= microsOf(at)
        ? Object.fromEntries(Object.entries(terms).filter(([name]) => !(name in fields)))
        : terms;
    expect(after.map(unnamed)).toEqual(before.map(unnamed));
    for (const [name, value] of Object.entries(fields))
      expect(JSON.stringify(after[0][name]) === undefined).toBe(value === null);
  },
);

export const amendEarlier = law(
  "Amend: a change alters no cycle that ended by its date",
  fc.record({ story: stories, at: anyInstant, fields: amendment, delivery: deliveries }),
  async (open, { story, at, fields, delivery }) => {
    const before = await closed(play(open, story, delivery));
    const after = await closed(play(open, amended(story, at, fields), delivery));
    // A cycle that another change cuts short at the same instant goes on, if this one overrules that.
    const lastEndUs = microsOf(at) - Number(story.changes.some((change) => change.at === at));
    const ended = before.invoices.filter(({ kind, periodEnd }) => kind === "cycle" && microsOf(periodEnd) <= lastEndUs);
    const starts = new Set(ended.map(({ periodStart }) => periodStart));
    const ofEnded = (statement: typeof before) =>
      linesOf({ ...statement, invoices: statement.invoices.filter(({ periodStart }) => starts.has(periodStart)) });
    expect(ofEnded(after)).toEqual(ofEnded(before));
  },
);
