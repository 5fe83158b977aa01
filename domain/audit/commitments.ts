import { byKey, grouped } from "../values/index.js";
import type { Claim } from "./claims.js";
import type { Interval } from "./cycle.js";
import { type Exact, least, positive, sum, toMinor, ZERO } from "./exact.js";

export interface Commitment extends Interval {
  readonly id: string;
  readonly isPrepaid: boolean;
  readonly currency: string;
  /** Less what credit notes have taken back. */
  readonly amount: Exact;
  /** Undefined has every charge. */
  readonly charges?: readonly string[];
  readonly rollover: Exact;
}

/** What all of a payer's invoices up to some time come to, by the id of the grant or the commitment. */
export interface Drawdown {
  readonly grants: ReadonlyMap<string, Exact>;
  readonly drawn: ReadonlyMap<string, Exact>;
  readonly trueUps: ReadonlyMap<string, Exact>;
  readonly lapsed: ReadonlyMap<string, Exact>;
  /** Of prepaid terms that have not ended. */
  readonly unused: ReadonlyMap<string, Exact>;
}

/** Of those that start at its end, the first that was entered, and one that shares a charge before any other. */
function heirOf(term: Commitment, all: readonly Commitment[]): Commitment | undefined {
  const next = all.filter(
    ({ startUs, isPrepaid, currency }) =>
      startUs === term.endUs && isPrepaid === term.isPrepaid && currency === term.currency,
  );
  const shares = ({ charges }: Commitment): boolean =>
    !charges || !term.charges || charges.some((name) => term.charges?.includes(name));
  return next.find(shares) ?? next[0];
}

/**
 * The payer's grants pay the earliest usage, out of `rooms`, and the rest draws on the commitments, which are in order of
 * entry. A term that has ended by `timeUs` rolls over, and then lapses or is trued up.
 */
export function drawDown(
  claims: readonly Claim[],
  rooms: ReadonlyMap<string, Exact>,
  commitments: readonly Commitment[],
  timeUs: number,
): Drawdown {
  const sums = (): Map<string, Exact> => new Map();
  const [grants, asked, inherited] = [sums(), sums(), sums()];
  const [drawn, trueUps, lapsed, unused] = [sums(), sums(), sums(), sums()];
  const alike = grouped(
    claims,
    (claim) => `${`${claim.fromUs}`.padStart(20)}${JSON.stringify([claim.commitment, claim.grants])}`,
  );
  for (const [, some] of [...alike].sort(byKey)) {
    const { grants: paying, commitment } = some[0] as Claim;
    let owed = sum(some.map(({ amount }) => amount));
    for (const id of paying) {
      const share = positive(least(owed, (rooms.get(id) ?? ZERO).minus(grants.get(id) ?? ZERO)));
      add(grants, id, share);
      owed = owed.minus(share);
    }
    if (commitment !== null) add(asked, commitment, owed);
  }
  for (const term of commitments.toSorted((a, b) => a.startUs - b.startUs)) {
    const { id, currency, isPrepaid } = term;
    const whole = positive(term.amount.plus(inherited.get(id) ?? ZERO));
    const used = least(positive(toMinor(asked.get(id) ?? ZERO, currency)), whole);
    if (isPrepaid) drawn.set(id, used);
    if (timeUs < term.endUs) {
      if (isPrepaid) unused.set(id, whole.minus(used));
      continue;
    }
    const heir = heirOf(term, commitments);
    const rolled = heir ? toMinor(whole.minus(used).times(term.rollover), currency) : ZERO;
    if (heir) add(inherited, heir.id, rolled);
    (isPrepaid ? lapsed : trueUps).set(id, whole.minus(used).minus(rolled));
  }
  return { grants, drawn, trueUps, lapsed, unused };
}

function add(sums: Map<string, Exact>, id: string, amount: Exact): void {
  sums.set(id, amount.plus(sums.get(id) ?? ZERO));
}
