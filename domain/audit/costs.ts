import type { Group } from "../facts/index.js";
import type { Where } from "../metering/index.js";
import { type Decimal, grouped } from "../values/index.js";
import { byTime, type Cycle, lengthOf } from "./cycle.js";
import { type Exact, exact, least, positive, shareOut, sum, toMinor, ZERO } from "./exact.js";
import { addOnSpans, feesOf, shareOf } from "./fees.js";
import { discountLines, groupKey } from "./given-away.js";
import { matches } from "./read-event.js";
import { keyOf } from "./sameness.js";
import type { Span } from "./spans.js";
import type { Usage } from "./usage.js";
import type { UsageLine } from "./usage-lines.js";

/** A line that no event feeds. A `discount` with a charge is what its maximum takes off. An add-on's has its plan as `charge`. */
export interface TermLine {
  readonly kind: "fee" | "minimum" | "discount";
  readonly charge: string | null;
  readonly cost: Exact;
}

/** One charge in one span. */
export interface Cell {
  readonly charge: string;
  readonly span: Span;
  readonly usage: Exact;
  /** After bounds and discounts. */
  net: Exact;
  /** What grants may pay. */
  payable: Exact;
  /** They share the cut to a maximum by their cost, and have no part in a top-up. */
  readonly groups: readonly GroupCost[];
}

interface GroupCost {
  readonly group: Group;
  readonly usage: Exact;
  net: Exact;
  cut: Exact;
  /** Its share of each discount line. */
  readonly discounts: Map<string, Exact>;
}

export interface ChargeCost {
  readonly charge: string;
  readonly cells: readonly Cell[];
  readonly topUp: Exact;
  readonly cut: Exact;
  /** Its share of each discount line. */
  readonly discounts: ReadonlyMap<string, Exact>;
}

/** A cycle's bill before credit. */
export interface Costs {
  readonly usageLines: readonly UsageLine[];
  readonly termLines: readonly TermLine[];
  /** By name. */
  readonly charges: readonly ChargeCost[];
  /** The sum of the rounded lines. */
  readonly total: Exact;
}

const netOf = (cells: readonly Pick<Cell, "net">[]): Exact => sum(cells.map(({ net }) => net));

/** Holds the cells that have a bound to their pool of it, and returns the difference. */
function applyBound(all: readonly Cell[], bound: "minimum" | "maximum", cycle: Cycle): Exact {
  const amountOf = ({ span, charge }: Cell): Decimal | undefined => span.charges.get(charge)?.limits[bound];
  const cells = all.filter((cell) => amountOf(cell) !== undefined);
  const amounts = cells.map((cell) => [exact(amountOf(cell) as Decimal), cell.span] as const);
  const pool = byTime(amounts, cycle.wholeUs);
  const difference = bound === "minimum" ? positive(pool.minus(netOf(cells))) : least(pool.minus(netOf(cells)), ZERO);
  const weights =
    bound === "maximum"
      ? cells.map(({ net }) => positive(net))
      : amounts.map(([amount, span]) => (pool.isZero() ? exact(1) : amount).times(lengthOf(span)));
  const shares = shareOut(difference, weights);
  for (const [index, cell] of cells.entries()) cell.net = cell.net.plus(shares[index] as Exact);
  return difference;
}

/** A `where` selects only among groups that have all its keys. */
export function selects(where: Where | null | undefined, group: Group): boolean {
  return (
    Object.keys(where ?? {}).every((name) => Object.hasOwn(group, name)) && matches(where ?? {}, (name) => group[name])
  );
}

/** Discounts compound in each span's own order. Returns what they take off, by line. */
function applyDiscounts(cells: readonly Cell[]): Map<string, Exact> {
  const byLine = new Map<string, Exact>();
  for (const cell of cells) {
    const keys = cell.span.discounts.map(keyOf);
    for (const [index, { percent, charges, where }] of cell.span.discounts.entries()) {
      if (charges && !charges.includes(cell.charge)) continue;
      const line = `${keys[index]} ${keys.slice(0, index).filter((key) => key === keys[index]).length}`;
      const offOf = (amount: Exact): Exact => amount.times(exact(percent)).div(-100);
      const chosen = cell.groups.filter(({ group }) => selects(where, group));
      const off = offOf(selects(where, {}) ? cell.net : netOf(chosen));
      for (const own of chosen) {
        own.discounts.set(line, offOf(own.net));
        own.net = own.net.plus(offOf(own.net));
      }
      byLine.set(line, off.plus(byLine.get(line) ?? ZERO));
      cell.net = cell.net.plus(off);
    }
  }
  return byLine;
}

function chargeCost(charge: string, lines: readonly UsageLine[], cycle: Cycle, spans: readonly Span[]): ChargeCost {
  const byGroup = [...grouped(lines, ({ group }) => groupKey(group)).values()];
  const cells = spans
    .filter(({ charges }) => charges.has(charge))
    .map((span): Cell => {
      const groups = byGroup.map((own): GroupCost => {
        const usage = sum(own.map(({ costBySpan }) => costBySpan.get(span) ?? ZERO));
        return { group: (own[0] as UsageLine).group, usage, net: usage, cut: ZERO, discounts: new Map() };
      });
      return { charge, span, usage: netOf(groups), net: netOf(groups), payable: ZERO, groups };
    });
  const sides = [...grouped(cells, ({ span }) => span.isFree).values()];
  const topUp = sum(sides.map((own) => applyBound(own, "minimum", cycle)));
  const uncut = cells.map(({ net }) => net);
  const cut = sum(sides.map((own) => applyBound(own, "maximum", cycle)));
  for (const [index, { net, groups }] of cells.entries()) {
    const cuts = shareOut(
      net.minus(uncut[index] as Exact),
      groups.map(({ usage }) => positive(usage)),
    );
    for (const [place, own] of groups.entries()) {
      own.cut = cuts[place] as Exact;
      own.net = own.net.plus(own.cut);
    }
  }
  const discounts = applyDiscounts(cells);
  // Grants pay no top-up, in any span.
  const weights = cells.map(({ usage, net }) => positive(least(usage, net)));
  const payable = positive([sum(cells.map(({ usage }) => usage)), netOf(cells), sum(weights)].reduce(least));
  const shares = shareOut(payable, weights);
  for (const [index, cell] of cells.entries()) cell.payable = shares[index] as Exact;
  return { charge, cells, topUp, cut, discounts };
}

export function costsOf(usage: Usage): Costs {
  return costsIn(usage.cycle, usage.spans, usage.lines());
}

/** The terms apply in this order: allowance and price, a charge's bounds, discounts, the plan's minimum. */
export function costsIn(cycle: Cycle, spans: readonly Span[], usageLines: readonly UsageLine[]): Costs {
  // The default plan bills only the cycles in which it is used.
  if (cycle.stretches[0]?.row === undefined && !usageLines.some(({ fed }) => fed))
    return { usageLines: [], termLines: [], charges: [], total: ZERO };
  const names = [...new Set(spans.flatMap((span) => [...span.charges.keys()]))].sort();
  const charges = names.map((name) =>
    chargeCost(
      name,
      usageLines.filter(({ charge }) => charge === name),
      cycle,
      spans,
    ),
  );
  const termLines: TermLine[] = [
    ...feesOf(spans, cycle).map((cost) => ({ kind: "fee", charge: null, cost }) as const),
    ...charges.map(({ charge, topUp }) => ({ kind: "minimum", charge, cost: topUp }) as const),
    ...discountLines({ charges, usageLines }, cycle.currency),
  ];
  const round = (amount: Exact): Exact => toMinor(amount, cycle.currency);
  const rounded = (): Exact => sum([...usageLines, ...termLines].map(({ cost }) => round(cost)));
  const netWhere = (holds: (cell: Cell) => boolean): Exact =>
    netOf(charges.flatMap(({ cells }) => cells.filter(holds)));

  // Each plan's minimum counts its own fee and usage, in the time that has one.
  const free = spans.filter(({ minimum }) => minimum === undefined);
  if (free.length < spans.length) {
    const outside = shareOf("fee", free, cycle).plus(
      netWhere(({ span, charge }) => free.includes(span) || span.addOns.some((own) => own.charges.includes(charge))),
    );
    const cost = positive(shareOf("minimum", spans, cycle).minus(rounded()).plus(round(outside)));
    termLines.push({ kind: "minimum", charge: null, cost });
  }
  for (const own of addOnSpans(spans)) {
    const [charge, bound] = [own[0]?.plan ?? null, own.filter(({ minimum }) => minimum !== undefined)];
    for (const cost of feesOf(own, cycle)) termLines.push({ kind: "fee", charge, cost });
    if (bound.length === 0) continue;
    const usage = netWhere((cell) =>
      bound.some(({ span, charges: names }) => span === cell.span && names.includes(cell.charge)),
    );
    const counted = round(shareOf("fee", bound, cycle)).plus(round(usage));
    termLines.push({ kind: "minimum", charge, cost: positive(shareOf("minimum", bound, cycle).minus(counted)) });
  }
  return { usageLines, termLines: termLines.filter(({ cost }) => !cost.isZero()), charges, total: rounded() };
}
