import type { FactDraft } from "../../domain/accounts/index.js";
import type { Fact, QuotaOutcome } from "../../domain/facts/index.js";
import { type Decimal, formatDecimal } from "../../domain/values/index.js";

/** As they are stored. */
export const OUTCOMES: readonly QuotaOutcome[] = ["none", "fullyCovered", "partialOverflow", "softOverage"];

/**
 * A fact's **figures** are its outcome's number and then these, with commas between. One that equals what is named
 * beside it, or else 0, is left empty, and commas at the end are left out. The stored facts depend on this order.
 */
export const FIGURES = [
  ["rawQuantity"],
  ["cumulativeQuantity"],
  ["unitCost"],
  ["totalCost"],
  ["cumulativeCost"],
  ["quotaConsumed"],
  ["derivedQuantity", "rawQuantity"],
  ["transformedQuantity", "derivedQuantity"],
  ["billableOverflow", "transformedQuantity"],
  ["pricingQuantity", "billableOverflow"],
  ["walletDebitAmount"],
  ["accruedAmount", "totalCost"],
  ["creditAmount"],
] as const satisfies readonly (readonly [keyof Fact, (keyof Fact)?])[];

export type FigureName = (typeof FIGURES)[number][0];

/** Its place in `FIGURES`. */
export function placeOf(name: FigureName): number {
  return FIGURES.findIndex(([own]) => own === name);
}

const COMMA = 44;
const ZERO = 48;
/** For each figure, the place of the one that implies it, or -1. */
const IMPLIED_BY = FIGURES.map(([, other]) => (other === undefined ? -1 : placeOf(other)));

export function figuresOfDraft({ outcome, raw, derived, change, cumulative, unitCost, wallet }: FactDraft): string {
  const { quantity, covered, billable, counted, cost, credit } = change;
  const usual = `${OUTCOMES.indexOf(outcome)},${unless(0n, raw)},${unless(0n, cumulative.quantity)},\
${unless(0n, unitCost)},${unless(0n, cost)},${unless(0n, cumulative.cost)}`;
  const isPlain = derived === raw && quantity === raw && billable === raw && counted === raw;
  if (isPlain && covered === 0n && wallet === 0n && credit === 0n) return trimmed(usual);
  return trimmed(`${usual},${unless(0n, covered)},${unless(raw, derived)},${unless(derived, quantity)},\
${unless(quantity, billable)},${unless(billable, counted)},${unless(0n, wallet)},${unless(cost, cost - wallet)},\
${unless(0n, credit)}`);
}

export function figuresOfFact(fact: Pick<Fact, FigureName | "quotaOutcome">): string {
  const figures = FIGURES.map(([name, other]) => (fact[name] === (other ? fact[other] : "0") ? "" : fact[name]));
  return trimmed(`${OUTCOMES.indexOf(fact.quotaOutcome)},${figures}`);
}

function unless(implied: Decimal, value: Decimal): string {
  return value === implied ? "" : formatDecimal(value);
}

function trimmed(figures: string): string {
  let end = figures.length;
  while (figures.charCodeAt(end - 1) === COMMA) end--;
  return figures.slice(0, end);
}

/** Where each of a fact's figures lies in the bytes that hold them. A figure of 0 may have no bytes. */
export class FigurePlaces {
  outcome = 0;
  readonly starts = new Uint32Array(FIGURES.length);
  readonly ends = new Uint32Array(FIGURES.length);

  find(bytes: Uint8Array, start: number, end: number): void {
    const { starts, ends } = this;
    this.outcome = (bytes[start] as number) - ZERO;
    for (let place = 0, at = start + 2; place < starts.length; place++, at++) {
      const first = at;
      while (at < end && bytes[at] !== COMMA) at++;
      const other = at === first ? (IMPLIED_BY[place] as number) : -1;
      starts[place] = other < 0 ? first : (starts[other] as number);
      ends[place] = other < 0 ? at : (ends[other] as number);
    }
  }
}
