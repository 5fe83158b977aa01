import type { Journal } from "../accounts/journal.js";
import type { FactCause } from "../facts/fact-draft.js";
import { aggregate } from "../metering/aggregate.js";
import { scale } from "../metering/meter.js";
import { openPeriod } from "../periods/period-at.js";
import { allowanceOf, quotaOutcome } from "../quota/apply-quota.js";
import { valueGroup } from "../rating/value-group.js";
import { type Decimal, multiply, ONE } from "../values/decimal.js";
import { emit, isSameValuation } from "./emit.js";
import { lineFor, type Target } from "./resolve.js";
import { settle } from "./settle.js";

/** Steps 4 to 8, for one event and one charge. `value` is what the event gives the aggregation. */
export function rateEvent(journal: Journal, cause: FactCause, arrivedUs: number, target: Target, value: Decimal): void {
  const { period, charge, groupKey, prices, dated } = target;
  const { meter, raw, weight } = target.reading;
  const { timeUs } = cause.event;
  openPeriod(journal, period);
  const own = lineFor(target);
  const derived = scale(meter.spec, weight === ONE ? value : multiply(value, weight));
  aggregate(own, meter, { value, weight, order: [timeUs, arrivedUs, cause.lane, cause.offset] });
  if (dated.price?.ofEvent) own.tally.priced += dated.price.ofEvent(derived);

  for (const { line, rated, earlier } of valueGroup(period, charge, groupKey, prices)) {
    const isOwn = line === own;
    if (!isOwn && isSameValuation(rated, line.emitted)) continue;
    const allowance = allowanceOf(period, charge);
    if (cause.event.leases !== undefined && journal.rebuild === undefined) {
      journal.leaseUsage.add(cause, meter.name, derived);
    }
    emit(journal, line, rated, {
      kind: "usage",
      movements: settle(journal, line, rated.cost, isOwn ? timeUs : line.tally.latestEventUs),
      cause,
      raw: isOwn ? raw : 0n,
      derived: isOwn ? derived : 0n,
      outcome: quotaOutcome(charge, allowance, earlier + line.emitted.quantity, earlier + rated.quantity),
      unitCost: rated.unitCost,
    });
  }
}
