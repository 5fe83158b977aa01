import { type Costs, costsOf } from "./costs.js";
import { Credit, type Paid } from "./credit.js";
import type { Cycle } from "./cycle.js";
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
  return {
    costs,
    async pay(grants: readonly Purse[]): Promise<Paid> {
      const credit = new Credit(new Usage(cycle, spans, firsts()), costs, grants);
      if (credit.needsEvents || isPartlyFree(spans)) await pass((event) => credit.add(event));
      return withWriteOff(credit.finish(), costs, cycle, spans);
    },
  };
}
