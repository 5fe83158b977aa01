import type { Level } from "../billing/index.js";
import type { Interval } from "../values/index.js";

/** A level, and the time of its resource's next; Infinity where there is none. */
export interface HeldLevel extends Level {
  readonly untilUs: number;
}

/** Some gauges of one customer, over some time. */
export interface LevelQuery extends Interval {
  readonly customer: string;
  readonly gauges: readonly string[];
}

/** Every level that events have set, one for each resource and instant. The caller has the accounts' locks. */
export interface LevelBook {
  /** For each level: at least its resource's last at or before its time, and its first after. In any order. */
  around(levels: readonly Level[]): Promise<Level[]>;
  /** Adds them, or replaces those of their resource and instant. `from` has the time of each customer's earliest new one. */
  save(levels: readonly HeldLevel[], from: ReadonlyMap<string, number>): Promise<void>;
  /** Visits the levels other than 0 that hold at some time of each query. */
  over(queries: readonly LevelQuery[], visit: (index: number, level: HeldLevel) => void): Promise<void>;
  /** By customer: from the first to the last time, not before the one given, at which a level other than 0 holds. */
  extents(from: ReadonlyMap<string, number>): Promise<Map<string, Interval>>;
  /** By customer: the time from which the invoicer is to look for cycles that hold a level and are not open. */
  remind(from: ReadonlyMap<string, number>): Promise<void>;
}
