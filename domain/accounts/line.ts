import {
  boundsOf,
  type Draw,
  type LineName,
  NOTHING,
  type Part,
  type Series,
  type Valuation,
} from "../billing/index.js";
import { emptyTally, type Tally } from "../metering/index.js";
import { derivedId, type Interval } from "../values/index.js";
import type { FactScope } from "./fact-draft.js";
import type { Period } from "./period.js";

export interface Line extends LineName {
  readonly id: string;
  readonly period: Period;
  meter: string | null;
  /** Where a change of terms bounds it. */
  part: Interval | null;
  tally: Tally;
  /** What the facts emitted so far add up to. */
  emitted: Valuation;
  /** What the wallet has paid of its cost, oldest first. */
  draws: Draw[];
  /** Its facts that are billed in its own period. */
  factCount: number;
  stored: boolean;
  /** Cached by `emit`. */
  scope: FactScope | undefined;
}

/** The period's line of this name, added if it has none. */
export function lineOf(period: Period, { key, kind, charge, meter, group, priceFromUs }: LineName, id?: string): Line {
  let line = period.lines.get(key);
  if (line === undefined) {
    line = {
      id: id ?? derivedId("line", period.id, key),
      period,
      key,
      kind,
      charge,
      meter,
      group,
      priceFromUs,
      part: null,
      tally: emptyTally(),
      emitted: NOTHING,
      draws: [],
      factCount: 0,
      stored: false,
      scope: undefined,
    };
    period.lines.set(key, line);
  }
  return line;
}

export function lineFor(period: Period, { run, group, groupKey }: Series, part: Part): Line {
  let line = period.lines.get(run.keyOf(part, groupKey));
  if (line === undefined) {
    line = lineOf(period, run.nameOf(part, group, groupKey));
    line.part = boundsOf(part);
  }
  return line;
}
