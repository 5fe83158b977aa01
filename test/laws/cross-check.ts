import fc from "fast-check";
import { expect } from "vitest";
import { rulesAlone } from "./books.js";
import type { Installation } from "./installation.js";
import { law } from "./law.js";
import { linesOf, outcomeOf } from "./outcome.js";
import { closed, play } from "./play.js";
import { stories } from "./stories.js";

const OWN = "period_id in (select id from periods where customer = 'acme')";
const inState = (path: string, value: string) =>
  `update lines set state = jsonb_set(state::jsonb, '{${path}}', '${value}')::text where ${OWN}`;
const CONTEXTS = "context_id in (select id from fact_contexts where customer = 'acme')";

/**
 * All that is worked out from the events, the facts and the agreement, and kept. The law does not hold for `dedup_keys`:
 * with a key lost, a repeat is rated and reaches the invoice, and only reconciliation tells.
 */
export const DAMAGES = {
  "a line's cost": `update lines set cost = 5 where ${OWN}`,
  "a line's quantity": `update lines set quantity = quantity + 3 where ${OWN}`,
  "a tally's value": inState("0,0", '"7000000000000000000"'),
  "a tally's count": inState("0,1", "9"),
  "what a percentage has priced": inState("2", '"1000000000000000000000000000000000000000000000000000000000"'),
  "what an allowance has covered": inState("4", '"1000000000000000000"'),
  "a line's draws": inState("8", "[]"),
  "a line's count of facts": inState("9", "40"),
  "a line's row": `delete from lines where ${OWN}`,
  "the windows": "delete from line_windows",
  "the distinct values": "delete from unique_values",
  "the levels": "delete from gauge_levels",
  "the levels' values": "update gauge_levels set value = value + 2",
  "the levels' ends": "update gauge_levels set until_at = set_at + interval '1 hour'",
  "the sink's sums": `update fact_totals set cost = cost + 1, quantity = 0 where ${CONTEXTS}`,
  "the rows of the sink's sums": `delete from fact_totals where ${CONTEXTS}`,
  "what a grant has given": "update grants set used = amount",
  "a plan's credit": "update grants set amount = amount + 50 where period_id is not null",
  "a period's heading":
    "update periods set catalog_version = 1, plan = 'twin', timezone = 'Asia/Tokyo' where customer = 'acme' and plan is not null",
  "a period's count of facts": "update periods set carried_facts = 3 where customer = 'acme' and not retired",
};

export const crossCheck = law(
  "Cross-check: no damage to derived state reaches a final invoice",
  fc.record({
    story: stories,
    damages: fc.uniqueArray(fc.constantFrom(...Object.keys(DAMAGES)), { minLength: 1, maxLength: 4 }),
    /** How many events are rated on top of the damage. */
    later: fc.nat(6),
  }),
  async (open, { story, damages, later }, reference = rulesAlone) => {
    const intact = await closed(play(reference, story));
    const books = (await play(open, { ...story, events: story.events.slice(later) })) as Installation;
    for (const name of damages) await books.damage(DAMAGES[name]);
    await books.send(story.events.slice(0, later), 1);
    const final = await closed(books);
    expect(linesOf(final)).toEqual(linesOf(intact));
    expect(outcomeOf(final)).toEqual(outcomeOf(intact));
  },
);
