import { after, type Cycle, type Interval, lengthOf } from "./cycle.js";

export interface Window extends Interval {
  /** The length over which an average spreads its value: a cycle that ends early pays for a part of its last window. */
  readonly fullUs: number;
}

export interface Windows {
  readonly list: readonly Window[];
  /** How many the whole cycle has. */
  readonly inWhole: number;
}

/** They count from the cycle's start, in the zone in force then. The last day takes in what a change of zone adds. */
export function windowsOf(cycle: Cycle, size: "hour" | "day"): Windows {
  const { startUs, endUs, wholeUs, unmoved, zone } = cycle;
  function countOver(lengthUs: number): number {
    let count = Math.max(Math.floor(lengthUs / (size === "hour" ? 3.6e9 : 8.64e10)) - 1, 1);
    while (after(unmoved.startUs, zone, size, count) < unmoved.startUs + lengthUs) count += 1;
    return count;
  }
  const inWhole = countOver(size === "hour" ? wholeUs : Math.min(lengthOf(unmoved), wholeUs));
  const list: Window[] = [];
  for (let fromUs = startUs; fromUs < endUs; ) {
    const nextUs = after(startUs, zone, size, list.length + 1);
    const toUs = list.length + 1 === inWhole ? endUs : Math.min(nextUs, endUs);
    const fullUs = lengthOf(cycle) < wholeUs ? Math.min(nextUs - fromUs, wholeUs) : toUs - fromUs;
    list.push({ startUs: fromUs, endUs: toUs, fullUs });
    fromUs = toUs;
  }
  return { list, inWhole };
}
