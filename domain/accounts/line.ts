import type { Group } from "../facts/fact.js";
import type { FactScope } from "../facts/fact-draft.js";
import type { Accumulator } from "../metering/aggregation.js";
import type { Windows } from "../metering/windows.js";
import type { Decimal } from "../values/decimal.js";
import { derivedId } from "../values/derived-id.js";
import type { Period } from "./period.js";

export type LineKind = "usage" | "fee" | "minimum" | "discount" | "credit";

export interface LineName {
  /** Unique within the period. */
  readonly key: string;
  readonly kind: LineKind;
  readonly charge: string | null;
  readonly meter: string | null;
  readonly group: Group;
  readonly priceFromUs: number | null;
}

/** What a line's events add up to, before any allowance or price. */
export interface Tally extends Accumulator {
  windows: Windows | undefined;
  /** The sum of `Price.ofEvent`. */
  priced: bigint;
  latestEventUs: number;
}

/** What a line is worth. A fact is the difference between two of these. */
export interface Valuation {
  readonly quantity: Decimal;
  readonly covered: Decimal;
  readonly billable: Decimal;
  readonly counted: Decimal;
  readonly cost: Decimal;
  /** On the credit line: what the invoice takes off, rounded. */
  readonly credit: Decimal;
}

export interface Draw {
  readonly grantId: string;
  amount: Decimal;
}

export interface Line extends LineName {
  readonly id: string;
  readonly period: Period;
  meter: string | null;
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

export const NOTHING: Valuation = { quantity: 0n, covered: 0n, billable: 0n, counted: 0n, cost: 0n, credit: 0n };
export const NO_GROUP: Group = {};

export function emptyTally(): Tally {
  return { value: 0n, count: 0, order: undefined, windows: undefined, priced: 0n, latestEventUs: 0 };
}

/** The same whatever the order of `groupBy`. */
export function groupKeyOf(group: Group): string {
  const names = Object.keys(group);
  return names.length === 0 ? "" : JSON.stringify(names.sort().map((name) => [name, group[name]]));
}

/** Line ids depend on this formula, so it never changes. */
export function usageKey(charge: string, groupKey: string, priceFromUs: number | null): string {
  return groupKey === "" && priceFromUs === null ? charge : `${charge}\0${groupKey}\0${priceFromUs ?? ""}`;
}

/** The name of a line that no event feeds. No charge's name holds a NUL, so its key is no usage line's. */
export function termLine(kind: LineKind, charge: string | null = null, rank = 0): LineName {
  return { key: `\0${kind}\0${charge ?? ""}\0${rank}`, kind, charge, meter: null, group: NO_GROUP, priceFromUs: null };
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
