import { groupKeyOf, type LineName, lineOf, NOTHING, usageKey, type Valuation } from "../../../domain/accounts/line.js";
import type { Period } from "../../../domain/accounts/period.js";
import type { Charge, DatedPrice } from "../../../domain/catalog/charge.js";
import type { Group } from "../../../domain/facts/fact.js";
import { reckon } from "../../../domain/invoicing/reckon.js";
import { valueGroup } from "../../../domain/rating/value-group.js";
import type { Recorder } from "./recorder.js";
import type { PricedPeriod } from "./schedules.js";
import { Series } from "./series.js";
import { slicingOf, tallyCell } from "./tally-cell.js";

export interface ValuedName {
  readonly name: LineName;
  readonly valuation: Valuation;
}

/** Adds the charge's usage lines to the period, valued by the rater's own quota and price steps. */
export async function valueUsage(recorder: Recorder, period: Period, charge: Charge): Promise<ValuedName[]> {
  const { meter } = charge;
  if (meter === undefined || !charge.enabled) return [];
  const series = new Series(meter, charge);
  const datesUs = charge.rules.flatMap(({ prices }) => prices.flatMap(({ fromUs }) => fromUs ?? []));
  const groups = new Map<string, readonly DatedPrice[]>();
  for (const cell of await recorder.cells(period.account.customer, series, slicingOf(period, meter, datesUs))) {
    const group: Group = JSON.parse(cell.group);
    const groupKey = groupKeyOf(group);
    const prices = charge.pricesFor(group, groupKey);
    const priceFromUs = prices.findLast(({ fromUs }) => fromUs === null || fromUs <= cell.firstUs)?.fromUs;
    if (priceFromUs === undefined) continue;
    const key = usageKey(charge.name, groupKey, priceFromUs);
    const line = lineOf(period, { key, kind: "usage", charge: charge.name, meter: meter.name, group, priceFromUs });
    tallyCell(line, series, cell);
    groups.set(groupKey, prices);
  }
  return [...groups.keys()].sort().flatMap((groupKey) =>
    valueGroup(period, charge, groupKey, groups.get(groupKey) ?? []).map(({ line, rated }) => {
      line.emitted = rated;
      return { name: line, valuation: rated };
    }),
  );
}

/** The charge's usage lines, and what closing the period would add to them: flat amounts, bounds and discounts. */
export async function valueCharge(
  recorder: Recorder,
  { period, terms }: PricedPeriod,
  charge: Charge,
): Promise<ValuedName[]> {
  const usage = await valueUsage(recorder, period, charge);
  const spec = { ...terms.plan.spec, fee: undefined, minimum: undefined };
  const { dues } = reckon(period, {
    ...terms,
    plan: { ...terms.plan, spec, charges: new Map([[charge.name, charge]]) },
  });
  if (dues.length > 0 && period.subscriptionId === null) {
    // Under the default plan, a period in which no charge has usage owes nothing.
    for (const other of terms.plan.charges.values()) {
      if (period.lines.size === 0 && other !== charge) await valueUsage(recorder, period, other);
    }
    if (period.lines.size === 0) return [];
  }
  return [...usage, ...dues.map(({ name, cost }) => ({ name, valuation: { ...NOTHING, cost } }))];
}
