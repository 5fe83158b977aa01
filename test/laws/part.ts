import fc from "fast-check";
import { Temporal } from "temporal-polyfill";
import { expect } from "vitest";
import { isoText } from "../model/calendar.js";
import { type Exact, exact, sum } from "../model/exact.js";
import type { OpenBooks } from "./books.js";
import { law } from "./law.js";
import { closed, play } from "./play.js";
import { type Change, type Story, timezone } from "./stories.js";

const one = fc.constantFrom;
const unit = (unitAmount: string) => ({ model: "unit", unitAmount });

/** For an amount a cycle: a plan's terms, those of its charge, and the kind of line that they come to. */
const SOLD_BY_TIME = {
  fee: (amount) => ({ kind: "fee", plan: { fee: amount } }),
  "plan's minimum": (amount) => ({ kind: "minimum", plan: { minimum: amount } }),
  "charge's minimum": (amount) => ({ kind: "minimum", charge: { price: unit("0"), minimum: amount } }),
  "flat price": (amount) => ({ kind: "usage", charge: { price: { model: "flat", amount } } }),
  "plan's credit": (amount) => ({ kind: "credit", plan: { credit: { amount } }, charge: { price: unit("1e9") } }),
  "average over hours": (amount) => ({ kind: "usage", window: "hour", charge: { price: unit(amount) } }),
  gauge: (amount) => ({ kind: "usage", aggregation: "timeWeighted", charge: { price: unit(amount) } }),
  "average over days": (amount) => ({ kind: "usage", window: "day", charge: { price: unit(amount) } }),
};

/** Each cycle holds the night on which Budapest's clocks go forward, and ends by 31 March. */
const STARTS = {
  day: "2025-03-29T12:00:00",
  week: "2025-03-24T00:00:00",
  month: "2025-02-28T06:00:00",
  quarter: "2024-12-30T12:00:00",
};
const LENGTHS = { day: { days: 1 }, week: { weeks: 1 }, month: { months: 1 }, quarter: { months: 3 } };

const cases = fc
  .record({
    term: one(...Object.keys(SOLD_BY_TIME)),
    amount: one("30", "119.99", "120000"),
    period: one(...Object.keys(STARTS)),
    zone: timezone,
    /** Of the cycle, in millionths. */
    cut: fc.integer({ min: 1, max: 999_999 }),
  })
  .filter(({ term, period }) => term !== "average over hours" || period === "day" || period === "week");

const microsIn = (time: Temporal.ZonedDateTime) => Number(time.epochNanoseconds / 1000n);
const textOf = (us: number) => isoText(BigInt(us));

export const part = law(
  "Part: what is sold by time costs in proportion to it, and two parts cost one whole",
  cases,
  async (open: OpenBooks, { term, amount, period, zone, cut }) => {
    const { kind, plan, charge = { price: unit("0") }, window, aggregation = "max" } = SOLD_BY_TIME[term](amount);
    const start = Temporal.PlainDateTime.from(STARTS[period]).toZonedDateTime(zone);
    const [startUs, endUs] = [microsIn(start), microsIn(start.add(LENGTHS[period]))];
    const cutUs = startUs + Math.floor(((endUs - startUs) / 1e6) * cut);
    const windowsUs: number[] = [];
    while (window && windowsUs.at(-1) !== endUs)
      windowsUs.push(microsIn(start.add({ [`${window}s`]: windowsUs.length })));

    const meter = { event: "use", aggregation, ...(window && { window, rollup: "average" }) };
    const plans = {
      p: { period, ...plan, charges: { a: charge } },
      free: { period, charges: { a: { price: unit("0") } } },
    };
    const events = (window ? windowsUs.slice(0, -1) : [startUs, endUs - 1]).map((us, id) => {
      return { id: `e${id}`, customer: "acme", type: "use", time: textOf(us), quantity: 1 };
    });
    async function cost(first: string, atTheCut: Omit<Change, "at">[]): Promise<Exact> {
      const changes = [
        { at: textOf(startUs), fields: { plan: first, timezone: zone } },
        ...atTheCut.map((change) => ({ ...change, at: textOf(cutUs) })),
        { at: textOf(endUs) },
      ];
      const story: Story = {
        catalog: { currency: "USD", meters: { a: meter }, plans },
        versions: [],
        changes,
        grants: [],
        events,
      };
      const { invoices } = await closed(play(open, story));
      expect(invoices).toHaveLength(1);
      return sum(invoices[0].lines.filter((line) => line.kind === kind).map((line) => exact(line.amount).abs()));
    }

    // Each window of an average weighs the same, so where the clocks change its day of 23 hours counts as a whole one.
    const passed = windowsUs.findLastIndex((us) => us <= cutUs);
    const share = window
      ? exact(cutUs - windowsUs[passed])
          .div(windowsUs[passed + 1] - windowsUs[passed])
          .plus(passed)
          .div(windowsUs.length - 1)
      : exact(cutUs - startUs).div(endUs - startUs);
    const cents = (fraction: Exact) => fraction.times(amount).toDecimalPlaces(12).toFixed(2, 4);
    const costs = {
      whole: await cost("p", []),
      cancelled: await cost("p", [{}]),
      first: await cost("p", [{ fields: { plan: "free" } }]),
      second: await cost("free", [{ fields: { plan: "p" } }]),
    };
    expect(Object.fromEntries(Object.entries(costs).map(([name, value]) => [name, value.toFixed(2)]))).toEqual({
      whole: cents(exact(1)),
      cancelled: cents(share),
      first: cents(share),
      second: cents(exact(1).minus(share)),
    });
  },
);
