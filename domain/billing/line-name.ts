import type { Group } from "../facts/index.js";
import type { Tally } from "../metering/index.js";
import type { Decimal } from "../values/index.js";

export const LINE_KINDS = [
  "usage",
  "fee",
  "minimum",
  "discount",
  "credit",
  "oneOff",
  "trueUp",
  "commitment",
  "threshold",
  "creditNote",
] as const;
export type LineKind = (typeof LINE_KINDS)[number];

export interface LineName {
  /** Unique within the cycle. */
  readonly key: string;
  readonly kind: LineKind;
  readonly charge: string | null;
  readonly meter: string | null;
  readonly group: Group;
  readonly priceFromUs: number | null;
}

/** By line key: what a cycle's events add up to. */
export type Usage = ReadonlyMap<string, LineName & { readonly tally: Tally }>;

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

export const NOTHING: Valuation = { quantity: 0n, covered: 0n, billable: 0n, counted: 0n, cost: 0n, credit: 0n };
export const NO_GROUP: Group = {};

export function plus(a: Valuation, b: Valuation): Valuation {
  return difference(a, difference(NOTHING, b));
}

export function difference(a: Valuation, b: Valuation): Valuation {
  return {
    quantity: a.quantity - b.quantity,
    covered: a.covered - b.covered,
    billable: a.billable - b.billable,
    counted: a.counted - b.counted,
    cost: a.cost - b.cost,
    credit: a.credit - b.credit,
  };
}

export function isSameValuation(a: Valuation, b: Valuation): boolean {
  return Object.values(difference(a, b)).every((change) => change === 0n);
}

/** The same whatever the order of `groupBy`. */
export function groupKeyOf(group: Group): string {
  const names = Object.keys(group);
  return names.length === 0 ? "" : JSON.stringify(names.sort().map((name) => [name, group[name]]));
}

/** `cutUs` is the start of a part that a change began. Line ids depend on this formula, so it never changes. */
export function usageKey(charge: string, groupKey: string, priceFromUs: number | null, cutUs: number | null): string {
  const key = groupKey === "" && priceFromUs === null ? charge : `${charge}\0${groupKey}\0${priceFromUs ?? ""}`;
  return cutUs === null ? key : `${key}\0${cutUs}`;
}

/** The name of a line that no event feeds. No charge's name holds a NUL, so its key is no usage line's. */
export function termLine(kind: LineKind, charge: string | null = null, rank = 0): LineName {
  return { key: `\0${kind}\0${charge ?? ""}\0${rank}`, kind, charge, meter: null, group: NO_GROUP, priceFromUs: null };
}

/**
 * An entry is a line that the close adds to a bill, such as a one-off or what a commitment pays. No later change
 * reaches it. Its group says what it is for, in its facts too.
 */
export function entryLine(kind: LineKind, group: Group, charge: string | null = null): LineName {
  return { key: `\0${kind}\0\0${groupKeyOf(group)}`, kind, charge, meter: null, group, priceFromUs: null };
}

export function isEntry(kind: string | null, group: Group): boolean {
  return kind !== "usage" && Object.keys(group).length > 0;
}
