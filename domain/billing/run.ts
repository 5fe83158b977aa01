import { type Charge, type DatedPrice, termsText } from "../catalog/index.js";
import type { Cycle } from "../cycles/index.js";
import type { Group } from "../facts/index.js";
import type { Meter } from "../metering/index.js";
import type { Price } from "../rating/index.js";
import { type Decimal, grouped, type Interval, pooled } from "../values/index.js";
import { type Gauge, gaugeOf } from "./gauge.js";
import { type LineName, usageKey } from "./line-name.js";
import { isFree, type Stretch } from "./stretches.js";
import { conditionsText, measureText } from "./terms-text.js";
import { WindowGrid } from "./window-grid.js";

/** The time that a charge spends in one span of the cycle. */
export interface Slice extends Interval {
  readonly span: number;
}

/** A stretch in which a charge's terms for one group are the same. Where it has a price, it has a line. */
export interface Part extends Interval {
  readonly charge: Charge;
  /** False where no price covers the group. A charge with no price at all covers every group, for nothing. */
  readonly covers: boolean;
  readonly price: Price | undefined;
  readonly priceFromUs: number | null;
  /** Its start, where a change began it, and not the cycle or a price's date. */
  readonly cutUs: number | null;
  /** Whether a change bounds it, so that its line says from when to when. */
  readonly isCut: boolean;
  readonly slices: readonly Slice[];
  /** What its units and those of earlier parts may take of the allowance; undefined where it has none. */
  readonly allowance: Decimal | undefined;
}

interface Piece extends Slice {
  readonly charge: Charge;
}

interface Draft {
  readonly charge: Charge;
  readonly dated: DatedPrice | undefined;
  readonly slices: Slice[];
}

/** A charge, for as long as it counts the same thing. Its ladder, allowance and distinct values run across its parts. */
export class Run implements Interval {
  readonly name: string;
  /** Undefined only for a flat price. */
  readonly meter: Meter | undefined;
  readonly groupBy: readonly string[];
  readonly fromUs: number;
  readonly toUs: number;
  readonly grid: WindowGrid | undefined;
  readonly gauge: Gauge | undefined;
  /** Groups that have the same prices have the same parts. The keys are those prices, one piece after another. */
  readonly #known: KnownParts = { next: new Map() };

  constructor(
    readonly cycle: Cycle,
    private readonly pieces: readonly Piece[],
  ) {
    const { charge, fromUs } = pieces[0] as Piece;
    this.name = charge.name;
    this.meter = charge.meter;
    this.groupBy = charge.groupBy;
    this.fromUs = fromUs;
    this.toUs = (pieces.at(-1) as Piece).toUs;
    const { window, rollup } = charge.meter?.spec ?? {};
    this.grid = window && new WindowGrid(cycle, window, rollup === "average");
    this.gauge = charge.meter?.sharing === "held" ? gaugeOf(charge.meter, charge.groupBy) : undefined;
  }

  partsFor(group: Group, groupKey: string): readonly Part[] {
    let known = this.#known;
    for (const { charge } of this.pieces) {
      const prices = charge.pricesFor(group, groupKey);
      if (!known.next.has(prices)) known.next.set(prices, { next: new Map() });
      known = known.next.get(prices) as KnownParts;
    }
    known.parts ??= this.#partsOf(this.#draftsFor(group, groupKey));
    return known.parts;
  }

  keyOf({ priceFromUs, cutUs }: Part, groupKey: string): string {
    return usageKey(this.name, groupKey, priceFromUs, cutUs);
  }

  nameOf(part: Part, group: Group, groupKey: string): LineName {
    const [key, meter] = [this.keyOf(part, groupKey), this.meter?.name ?? null];
    return { key, kind: "usage", charge: this.name, meter, group, priceFromUs: part.priceFromUs };
  }

  #draftsFor(group: Group, groupKey: string): Draft[] {
    const drafts: Draft[] = [];
    for (const { charge, span, fromUs, toUs } of this.pieces) {
      const prices = charge.pricesFor(group, groupKey);
      const starts = [fromUs, ...prices.map((price) => price.fromUs ?? 0).filter((us) => fromUs < us && us < toUs)];
      for (const [index, startUs] of starts.entries()) {
        const slice: Slice = { span, fromUs: startUs, toUs: starts[index + 1] ?? toUs };
        const next: Draft = {
          charge,
          dated: prices.findLast((price) => (price.fromUs ?? 0) <= startUs),
          slices: [slice],
        };
        const last = drafts.at(-1);
        const goesOn = last?.slices.at(-1)?.toUs === startUs && next.dated?.fromUs !== startUs && isAlike(last, next);
        if (goesOn) last.slices.push(slice);
        else drafts.push(next);
      }
    }
    return drafts;
  }

  #partsOf(drafts: readonly Draft[]): Part[] {
    const { startUs, endUs } = this.cycle;
    const dates = new Set(
      drafts.map(({ dated, slices }) => (dated?.fromUs === slices[0]?.fromUs ? dated?.fromUs : null)),
    );
    const isChange = (us: number): boolean => us !== startUs && us !== endUs && !dates.has(us);
    return drafts.map(({ charge, dated, slices }): Part => {
      const [fromUs, toUs] = [(slices[0] as Slice).fromUs, (slices.at(-1) as Slice).toUs];
      return {
        fromUs,
        toUs,
        charge,
        covers: dated !== undefined,
        price: dated?.price,
        priceFromUs: dated?.fromUs ?? null,
        cutUs: isChange(fromUs) ? fromUs : null,
        isCut: isChange(fromUs) || isChange(toUs),
        slices,
        allowance: this.#allowanceOf(charge, fromUs),
      };
    });
  }

  /**
   * A quantity that builds up over time has one pool. What a blocking part refused is not covered by a larger allowance
   * later, so its pool is the one that it would have had if its terms had lasted.
   */
  #allowanceOf(charge: Charge, fromUs: number): Decimal | undefined {
    const { meter, cycle } = this;
    if (ownAllowance(charge) === undefined || meter === undefined) return undefined;
    if (meter.sharing === "level" || meter.sharing === "distinct") return ownAllowance(charge);
    const earlier = this.pieces
      .filter((piece) => piece.fromUs < fromUs)
      .map((piece) => ({ ...piece, toUs: Math.min(piece.toUs, fromUs) }));
    const pieces = charge.overage === "block" ? [...earlier, { charge, fromUs, toUs: cycle.endUs }] : this.pieces;
    const isSoldByTime = meter.additive || meter.sharing === "held" || meter.spec.rollup === "average";
    const overUs = isSoldByTime ? cycle.wholeUs : cycle.endUs - cycle.startUs;
    return pooled<Omit<Piece, "span">>(pieces, (piece) => ownAllowance(piece.charge), overUs);
  }
}

interface KnownParts {
  readonly next: Map<readonly DatedPrice[], KnownParts>;
  parts?: readonly Part[];
}

function ownAllowance({ spec }: Charge): Decimal | undefined {
  return spec.unlimited ? undefined : spec.allowance || undefined;
}

function isAlike(a: Draft, b: Draft): boolean {
  const samePrice = !a.dated === !b.dated && termsText(a.dated?.spec) === termsText(b.dated?.spec);
  return samePrice && conditionsText(a.charge) === conditionsText(b.charge);
}

export function runsOf(cycle: Cycle, spans: readonly Stretch[]): Map<string, Run[]> {
  const all = spans.flatMap(({ plan, fromUs, toUs }, span) =>
    [...plan.charges.values()]
      .filter(({ enabled }) => enabled)
      .map((charge): Piece => ({ charge, span, fromUs, toUs })),
  );
  // Free time takes nothing from the allowance or the ladder of invoiced time. Levels and distinct values carry over.
  const countsOf = ({ charge, span }: Piece): string => {
    const carries = charge.meter?.sharing === "level" || charge.meter?.sharing === "distinct";
    return `${!carries && isFree(spans[span] as Stretch)} ${measureText(charge)}`;
  };
  const runs = new Map<string, Run[]>();
  for (const [name, pieces] of grouped(all, ({ charge }) => charge.name)) {
    let count = 0;
    const rows = grouped(pieces.entries(), ([index, piece]) => {
      const before = pieces[index - 1];
      return before && countsOf(before) !== countsOf(piece) ? ++count : count;
    });
    runs.set(
      name,
      [...rows.values()].map(
        (row) =>
          new Run(
            cycle,
            row.map(([, piece]) => piece),
          ),
      ),
    );
  }
  return runs;
}
