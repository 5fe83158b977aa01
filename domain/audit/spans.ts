import type { PlanSpec } from "../catalog/index.js";
import type { MeterSpec } from "../metering/index.js";
import { withAddOn } from "./add-on.js";
import { type Agreement, type Pin, planNameIn, type SubscriptionRow, timelineOf, type Version } from "./agreement.js";
import { type ChargeTerms, listsThatAdd } from "./charge-terms.js";
import { type Cycle, cutAt, holds, type Interval, type Stretch } from "./cycle.js";
import { hasPrices, type PriceList, priceListOf } from "./price-lists.js";
import { isWithdrawn, type Metered, mayShareUsage } from "./replaces.js";
import { joinNeighbours, keyOf } from "./sameness.js";
import type { Discount, Metering, Terms } from "./terms.js";

type Piece = Stretch & { readonly terms: Metering };
type Priced = Metered & { readonly list: PriceList };

/** A stretch of a cycle in which the terms stay the same. */
export interface Span extends Interval, Terms {
  /** Those that an event must satisfy, whether a charge reads them or not. */
  readonly meters: readonly (Interval & { readonly specs: readonly MeterSpec[] })[];
}

/** The version that prices a plan which is taken up at this time, then those that may add to it. */
function versionsFor(agreement: Agreement, row: SubscriptionRow | undefined, takenUs: number, pin?: Pin): Version[] {
  const timeline = timelineOf(agreement);
  const inEffect = timeline.findLast(({ effectiveUs }) => effectiveUs <= takenUs);
  const having = timeline.filter((entry) => planNameIn(entry, row) !== undefined);
  const fallback = row && (having.find(({ effectiveUs }) => effectiveUs > takenUs) ?? having.at(-1));
  const pinned = agreement.versions.find((entry) => entry.version === pin?.version && planNameIn(entry, row));
  const usesPin = pin && pinned && takenUs <= pin.atUs;
  const own = usesPin ? pinned : (having.find((entry) => entry === inEffect) ?? fallback);
  if (own === undefined) return [];
  const sinceUs = usesPin ? pin.atUs : Math.max(takenUs, own.effectiveUs ?? 0);
  return [own, ...timeline.filter(({ effectiveUs }) => effectiveUs > sinceUs)];
}

const sorted = (names: readonly string[] | undefined): string[] | undefined => names && [...new Set(names)].sort();

function termsUnder(
  versions: readonly Version[],
  row: SubscriptionRow | undefined,
  discounts: readonly Discount[],
): Metering {
  const planName = planNameIn(versions[0] as Version, row) as string;
  const meters = new Map<string, MeterSpec>();
  const specs = new Map<string, [Priced, ...Priced[]]>();
  for (const { spec } of versions) {
    for (const [name, meter] of Object.entries(spec.meters)) if (!meters.has(name)) meters.set(name, meter);
    const ownMeters = new Map(Object.entries(spec.meters));
    const offered = new Map(
      Object.entries(spec.plans[planName]?.charges ?? {}).map(([name, listed]) => {
        const charge = { ...listed, ...row?.overrides?.charges?.[name] };
        const list = priceListOf(spec, listed, row, name);
        return [name, { spec: charge, meter: ownMeters.get(charge.meter ?? name), list }];
      }),
    );
    const withdrawn = [...specs].flatMap(([name, [own]]) => (isWithdrawn(own, offered.get(name)) ? own : []));
    for (const [name, next] of offered) {
      // A meter that the cycle knows keeps its definition.
      const known = { ...next, meter: next.meter && meters.get(next.spec.meter ?? name) };
      if (specs.has(name)) specs.get(name)?.push(known);
      // One that takes another's place waits for the next cycle, or the same usage would be billed twice.
      else if (!withdrawn.some((old) => mayShareUsage(old, next))) specs.set(name, [known]);
    }
  }
  const charges = new Map<string, ChargeTerms>();
  for (const name of sorted([...specs.keys()]) ?? []) {
    const countsOf = ({ spec, meter }: Metered): ChargeTerms["counts"] => {
      return { name: meter && (spec.meter ?? name), meter, groupBy: spec.groupBy?.toSorted() ?? [] };
    };
    const [first, ...later] = specs.get(name) as [Priced, ...Priced[]];
    const [own, counts] = [first.spec, countsOf(first)];
    const { enabled = true, allowance = 0n, unlimited = false, minimum, maximum } = own;
    if (!enabled) continue;
    const alike = later.filter((each) => keyOf(countsOf(each)) === keyOf(counts));
    const lists = listsThatAdd([first.list, ...alike.map(({ list }) => list)]);
    const blocks = (own.overage ?? (lists.some(hasPrices) ? "bill" : "block")) === "block";
    charges.set(name, { counts, limits: { allowance, unlimited, blocks, minimum, maximum }, lists });
  }
  const { fee, feeTiming, minimum, credit, invoice = true } = (versions[0] as Version).spec.plans[planName] as PlanSpec;
  return {
    isFree: !invoice,
    fee: invoice ? (row?.overrides?.fee ?? fee ?? 0n) : 0n,
    inAdvance: feeTiming === "advance",
    minimum: invoice ? (row?.overrides?.minimum ?? minimum) : undefined,
    credits: credit ? [{ amount: credit.amount, charges: sorted(credit.charges), where: credit.where }] : [],
    discounts: discounts.map(({ percent, charges: names, where }) => ({ percent, charges: sorted(names), where })),
    charges,
    addOns: [],
    meters,
  };
}

/** Nothing is due, and only what the plan blocks has an allowance. */
function inTrial(terms: Metering): Metering {
  const list = { sheets: [], factors: [], markupPercent: 0n };
  const charges = [...terms.charges]
    .filter(([, { counts }]) => counts.meter)
    .map(([name, { counts, limits }]): [string, ChargeTerms] => {
      const { allowance, unlimited } = limits.blocks ? limits : { allowance: 0n, unlimited: true };
      return [name, { counts, limits: { allowance, unlimited, blocks: true }, lists: [list] }];
    });
  return { ...terms, fee: 0n, minimum: undefined, credits: [], charges: new Map(charges) };
}

/** The terms of stretches that follow each other, cut where a later version takes effect. Empty where one has no version. */
function piecesOf(agreement: Agreement, stretches: readonly Stretch[], pin: Pin | undefined): Piece[] {
  const pieces: Piece[] = [];
  let discounts: readonly Discount[] = [];
  for (const onePlan of joinNeighbours(stretches, (a, b) => a.row?.plan === b.row?.plan)) {
    const [own, ...later] = versionsFor(agreement, onePlan[0].row, onePlan[0].startUs, pin);
    if (own === undefined) return [];
    for (const stretch of onePlan) {
      // One that is in force at its `until` lasts to the cycle's end.
      const held = discounts.map(keyOf);
      discounts = (stretch.row?.discounts ?? []).filter(
        (each) => stretch.startUs < (each.until ?? Infinity) || held.includes(keyOf(each)),
      );
      for (const piece of cutAt(
        stretch,
        later.map(({ effectiveUs }) => effectiveUs as number),
      )) {
        const applied = later.filter(({ effectiveUs }) => (effectiveUs as number) <= piece.startUs);
        pieces.push({ ...stretch, ...piece, terms: termsUnder([own, ...applied], stretch.row, discounts) });
      }
    }
  }
  return pieces;
}

/** In order. Empty for a cycle of the default plan whose version has none. */
export function spansOf(agreement: Agreement, cycle: Cycle, pin?: Pin): Span[] {
  const addOns = cycle.addOns.flatMap((own, rank) => piecesOf(agreement, own, pin).map((each) => ({ ...each, rank })));
  const bounds = addOns.flatMap(({ startUs, endUs }) => [startUs, endUs]);
  const pieces = piecesOf(agreement, cycle.stretches, pin).flatMap((main) =>
    cutAt(main, bounds).map((piece): Span => {
      let terms = main.inTrial ? inTrial(main.terms) : main.terms;
      for (const each of addOns.filter((addOn) => holds(addOn, piece.startUs))) {
        const own = main.inTrial || each.inTrial ? inTrial(each.terms) : each.terms;
        terms = withAddOn(terms, own, each.row as SubscriptionRow, each.rank);
      }
      return { ...terms, ...piece, meters: [{ ...piece, specs: [...terms.meters.values()] }] };
    }),
  );
  const termsKey = ({ isFree, fee, minimum, credits, discounts, charges, addOns: own }: Terms): string =>
    keyOf([isFree, fee, minimum, credits, discounts, [...charges], own]);
  return joinNeighbours(pieces, (a, b) => termsKey(a) === termsKey(b)).map((equal) => {
    return { ...equal[0], endUs: (equal.at(-1) as Span).endUs, meters: equal.flatMap(({ meters }) => meters) };
  });
}
