import { LRUCache } from "lru-cache";
import { type CatalogHistory, type Pin, type Plan, termsText, whereKey } from "../catalog/index.js";
import type { Cycle } from "../cycles/index.js";
import type { Where } from "../metering/index.js";
import { type Decimal, grouped, type Interval, intervalAt, joined, pooled } from "../values/index.js";
import { type Run, runsOf } from "./run.js";
import { isFree, type Stretch, stretchesOf } from "./stretches.js";
import { chargeText, discountText, reachText } from "./terms-text.js";

/** A plan's credit, over the spans that give it for the same charges and groups, and are all free or all invoiced. */
export interface CreditPool extends Interval {
  readonly amount: Decimal;
  readonly charges: readonly string[] | null;
  readonly where: Where | null;
  readonly spans: readonly number[];
}

/** All that was agreed for one cycle. It follows from the catalog's history and the subscriptions, and never changes. */
export class Terms {
  /** The stretches, joined where nothing that costs money changes between them. */
  readonly spans: readonly Stretch[];
  #runs: ReadonlyMap<string, readonly Run[]> | undefined;

  private constructor(
    readonly catalogs: CatalogHistory,
    readonly cycle: Cycle,
    readonly stretches: readonly Stretch[],
  ) {
    this.spans = joined(stretches, (a, b) => moneyText(a) === moneyText(b));
  }

  /** Undefined where no version of the catalog has a plan for the cycle. */
  static of(catalogs: CatalogHistory, cycle: Cycle, pin: Pin | null): Terms | undefined {
    // Customers on the default plan have the same terms, and there may be millions of them.
    const shared = cycle.spells[0]?.subscription === null && cycle.payer === null ? sharedIn(catalogs) : undefined;
    const key = `${cycle.startUs} ${cycle.endUs} ${pin?.version} ${pin?.atUs}`;
    let terms = shared?.get(key);
    if (terms === undefined) {
      const stretches = stretchesOf(cycle, catalogs, pin);
      terms = stretches && new Terms(catalogs, cycle, stretches);
      shared?.set(key, terms);
    }
    return terms;
  }

  at(timeUs: number): Stretch {
    return intervalAt(this.stretches, timeUs);
  }

  /** Whether all its time is on plans that are never invoiced. */
  get isFree(): boolean {
    return this.spans.every(isFree);
  }

  /** Then it matters which time a grant pays for, since the rest of the free time is written off. */
  get isPartlyFree(): boolean {
    return !this.isFree && this.spans.some(isFree);
  }

  /** For free time: when invoiced time begins, or else the cycle ends. For invoiced time, Infinity. */
  freeUntil(timeUs: number): number {
    const next = this.spans.find((span) => span.toUs > timeUs && !isFree(span));
    if (next === undefined) return this.cycle.endUs;
    return next.fromUs > timeUs ? next.fromUs : Infinity;
  }

  /** By the name of each charge that is ever enabled. */
  get runs(): ReadonlyMap<string, readonly Run[]> {
    this.#runs ??= runsOf(this.cycle, this.spans);
    return this.#runs;
  }

  /** The charge must be enabled at that time. */
  runAt(charge: string, timeUs: number): Run {
    return intervalAt(this.runs.get(charge) as readonly Run[], timeUs);
  }

  /** In order of their start. */
  creditPools(): CreditPool[] {
    const given = this.spans.flatMap((span, index) =>
      [span, ...span.addOns].flatMap(({ plan: { spec } }) => (spec.credit ? { ...span, ...spec.credit, index } : [])),
    );
    return [...grouped(given, (each) => `${isFree(each)} ${reachText(each)}`).values()].map((alike) => {
      const { fromUs, charges = null, where } = alike[0] as (typeof given)[number];
      return {
        fromUs,
        toUs: (alike.at(-1) as Stretch).toUs,
        amount: pooled(alike, ({ amount }) => amount, this.cycle.wholeUs),
        charges,
        where: whereKey(where) === "" ? null : (where as Where),
        spans: [...new Set(alike.map(({ index }) => index))],
      };
    });
  }

  /** Whether both would put each event up to this time in the same tallies. */
  measuresLike(other: Terms, untilUs: number): boolean {
    const layoutOf = ({ cycle: { startUs, endUs, timezone, nominal, currency }, spans }: Terms): string => {
      const begun = spans.filter(({ fromUs }) => fromUs <= untilUs).map((span) => [span.fromUs, moneyText(span)]);
      return JSON.stringify([startUs, endUs > untilUs, timezone, nominal, currency, begun]);
    };
    return layoutOf(this) === layoutOf(other);
  }

  /** Whether both would give the same bill for any usage. */
  billsLike(other: Terms): boolean {
    const [{ endUs, wholeUs, spells }, theirs] = [this.cycle, other.cycle];
    const sameKind = !spells[0]?.subscription === !theirs.spells[0]?.subscription;
    return sameKind && endUs === theirs.endUs && wholeUs === theirs.wholeUs && this.measuresLike(other, endUs);
  }
}

const sharedTerms = new WeakMap<CatalogHistory, LRUCache<string, Terms>>();

function sharedIn(catalogs: CatalogHistory): LRUCache<string, Terms> {
  if (!sharedTerms.has(catalogs)) sharedTerms.set(catalogs, new LRUCache({ max: 1000 }));
  return sharedTerms.get(catalogs) as LRUCache<string, Terms>;
}

function moneyText({ plan, discounts, addOns }: Stretch): string {
  const enabled = [...plan.charges.values()].filter((charge) => charge.enabled);
  return JSON.stringify([
    planText(plan),
    enabled.map(chargeText).sort(),
    discounts.map(discountText),
    addOns.map((addOn) => [addOn.id, addOn.plan.name, `${addOn.quantity}`, planText(addOn.plan)]),
  ]);
}

function planText({ spec: { charges, credit, currency, enforcement, displayName, ...rest } }: Plan): string {
  return termsText({ ...rest, credit: credit && [credit.amount, reachText(credit)] });
}
