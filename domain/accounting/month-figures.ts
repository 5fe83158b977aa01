import { type Decimal, grouped, max, sumOf } from "../values/index.js";
import { type Total, totalsOf } from "./entries.js";
import { partOn, type RevenuePart } from "./revenue-part.js";

export interface Earned extends RevenuePart {
  readonly currency: string;
  readonly amount: Decimal;
}

/** The account `deferred` in one currency, as a credit. */
export interface Deferral {
  readonly currency: string;
  readonly added: Decimal;
  readonly released: Decimal;
  /** At the month's end. */
  readonly balance: Decimal;
}

/** What finance reads of one customer's month. */
export interface MonthFigures {
  readonly earned: readonly Earned[];
  readonly deferrals: readonly Deferral[];
}

/** From the month's entries, and the totals of all entries up to its end. */
export function monthFigures(entries: readonly Total[], soFar: readonly Total[]): MonthFigures {
  const earned = totalsOf(entries.filter(({ account }) => account === "revenue")).map(
    ({ currency, amount, invoice, part = partOn("adjustment", { plan: null, shownOn: invoice }) }): Earned => {
      return { ...part, currency, amount: -amount };
    },
  );
  const deferredIn = (all: readonly Total[]): Map<string, Total[]> =>
    grouped(
      all.filter(({ account }) => account === "deferred"),
      ({ currency }) => currency,
    );
  const [moves, balances] = [deferredIn(entries), deferredIn(soFar)];
  const deferrals = [...new Set([...moves.keys(), ...balances.keys()])].map((currency) => ({
    currency,
    added: sumOf(moves.get(currency) ?? [], ({ amount }) => max(-amount, 0n)),
    released: sumOf(moves.get(currency) ?? [], ({ amount }) => max(amount, 0n)),
    balance: -sumOf(balances.get(currency) ?? [], ({ amount }) => amount),
  }));
  return { earned, deferrals: deferrals.filter(({ added, released, balance }) => added || released || balance) };
}
