import { type Grant, type Period, termsOf } from "../accounts/index.js";
import { type Bill, isValidAt, mayPay, type Payment, type Slicing, type Unpaid, unpaidOf } from "../billing/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import { apportion, compareText, type Decimal, grouped, roundMoney, sumOf } from "../values/index.js";
import type { Commitment } from "./commitment.js";

/** What a payer has for the usage that a customer's own grants leave unpaid. */
export interface SharedFunds {
  readonly commitments: readonly Commitment[];
  /** For the members of its tree, in the order in which they pay. */
  readonly grants: readonly Grant[];
}

/** Invoiced usage from one slice of time that the same shared funds may pay. Pots of any customers add up. */
export interface Pot {
  readonly fromUs: number;
  readonly commitment: string | null;
  readonly grants: readonly string[];
  readonly amount: Decimal;
}

/** As with a customer's own grants, prepaid money pays for no cycle that closed before it was entered. */
function fundsFor({ currency, startUs, endUs, closedUs, payer }: Period, funds: SharedFunds): SharedFunds {
  const settledUs = closedUs ?? Infinity;
  const commitments = funds.commitments.filter(
    (each) => each.currency === currency && each.startUs < endUs && startUs < each.endUs && each.createdUs <= settledUs,
  );
  const grants = (payer === null ? [] : funds.grants)
    .filter((each) => each.currency === currency && each.createdUs <= settledUs)
    .filter(({ revokedUs }) => revokedUs === null || revokedUs > settledUs)
    .filter((each) => (each.startUs ?? 0) < endUs && startUs < (each.expiresUs ?? Infinity))
    .map((grant) => ({ ...grant, revokedUs: null }));
  return { commitments, grants };
}

/** Undefined where no shared fund reaches the period. */
export function slicingOf(period: Period, funds: SharedFunds): Slicing | undefined {
  const { commitments, grants } = fundsFor(period, funds);
  if (period.retired || commitments.length + grants.length === 0) return undefined;
  const bounds = [
    ...commitments.flatMap(({ startUs, endUs }) => [startUs, endUs]),
    ...grants.map(({ expiresUs }) => expiresUs ?? Infinity),
    // One that is valid at the cycle's end pays for all of it.
    ...grants.map((grant) => (isValidAt(grant, period.endUs - 1) ? 0 : (grant.startUs ?? 0))),
  ];
  const cuts = [...new Set(bounds)].filter((us) => period.startUs < us && us < period.endUs).sort((a, b) => a - b);
  return {
    slices: [period.startUs, ...cuts].map((fromUs, index) => ({ fromUs, toUs: cuts[index] ?? period.endUs })),
    wheres: grants.flatMap(({ where }) => (where ? [where] : [])),
  };
}

/** In whole minor units, so that an invoice which they pay in full comes to 0. */
export function potsOf(
  catalogs: CatalogHistory,
  period: Period,
  bill: Bill,
  funds: SharedFunds,
  probed: readonly Payment[],
): Pot[] {
  const slicing = slicingOf(period, funds);
  if (slicing === undefined) return [];
  const { commitments, grants } = fundsFor(period, funds);
  const potOf = ({ charge, group, fromUs, amount }: Unpaid): Pot => {
    const commitment = commitments.find(
      (each) => each.startUs <= fromUs && fromUs < each.endUs && (each.charges?.includes(charge) ?? true),
    );
    const paying = grants.filter(
      (grant) => mayPay(grant, charge, group) && (isValidAt(grant, fromUs) || isValidAt(grant, period.endUs - 1)),
    );
    return { fromUs, commitment: commitment?.id ?? null, grants: paying.map(({ id }) => id), amount };
  };
  const { parts, rounded } = unpaidOf(termsOf(catalogs, period), period.lines, bill, slicing, probed);
  const pots = added(parts.map(potOf));
  const shares = apportion(
    rounded,
    pots.map(({ amount }) => amount),
  );
  let [exact, given] = [0n, 0n];
  return pots
    .map((pot, index) => {
      const before = given;
      exact += shares[index] as Decimal;
      given = roundMoney(exact, period.currency);
      return { ...pot, amount: given - before };
    })
    .filter(({ commitment, grants: paying }) => commitment !== null || paying.length > 0);
}

/** One of each kind, in order of time, without those that are empty. */
export function added(pots: readonly Pot[]): Pot[] {
  return [...grouped(pots, ({ fromUs, commitment, grants }) => JSON.stringify([fromUs, commitment, grants]))]
    .map(([key, alike]) => {
      const { fromUs, commitment, grants } = alike[0] as Pot;
      return { key, pot: { fromUs, commitment, grants, amount: sumOf(alike, ({ amount }) => amount) } };
    })
    .sort((a, b) => a.pot.fromUs - b.pot.fromUs || compareText(a.key, b.key))
    .map(({ pot }) => pot)
    .filter(({ amount }) => amount !== 0n);
}
