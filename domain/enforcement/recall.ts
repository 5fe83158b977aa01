import { type Decimal, decimal } from "../values/index.js";
import { Availability } from "./availability.js";
import type { Books } from "./books.js";
import type { Limit } from "./denial.js";
import {
  heldBy,
  type Lease,
  type LeaseRequest,
  type LeaseShortage,
  movedLease,
  RECALL_MS,
  RESERVATIONS_OWNER,
  type Scope,
} from "./lease.js";
import type { Phase } from "./phase.js";

export interface Recall {
  readonly status: LeaseShortage["recall"];
  /** Those that have not been recalled yet. */
  readonly leases: readonly Lease[];
  /** With `futile`: the limit that would still stop the call. */
  readonly limit?: Limit;
}

/** Whether a lease of this scope can hold some of the limit that a meter is short of. */
export function competes(scope: Scope, { reason, budget }: Limit, meter: string): boolean {
  if (budget !== undefined) return scope.budgets?.includes(budget) ?? false;
  return reason !== "allowanceExhausted" || scope.meter === meter;
}

/** A recall's age may be cut to whole milliseconds, and a caller's wait is raised to at least one. */
const CLOCK_GRAIN_MS = 2;

/**
 * Only its node knows how much of a lease is idle, or what became of the holds that it was returned with. So before a
 * denial those nodes are asked, unless even all that they hold would be too little.
 */
export function recallFor(books: Books, phase: Phase, request: LeaseRequest, limit: Limit, need: Decimal): Recall {
  const unsure = books.leases.filter(
    (lease) =>
      lease.id !== request.id &&
      lease.owner !== RESERVATIONS_OWNER &&
      (!lease.returned || lease.open) &&
      heldBy(lease) > 0n,
  );
  const { shared } = books;
  const inTree = limit.reason === "insufficientFunds" && shared !== undefined && shared.rivals.length > 0;
  if (unsure.length === 0 && !inTree) return { status: undefined, leases: [] };
  const { timeUs, others = [] } = request;
  const wanted = others.map(({ units, ...scope }) => movedLease("", { ...scope, timeUs }, decimal(units)));
  const sure = {
    ...books,
    shared: inTree ? { ...shared, held: [] } : shared,
    leases: [...books.leases.filter((lease) => !unsure.includes(lease)), ...wanted],
  };
  const atBest = new Availability(sure, phase, request, timeUs).units(need);
  if (atBest.units < need) return { status: "futile", leases: [], limit: atBest.limit };
  const rivals = unsure.filter((lease) => lease.owner !== request.owner && competes(lease, limit, request.meter));
  // After the first round, only units that somebody has taken to spare are worth a further wait.
  const { waitedMs = 0 } = request;
  const awaited = rivals.filter(
    ({ recalledMs = 0, returned, exact }) => recalledMs + CLOCK_GRAIN_MS >= waitedMs || !(returned || exact),
  );
  const leases = awaited.filter(({ recalledMs }) => recalledMs === undefined);
  const isPending = (inTree && waitedMs < RECALL_MS) || awaited.some(({ recalledMs = 0 }) => recalledMs < RECALL_MS);
  return { status: isPending ? "pending" : undefined, leases };
}
