import type { FactDraft } from "../../domain/accounts/index.js";
import type { Fact, QuotaOutcome } from "../../domain/facts/index.js";
import type { Decimal } from "../../domain/values/index.js";
import type { ByteWriter } from "./byte-writer.js";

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

export function writeFiguresOfDraft(out: ByteWriter, draft: FactDraft): void {
  const { outcome, raw, derived, change, cumulative, unitCost, wallet } = draft;
  const { quantity, billable, cost } = change;
  out.byte(ZERO + OUTCOMES.indexOf(outcome));
  unless(out, 0n, raw);
  unless(out, 0n, cumulative.quantity);
  unless(out, 0n, unitCost);
  unless(out, 0n, cost);
  unless(out, 0n, cumulative.cost);
  unless(out, 0n, change.covered);
  unless(out, raw, derived);
  unless(out, derived, quantity);
  unless(out, quantity, billable);
  unless(out, billable, change.counted);
  unless(out, 0n, wallet);
  unless(out, cost, wallet === 0n ? cost : cost - wallet);
  unless(out, 0n, change.credit);
  trim(out);
}

export function writeFiguresOfFact(out: ByteWriter, fact: Pick<Fact, FigureName | "quotaOutcome">): void {
  const figures = FIGURES.map(([name, other]) => (fact[name] === (other ? fact[other] : "0") ? "" : fact[name]));
  trim(out.text(`${OUTCOMES.indexOf(fact.quotaOutcome)},${figures}`));
}

function unless(out: ByteWriter, implied: Decimal, value: Decimal): void {
  out.byte(COMMA);
  if (value !== implied) out.decimal(value);
}

function trim(out: ByteWriter): void {
  while (out.bytes[out.length - 1] === COMMA) out.length -= 1;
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
