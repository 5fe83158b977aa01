import { type Decimal, decimal, ONE } from "../../../domain/values/index.js";
import { FigurePlaces, placeOf } from "../../../infra/codecs/fact-figures.js";
import type { FactCursor } from "../../../infra/codecs/packed-facts.js";
import { KEPT_FIGURES } from "../audit.js";

export type KeptFigure = (typeof KEPT_FIGURES)[number];

export const FIGURE_NAMES = {
  quantity: "transformedQuantity",
  covered: "quotaConsumed",
  billable: "billableOverflow",
  cost: "totalCost",
  wallet: "walletDebitAmount",
  credit: "creditAmount",
} as const;
const PLACES = KEPT_FIGURES.map((name) => placeOf(FIGURE_NAMES[name]));
const [MINUS, POINT, ZERO] = [45, 46, 48];
/** With at most this many digits on each side of the point, each side is added as a number. */
const DIGITS = 9;
const SCALES = Array.from({ length: DIGITS + 1 }, (_, places) => 10 ** (DIGITS - places));
/** So many of those still add up to a safe integer. */
const MAX_ADDED = 9_000_000;

const found = new FigurePlaces();

/** Exact sums of facts' kept figures, with no `bigint` for a figure that has few digits. */
export class FigureSums {
  facts = 0;
  /** For each figure, its whole units and then its billionths. */
  readonly #small: number[] = Array.from({ length: PLACES.length * 2 }, () => 0);
  readonly #large: Decimal[] = PLACES.map(() => 0n);

  add({ bytes, figuresAt, keyAt }: FactCursor): void {
    found.find(bytes, figuresAt, keyAt);
    this.facts += 1;
    for (let index = 0; index < PLACES.length; index++) {
      const start = found.starts[PLACES[index] as number] as number;
      const end = found.ends[PLACES[index] as number] as number;
      if (start === end || (this.facts <= MAX_ADDED && this.#addSmall(index * 2, bytes, start, end))) continue;
      this.#large[index] = (this.#large[index] as Decimal) + decimal(bytes.toString("latin1", start, end));
    }
  }

  of(name: KeptFigure): Decimal {
    const index = KEPT_FIGURES.indexOf(name);
    const [whole, billionths] = [this.#small[index * 2] as number, this.#small[index * 2 + 1] as number];
    const small = whole === 0 && billionths === 0 ? 0n : BigInt(whole) * ONE + BigInt(billionths) * 1_000_000_000n;
    return (this.#large[index] as Decimal) + small;
  }

  #addSmall(slot: number, bytes: Buffer, start: number, end: number): boolean {
    const sign = bytes[start] === MINUS ? -1 : 1;
    const first = sign < 0 ? start + 1 : start;
    let at = first;
    let whole = 0;
    let fraction = 0;
    for (; at < end && bytes[at] !== POINT; at++) whole = whole * 10 + (bytes[at] as number) - ZERO;
    const places = Math.max(end - at - 1, 0);
    if (at - first > DIGITS || places > DIGITS) return false;
    for (at++; at < end; at++) fraction = fraction * 10 + (bytes[at] as number) - ZERO;
    this.#small[slot] = (this.#small[slot] as number) + sign * whole;
    this.#small[slot + 1] = (this.#small[slot + 1] as number) + sign * fraction * (SCALES[places] as number);
    return true;
  }
}
