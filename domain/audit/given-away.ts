import type { Group } from "../facts/index.js";
import type { ChargeCost, Costs, TermLine } from "./costs.js";
import { type Exact, least, positive, sum, to18, toMinor, ZERO } from "./exact.js";
import { keyOf } from "./sameness.js";

/** What a maximum and discounts take off. */
interface Taken {
  readonly cut: Exact;
  /** By discount line. */
  readonly discounts: ReadonlyMap<string, Exact>;
}

type Charged = Pick<Costs, "charges" | "usageLines">;

export const groupKey = (group: Group): string => keyOf(Object.entries(group).sort());

/** The amount of each discount line, as far as it is on these. */
export function discountsOn(some: readonly Taken[]): Map<string, Exact> {
  const lines = new Set(some.flatMap(({ discounts }) => [...discounts.keys()]));
  return new Map([...lines].map((line) => [line, to18(sum(some.map(({ discounts }) => discounts.get(line) ?? ZERO)))]));
}

function isGivenAway(nets: readonly { readonly net: Exact }[], taken: readonly Taken[]): boolean {
  const amounts = [sum(taken.map(({ cut }) => cut)), ...discountsOn(taken).values()];
  return nets.every(({ net }) => to18(net).isZero()) && amounts.some((amount) => !amount.isZero());
}

/** As if the charges and groups of which a maximum and discounts leave nothing had not been used. */
export function withoutGivenAway({ charges, usageLines }: Charged): Charged {
  const kept = new Map<string, Set<string>>();
  const rest = charges.flatMap((whole): ChargeCost[] => {
    if (isGivenAway(whole.cells, [whole])) return [];
    const groups = (whole.cells[0]?.groups ?? []).map(({ group }, place) => {
      const own = whole.cells.flatMap((cell) => cell.groups[place] ?? []);
      return { group, own, isGone: isGivenAway(own, own) };
    });
    kept.set(whole.charge, new Set(groups.flatMap(({ group, isGone }) => (isGone ? [] : groupKey(group)))));
    const gone = groups.flatMap(({ own, isGone }) => (isGone ? own : []));
    const off = discountsOn(gone);
    const cells = whole.cells.map((cell) => {
      const own = cell.groups.filter((_, place) => !groups[place]?.isGone);
      return { ...cell, groups: own, usage: sum(own.map(({ usage }) => usage)) };
    });
    const discounts = new Map([...whole.discounts].map(([line, all]) => [line, all.minus(off.get(line) ?? ZERO)]));
    return [{ ...whole, cells, discounts, cut: whole.cut.minus(sum(gone.map(({ cut }) => cut))) }];
  });
  return {
    charges: rest,
    usageLines: usageLines.filter(({ charge, group }) => kept.get(charge)?.has(groupKey(group))),
  };
}

function roundedLines({ charges, usageLines }: Charged, currency: string): Exact {
  const bounds = charges.flatMap(({ topUp, cut }) => [topUp, cut]);
  const amounts = [...usageLines.map(({ cost }) => cost), ...bounds, ...discountsOn(charges).values()];
  return sum(amounts.map((amount) => toMinor(amount, currency)));
}

/** What the charges' lines must add up to: nothing for what is given away, and below 0 only if their exact cost is. */
export function askedFor(all: Charged, currency: string): Exact {
  const rounded = roundedLines(withoutGivenAway(all), currency);
  const net = sum(all.charges.flatMap(({ cells }) => cells.map((cell) => cell.net)));
  return to18(net).lt(0) ? rounded : positive(rounded);
}

/** The lines of kind `discount`. They make up what the rounded lines differ from `askedFor`. */
export function discountLines(all: Charged, currency: string): TermLine[] {
  const { charges } = withoutGivenAway(all);
  const onRest = discountsOn(charges);
  const lines = [
    ...all.charges.map(({ charge, cut }) => ({
      charge,
      cost: cut,
      rest: charges.find((each) => each.charge === charge)?.cut,
    })),
    ...[...discountsOn(all.charges)].map(([line, cost]) => ({ charge: null, cost, rest: onRest.get(line) })),
  ].filter(({ cost }) => !cost.isZero());
  const given = ({ cost, rest = ZERO }: (typeof lines)[number]): Exact => cost.minus(rest);
  const inTurn = lines.toSorted(
    (a, b) => given(a).cmp(given(b)) || a.cost.cmp(b.cost) || Number(a.charge !== null) - Number(b.charge !== null),
  );
  let missing = askedFor(all, currency).minus(roundedLines(all, currency));
  for (const line of inTurn) {
    const rounded = toMinor(line.cost, currency);
    const step = line === inTurn.at(-1) ? missing : least(missing, positive(rounded.neg()));
    if (!step.isZero()) line.cost = rounded.plus(step);
    missing = missing.minus(step);
  }
  return lines.map(({ charge, cost }) => ({ kind: "discount", charge, cost }));
}
