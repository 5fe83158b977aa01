import { type Account, type Grant, isOpenTo } from "../accounts/index.js";
import { isValidAt } from "../billing/index.js";
import type { CommitmentStanding } from "../contracts/index.js";
import { type Decimal, max, min, sumOf } from "../values/index.js";
import type { Books } from "./books.js";
import { type Cost, costOfHeld } from "./holdings.js";
import { heldBy, RESERVATIONS_OWNER } from "./lease.js";
import { phaseAt } from "./phase.js";

/** The payer's money, after all the usage of its tree that is rated. */
export interface SharedMoney {
  /** The payer's grants, and its prepaid commitments as grants that pay last. */
  readonly grants: readonly Grant[];
  /** What the tree's other customers hold in leases, as far as their own grants do not cover it. */
  readonly held: readonly Cost[];
  /** Those of them whose gateways can be asked to give some back. */
  readonly rivals: readonly string[];
}

/** Whether the customer's hard limit depends on `SharedMoney`, and whose that is. */
export function sharingWith({ journal, account }: Books, timeUs: number): string | undefined {
  const phase = phaseAt(journal, account, timeUs);
  if (phase?.plan.spec.billingMode !== "prepaid") return undefined;
  return phase.period.payer ?? (account.settles ? account.customer : undefined);
}

export function sharedMoneyOf(
  payer: Pick<Account, "customer">,
  grants: readonly Grant[],
  standings: readonly CommitmentStanding[],
  others: readonly Books[],
  timeUs: number,
): SharedMoney {
  const prepaid = standings
    .filter(({ commitment }) => commitment.type === "prepaid")
    .map(({ commitment: { id, currency, startUs, endUs, charges, createdUs }, remaining }): Grant => {
      const open = { where: null, revokedUs: null, periodId: null, paid: null, priority: Infinity, used: 0n };
      return {
        ...open,
        customer: payer.customer,
        id,
        currency,
        amount: remaining,
        startUs,
        expiresUs: endUs,
        charges,
        createdUs,
      };
    });
  const holding = others.filter(({ leases }) => leases.some((lease) => heldBy(lease) > 0n));
  const recallable = holding.filter(({ leases }) =>
    leases.some(({ owner, returned }) => owner !== RESERVATIONS_OWNER && !returned),
  );
  return {
    grants: [...grants, ...prepaid],
    held: holding.flatMap((books) => heldBeyondOwn(books, books.account.customer === payer.customer, timeUs)),
    rivals: recallable.map(({ account }) => account.customer),
  };
}

function heldBeyondOwn({ journal, account, leases }: Books, isPayer: boolean, timeUs: number): Cost[] {
  const phase = phaseAt(journal, account, timeUs);
  if (phase === undefined) return [];
  const own = account.grants.filter(
    (grant) =>
      (!isPayer || grant.periodId !== null) &&
      grant.charges === null &&
      grant.where === null &&
      isValidAt(grant, timeUs) &&
      isOpenTo(grant, phase.period),
  );
  let room: Decimal = sumOf(own, ({ amount, used }) => max(amount - used, 0n));
  return costOfHeld(phase, leases).map((cost) => {
    const covered = min(cost.amount, room);
    room -= covered;
    return { ...cost, amount: cost.amount - covered };
  });
}
