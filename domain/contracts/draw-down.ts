import { type Decimal, grouped, max, min, multiply, roundMoney, sumOf } from "../values/index.js";
import { type Commitment, successorOf } from "./commitment.js";
import type { Item } from "./item.js";
import type { Pot } from "./pots.js";

/** Where a commitment stands, after all usage up to some time. */
export interface CommitmentStanding {
  readonly commitment: Commitment;
  readonly rolledIn: Decimal;
  /** What credit notes have taken back. */
  readonly refunded: Decimal;
  readonly used: Decimal;
  readonly remaining: Decimal;
  /** Once its term has ended, what remains is these two. The rest lapses if it is prepaid, and is trued up if not. */
  readonly rolledOver: Decimal;
  readonly rest: Decimal;
  /** What has drawn on it, or would have with more room, in order of time. */
  readonly pots: readonly Pot[];
}

/** What the payer's grants pay of the pots, in order of time, and what that leaves. `rooms` is in their paying order. */
export function payFromGrants(
  pots: readonly Pot[],
  rooms: ReadonlyMap<string, Decimal>,
): { paid: Map<string, Decimal>; left: Pot[] } {
  const paid = new Map([...rooms.keys()].map((id) => [id, 0n]));
  const left = pots.map((pot) => {
    let { amount } = pot;
    for (const id of pot.grants) {
      const share = max(min(amount, (rooms.get(id) ?? 0n) - (paid.get(id) ?? 0n)), 0n);
      paid.set(id, (paid.get(id) ?? 0n) + share);
      amount -= share;
    }
    return { ...pot, amount };
  });
  return { paid, left };
}

/**
 * It depends on the total of the usage alone. So each invoice settles the difference from those before it, and late
 * usage moves a true-up or a rollover with no closed cycle billed again.
 */
export function standingsOf(
  commitments: readonly Commitment[],
  notes: readonly Item[],
  pots: readonly Pot[],
  reachUs: number,
): CommitmentStanding[] {
  const potsOf = grouped(pots, ({ commitment }) => commitment);
  const rolled = new Map<Commitment | undefined, Decimal>();
  return commitments
    .toSorted((a, b) => a.startUs - b.startUs)
    .map((commitment) => {
      const { id, amount, currency, endUs, rollover } = commitment;
      const rolledIn = rolled.get(commitment) ?? 0n;
      const refunded = sumOf(notes, ({ note }) => (note?.takesBack?.commitment === id ? note.takesBack.amount : 0n));
      const [room, own] = [max(amount + rolledIn - refunded, 0n), potsOf.get(id) ?? []];
      const used = min(
        max(
          roundMoney(
            sumOf(own, (pot) => pot.amount),
            currency,
          ),
          0n,
        ),
        room,
      );
      const [remaining, hasEnded] = [room - used, endUs <= reachUs];
      const next = hasEnded ? successorOf(commitment, commitments) : undefined;
      const rolledOver = next ? roundMoney(multiply(remaining, rollover), currency) : 0n;
      rolled.set(next, (rolled.get(next) ?? 0n) + rolledOver);
      const rest = hasEnded ? remaining - rolledOver : 0n;
      return { commitment, rolledIn, refunded, used, remaining, rolledOver, rest, pots: own };
    });
}

/** How much of a commitment can be taken back with no usage losing what paid for it, in the terms that follow too. */
export function unusedOf(id: string, standings: readonly CommitmentStanding[]): Decimal {
  const { commitment, remaining, rolledOver } = standings.find(
    (each) => each.commitment.id === id,
  ) as CommitmentStanding;
  const all = standings.map((each) => each.commitment);
  const next = rolledOver > 0n ? successorOf(commitment, all) : undefined;
  const spare = next ? unusedOf(next.id, standings) : rolledOver;
  return spare >= rolledOver ? remaining : roundMoney((remaining * spare) / rolledOver, commitment.currency);
}
