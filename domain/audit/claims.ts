import type { Commitment } from "./commitments.js";
import { selects } from "./costs.js";
import type { Paid } from "./credit.js";
import { type Cycle, cutAt, holds, type Interval, lengthOf, overlapOf } from "./cycle.js";
import { type Exact, exact, positive, shareOut, sum, ZERO } from "./exact.js";
import { type Purse, payingOrder } from "./purses.js";

/** What a payer has for a cycle's usage. It has grants here only for a member's. */
export interface Funds {
  readonly commitments: readonly Commitment[];
  readonly grants: readonly Purse[];
}

/** Usage from one time on, after discounts and the customer's own grants, and what may pay for it. */
export interface Claim {
  readonly fromUs: number;
  /** In the order in which they pay. */
  readonly grants: readonly string[];
  readonly commitment: string | null;
  readonly amount: Exact;
}

interface Payable {
  readonly cycle: Cycle;
  pay(grants: readonly Purse[]): Promise<Paid>;
  /** Goes through the events, and uses a level anew in each slice, for the time that it is held there. */
  payBySlice(grants: readonly Purse[], slices: readonly Interval[]): Promise<Paid>;
}

const ENDLESS = exact("1e50");

/**
 * Unrounded. What stays unpaid is shared among the slices of the cycle by what each left unpaid as its events went by.
 * What no event caused is shared by time. A payer's grant that is valid at the cycle's end pays for all of it.
 */
export async function claimsOf(
  { cycle, pay, payBySlice }: Payable,
  own: readonly Purse[],
  funds: Funds,
): Promise<Claim[]> {
  const grants = funds.grants.filter((grant) => overlapOf(grant, cycle) > 0).sort(payingOrder);
  const commitments = funds.commitments.filter((term) => overlapOf(term, cycle) > 0);
  if (grants.length + commitments.length === 0) return [];
  const lasting = (grant: Purse): boolean => holds(grant, cycle.endUs - 1);
  const bounded = [...commitments, ...grants.filter((grant) => !lasting(grant))];
  const slices = cutAt(
    cycle,
    bounded.flatMap(({ startUs, endUs }) => [startUs, endUs]),
  );
  // Empty purses pay nothing, and tell apart the groups that the payer's grants do.
  const purses = (): Purse[] => [
    ...own.map((purse) => ({ ...purse })),
    ...grants.map((grant) => ({ ...grant, isRevoked: false, left: ZERO })),
  ];
  const tabs = slices.map((slice): Purse => ({ ...slice, id: "", priority: Number.MAX_SAFE_INTEGER, left: ENDLESS }));
  const { portions } = await pay(purses());
  const seen = slices.length > 1 ? (await payBySlice([...purses(), ...tabs], slices)).portions : [];

  return portions.flatMap(({ cell, draws }, index) => {
    const unpaid = cell.payable.minus(sum(draws.map(({ amount }) => amount)));
    if (cell.span.isFree || unpaid.lte(0)) return [];
    const caused = tabs.map((tab) =>
      sum(seen[index]?.draws.flatMap(({ purse, amount, isRest }) => (purse === tab && !isRest ? amount : [])) ?? []),
    );
    const rest = positive(unpaid.minus(sum(caused))).div(lengthOf(cell.span));
    const shares = shareOut(
      unpaid,
      slices.map((slice, place) => rest.times(overlapOf(slice, cell.span)).plus(caused[place] as Exact)),
    );
    const covers = ({ charges }: Pick<Purse, "charges">): boolean => charges?.includes(cell.charge) ?? true;
    return slices.map(({ startUs }, place): Claim => {
      const paying = grants.filter(
        (grant) =>
          (lasting(grant) || holds(grant, startUs)) && covers(grant) && selects(grant.where, cell.groups[0] ?? {}),
      );
      const commitment = commitments.find((term) => holds(term, startUs) && covers(term))?.id ?? null;
      return { fromUs: startUs, grants: paying.map(({ id }) => id), commitment, amount: shares[place] as Exact };
    });
  });
}
