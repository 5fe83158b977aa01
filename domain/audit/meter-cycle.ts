import { type Claim, claimsOf, type Funds } from "./claims.js";
import { type Costs, costsOf } from "./costs.js";
import { Credit, type Paid } from "./credit.js";
import type { Cycle, Interval } from "./cycle.js";
import { byShares, type IsFirst, remembering } from "./distinct.js";
import type { Purse } from "./purses.js";
import type { AuditEvent } from "./read-event.js";
import type { Span } from "./spans.js";
import { Usage } from "./usage.js";
import { isPartlyFree, withWriteOff } from "./write-off.js";

/**
 * Goes through a cycle's rated events in order of time, and in the same order whenever it is called. Among them are
 * those that only set a level, in the cycle or before it.
 */
export type EventPass = (visit: (event: AuditEvent) => void) => Promise<void>;

export interface MeteredCycle {
  readonly costs: Costs;
  /** Takes the money out of the purses. It may go through the events again. */
  pay(grants: readonly Purse[]): Promise<Paid>;
  /** What the grants leave of its usage to the payer's funds. It takes nothing out of the purses. */
  claims(grants: readonly Purse[], funds: Funds): Promise<Claim[]>;
}

/** About 50 MB. */
const MAX_VALUES = 500_000;

/** Prices a cycle, and holds none of its events and about `maxValues` of its distinct values at most. */
export async function meterCycle(
  cycle: Cycle,
  spans: readonly Span[],
  pass: EventPass,
  maxValues = MAX_VALUES,
): Promise<MeteredCycle> {
  async function measure(isFirst: IsFirst): Promise<Usage> {
    const usage = new Usage(cycle, spans, isFirst);
    await pass((event) => usage.add(event));
    return usage;
  }
  let [readings, values, firsts] = [0, 0, remembering];
  let isFirst: IsFirst | undefined = remembering();
  let whole = await measure((value) => {
    readings += 1;
    if (!isFirst?.(value)) return false;
    if (++values > maxValues) isFirst = undefined;
    return true;
  });
  if (values > maxValues) {
    firsts = await byShares(measure, readings, maxValues);
    whole = await measure(firsts());
  }
  const costs = costsOf(whole);
  async function pay(grants: readonly Purse[]): Promise<Paid> {
    const credit = new Credit(new Usage(cycle, spans, firsts()), costs, grants);
    if (credit.needsEvents || isPartlyFree(spans)) await pass((event) => credit.add(event));
    return withWriteOff(credit.finish(), costs, cycle, spans);
  }
  async function payBySlice(grants: readonly Purse[], [first, ...later]: readonly Interval[]): Promise<Paid> {
    const credit = new Credit(new Usage(cycle, spans, firsts(), first?.endUs), costs, grants);
    await pass((event) => {
      while ((later[0]?.startUs ?? Infinity) <= event.timeUs) credit.hold(later.shift() as Interval);
      credit.add(event);
    });
    for (const slice of later) credit.hold(slice);
    return credit.finish();
  }
  return { costs, pay, claims: (grants, funds) => claimsOf({ cycle, pay, payBySlice }, grants, funds) };
}
