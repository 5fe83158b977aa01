import { areDisjoint, type Where } from "../metering/index.js";
import type { Catalog } from "./catalog.js";
import { type Outline, outlineOf } from "./catalog-outline.js";

export { STEP_KINDS } from "./catalog-outline.js";

export const CHANGE_KINDS = ["added", "removed", "changed", "moved"] as const;

export interface CatalogChange {
  /** A price has `moved` where it now comes before one that may match the same groups. */
  readonly change: (typeof CHANGE_KINDS)[number];
  /** From the top of the catalog down to what changed. */
  readonly place: readonly Pick<Outline, "kind" | "name">[];
  readonly before: string | null;
  readonly after: string | null;
}

type Place = CatalogChange["place"];

/**
 * What differs in meaning. Spelling, defaults that are written out and order that decides nothing are no change, and
 * whatever is added or removed as a whole is one. With no `before`, everything is added.
 */
export function catalogChanges(before: Catalog | undefined, after: Catalog): CatalogChange[] {
  return changesAmong(before ? outlineOf(before) : [], outlineOf(after), []);
}

function keyOf({ kind, name }: Outline): string {
  return `${kind} ${name}`;
}

function changesAmong(before: readonly Outline[], after: readonly Outline[], above: Place): CatalogChange[] {
  const earlier = new Map(before.map((part) => [keyOf(part), part]));
  const later = new Set(after.map(keyOf));
  const bounds = movedBounds(before, after);
  const placeOf = ({ kind, name }: Outline): Place => [...above, { kind, name }];
  const kept = after.flatMap((part): CatalogChange[] => {
    const [was, place] = [earlier.get(keyOf(part)) ?? bounds.get(part), placeOf(part)];
    if (was === undefined) return [{ change: "added", place, before: null, after: summaryOf(part) }];
    const bound: CatalogChange[] = bounds.has(part)
      ? [{ change: "changed", place, before: was.name, after: part.name }]
      : [];
    if (was.parts && part.parts && modelOf(was) === modelOf(part)) {
      return [...bound, ...changesAmong(was.parts, part.parts, place)];
    }
    const [old, next] = [summaryOf(was), summaryOf(part)];
    return old === next ? [] : [{ change: "changed", place, before: old, after: next }];
  });
  const paired = new Set(bounds.values());
  const removed = before
    .filter((part) => !later.has(keyOf(part)) && !paired.has(part))
    .map((part): CatalogChange => ({ change: "removed", place: placeOf(part), before: summaryOf(part), after: null }));
  const moved = overtakers(before, after).map(([part, passed]): CatalogChange => {
    return { change: "moved", place: placeOf(part), before: `after ${passed.name}`, after: `before ${passed.name}` };
  });
  return [...kept, ...moved, ...removed];
}

/** The terms of two models have nothing to do with each other. */
function modelOf({ kind, parts }: Outline): string | undefined {
  return kind === "price" ? parts?.find(({ name }) => name === "model")?.value : undefined;
}

/** A tier is known by its bound. One with a new bound is the old one in its place, or else one with its amounts. */
function movedBounds(before: readonly Outline[], after: readonly Outline[]): Map<Outline, Outline> {
  const [was, is] = [before, after].map((parts) => parts.filter(({ kind }) => kind === "tier")) as [
    Outline[],
    Outline[],
  ];
  const [oldNames, newNames] = [new Set(was.map(keyOf)), new Set(is.map(keyOf))];
  const gone = new Set(was.filter((tier) => !newNames.has(keyOf(tier))));
  const pairs = new Map<Outline, Outline>();
  for (const [index, tier] of is.entries()) {
    if (oldNames.has(keyOf(tier))) continue;
    const inPlace = was.length === is.length && gone.has(was[index] as Outline) ? was[index] : undefined;
    const match = inPlace ?? [...gone].find((old) => summaryOf(old) === summaryOf(tier));
    if (match && gone.delete(match)) pairs.set(tier, match);
  }
  return pairs;
}

/** Each listed price that has passed a rival, with that rival. Entries with one condition stand where the first does. */
function overtakers(before: readonly Outline[], after: readonly Outline[]): [Outline, Outline][] {
  const rulesOf = (parts: readonly Outline[]): Map<string | undefined, Outline> => {
    const firsts = new Map<string | undefined, Outline>();
    for (const part of parts) if (part.rule && !firsts.has(part.rule.text)) firsts.set(part.rule.text, part);
    return firsts;
  };
  const ranks = new Map([...rulesOf(before).keys()].map((text, rank) => [text, rank]));
  const rules = [...rulesOf(after)].flatMap(([text, part]) => {
    const rank = ranks.get(text);
    return rank === undefined ? [] : [{ part, rank, where: part.rule?.where as Where }];
  });
  if (rules.every(({ rank }, index) => rank >= (rules[index - 1]?.rank ?? 0))) return [];
  return rules.flatMap(({ part, rank, where }, index): [Outline, Outline][] => {
    const passed = rules.find((other, place) => place > index && other.rank < rank && !areDisjoint(where, other.where));
    return passed ? [[part, passed.part]] : [];
  });
}

const MAX_SUMMARIZED = 12;

function summaryOf({ value, parts = [] }: Outline): string {
  if (value !== undefined) return value;
  const texts = parts.slice(0, MAX_SUMMARIZED).map((part) => {
    const label = part.kind === "term" || part.kind === "column" ? part.name : `${part.kind} ${part.name}`.trim();
    if (part.kind === "charge" || part.kind === "row") return label;
    return part.parts ? `${label} (${summaryOf(part)})` : `${label}: ${part.value}`;
  });
  return [...texts, ...(parts.length > MAX_SUMMARIZED ? [`and ${parts.length - MAX_SUMMARIZED} more`] : [])].join(", ");
}
