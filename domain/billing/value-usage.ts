import { isFed } from "../metering/index.js";
import type { Decimal, Interval } from "../values/index.js";
import { groupKeyOf, type LineName, NO_GROUP, NOTHING, type Usage, type Valuation } from "./line-name.js";
import type { Series } from "./measure.js";
import type { Tallies } from "./quantities.js";
import type { Part } from "./run.js";
import type { Terms } from "./terms.js";
import { costsBySlice, type Rated, valueGroup } from "./value-group.js";

export interface BilledLine {
  readonly name: LineName;
  readonly valuation: Valuation;
  readonly unitCost: Decimal;
  /** Where it is for less than the whole cycle. */
  readonly part: Interval | null;
  /** On a usage line: false where its group has no event or level, and it bills only what is due at zero. */
  readonly fed?: boolean;
}

export interface UsageLine extends BilledLine {
  readonly groupKey: string;
  /** The cost in each span that it lies in. */
  readonly costs: readonly (readonly [span: number, cost: Decimal])[];
}

/** The usage lines of a cycle. Tallies that its terms have no place for count for nothing. */
export function valueUsage(terms: Terms, usage: Usage): UsageLine[] {
  const lines: UsageLine[] = [];
  const valued = new Set<string>();
  function value(series: Series): void {
    const { run, parts, groupKey } = series;
    for (const part of parts) valued.add(run.keyOf(part, groupKey));
    for (const line of valueSeries(series, talliesOf(series, usage))) lines.push(line);
  }
  for (const { key, charge, group, tally } of usage.values()) {
    if (!isFed(tally) || valued.has(key)) continue;
    const groupKey = groupKeyOf(group);
    for (const run of terms.runs.get(charge ?? "") ?? []) {
      const parts = run.partsFor(group, groupKey);
      if (parts.some((part) => run.keyOf(part, groupKey) === key)) value({ run, group, groupKey, parts });
    }
  }
  // A grouped charge with no events has no group to owe what is due at zero.
  for (const run of [...terms.runs.values()].flat().filter(({ groupBy }) => groupBy.length === 0)) {
    const parts = run.partsFor(NO_GROUP, "");
    if (!valued.has(run.keyOf(parts[0] as Part, ""))) value({ run, group: NO_GROUP, groupKey: "", parts });
  }
  return lines;
}

export function talliesOf({ run, parts, groupKey }: Series, usage: Usage): Tallies {
  return parts.map((part) => usage.get(run.keyOf(part, groupKey))?.tally);
}

/** A line for each part that has a price, and an event or something to show. */
export function valueSeries({ run, parts, group, groupKey }: Series, tallies: Tallies): UsageLine[] {
  const fed = tallies.some(isFed);
  return valueGroup(run, parts, tallies).flatMap((rated: Rated, index): UsageLine[] => {
    const part = parts[index] as Part;
    if (!hasLine(part, tallies[index]?.count ?? 0, rated)) return [];
    const costs = costsBySlice(run, part, tallies, index, rated);
    return [
      {
        name: run.nameOf(part, group, groupKey),
        groupKey,
        valuation: fed ? rated : { ...NOTHING, cost: rated.cost },
        unitCost: fed ? rated.unitCost : 0n,
        part: boundsOf(part),
        costs: part.slices.map(({ span }, at) => [span, costs[at] as Decimal]),
        fed,
      },
    ];
  });
}

export function hasLine({ covers }: Part, events: number, { quantity, cost }: Valuation): boolean {
  return covers && (events > 0 || quantity !== 0n || cost !== 0n);
}

export function boundsOf({ isCut, fromUs, toUs }: Part): Interval | null {
  return isCut ? { fromUs, toUs } : null;
}
