import type { Group } from "../facts/index.js";
import { byTime, type Cycle, type Interval, lengthOf } from "./cycle.js";
import { type Exact, exact, greatest, least, positive, shareOut, sum, to18, ZERO } from "./exact.js";
import { ladderOf } from "./price-of.js";
import type { Span } from "./spans.js";
import type { Part, Tally } from "./tally.js";

/** One part of one group of a charge. */
export interface UsageLine extends Interval {
  readonly charge: string;
  readonly group: Group;
  readonly events: number;
  /** Whether any part of its group has an event or a level, and the type of event that its meter reads. */
  readonly fed: boolean;
  readonly eventType: string | undefined;
  readonly quantity: Exact;
  readonly covered: Exact;
  readonly billable: Exact;
  readonly cost: Exact;
  readonly costBySpan: ReadonlyMap<Span, Exact>;
}

/** What becomes of a part's units. */
interface Units {
  readonly part: Part;
  readonly quantity: Exact;
  /** At the end of each of its slices: how many of its units no later refund has taken back. */
  readonly standing: readonly Exact[];
  covered: Exact;
}

const standingOf = ({ standing }: Units): Exact => standing.at(-1) as Exact;
const bills = ({ limits, priced }: Part): boolean => priced?.price !== undefined && !limits.unlimited && !limits.blocks;

/** A part with no event keeps the measure before. Each has its own allowance. */
function peaksOf(tally: Tally): Units[] {
  let quantity = ZERO;
  return tally.parts.map((part) => {
    if (part.events > 0) quantity = tally.measureOf(part);
    const units = positive(quantity);
    const covered = part.limits.unlimited ? units : least(units, exact(part.limits.allowance));
    return { part, quantity, standing: [units], covered };
  });
}

/** A negative quantity takes back the latest units before it, and what is left of it those that follow. */
function unitsOf(tally: Tally, { wholeUs }: Cycle): Units[] {
  let total = ZERO;
  const counted = tally.parts.map((part) => {
    const before = total;
    const totals = part.slices.map((slice) => {
      if (tally.kind === "gauge") return tally.heldUpTo(slice.endUs, wholeUs);
      return part.priced ? before.plus(tally.quantityUpTo(part, slice)) : before;
    });
    total = totals.at(-1) as Exact;
    return { part, quantity: total.minus(before), totals, total };
  });
  let floor = ZERO;
  return counted.map(({ part, quantity, totals }, index) => {
    const [bottom, top] = [
      floor,
      positive(
        counted
          .slice(index)
          .map((later) => later.total)
          .reduce(least),
      ),
    ];
    floor = top;
    const standing = totals.map((_, from) => greatest(totals.slice(from).reduce(least, top), bottom).minus(bottom));
    return { part, quantity, standing, covered: ZERO };
  });
}

/** The count runs on, under each part's own allowance. */
function coverDistinct(all: readonly Units[]): void {
  let count = ZERO;
  for (const units of all) {
    const { allowance, unlimited } = units.part.limits;
    units.covered = unlimited ? standingOf(units) : least(standingOf(units), positive(exact(allowance).minus(count)));
    if (!unlimited) count = count.plus(bills(units.part) ? standingOf(units) : units.covered);
  }
}

/** The parts' allowances are one pool, which covers the earliest units. */
function coverFromPool(all: readonly Units[], cycle: Cycle, overUs: number): void {
  const amounts = all.map(({ part }) => [exact(part.limits.unlimited ? 0n : part.limits.allowance), part] as const);
  let used = ZERO;
  for (const [index, units] of all.entries()) {
    const { startUs, limits } = units.part;
    if (limits.unlimited) units.covered = standingOf(units);
    if (limits.unlimited || limits.allowance === 0n) continue;
    // Enforcement let through only what these terms would have allowed, had they lasted.
    const lasting = [...amounts.slice(0, index), [exact(limits.allowance), { startUs, endUs: cycle.endUs }] as const];
    const pool = byTime(limits.blocks ? lasting : amounts, overUs);
    units.covered = least(standingOf(units), positive(pool.minus(used)));
    used = used.plus(units.covered);
  }
}

/** A line for each part that a price covers. */
export function usageLines(tally: Tally, cycle: Cycle): UsageLine[] {
  const { kind, run, group } = tally;
  const all = kind === "peak" ? peaksOf(tally) : unitsOf(tally, cycle);
  const soldByTime = kind === "additive" || kind === "gauge" || run.counts.meter?.rollup === "average";
  if (kind === "distinct") coverDistinct(all);
  else if (kind !== "peak") coverFromPool(all, cycle, soldByTime ? cycle.wholeUs : lengthOf(cycle));

  const fed = tally.isFed;
  const series = { charge: run.charge, group, fed, eventType: run.counts.meter?.event };
  const climbs = all.map((units) => (bills(units.part) ? standingOf(units).minus(units.covered) : ZERO));
  return all.flatMap((units, index) => {
    const { part, quantity, standing, covered } = units;
    if (part.priced === undefined) return [];
    const price = part.limits.unlimited ? undefined : part.priced.price;
    const [climb, from] = [climbs[index] as Exact, sum(climbs.slice(0, index))];
    const ladder = ladderOf(price, kind === "peak" || !bills(part) ? climb : sum(climbs));
    // A price gives an amount of 18 places, before time takes a share of it.
    const byLength = to18(ladder.fixed.plus(kind === "peak" ? ladder.upTo(climb) : ZERO));
    const overUs = price?.model === "flat" ? cycle.wholeUs : lengthOf(cycle);
    const ofTime = shareOut(
      byTime([[byLength, part]], overUs),
      part.slices.map((slice) => exact(lengthOf(slice))),
    );
    let [cost, ofEvents] = [ZERO, ZERO];
    const costBySpan = new Map<Span, Exact>();
    for (const [place, { span, eventCosts }] of part.slices.entries()) {
      let soFar = sum(ofTime.slice(0, place + 1));
      if (kind !== "peak" && bills(part)) {
        const climbed = positive((standing[place] as Exact).minus(covered));
        ofEvents = ofEvents.plus(eventCosts);
        soFar = soFar.plus(to18(ladder.upTo(from.plus(climbed)).minus(ladder.upTo(from)).plus(ofEvents)));
      }
      costBySpan.set(span, soFar.minus(cost));
      cost = soFar;
    }
    const [{ startUs, endUs, events }, billable] = [part, standingOf(units).minus(covered)];
    return { ...series, startUs, endUs, events, quantity, covered, billable, cost, costBySpan };
  });
}
