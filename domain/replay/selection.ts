import type { CatalogHistory } from "../catalog/index.js";
import { cycleAt, type Subscription, withSubscriptions } from "../cycles/index.js";
import { DAY_US } from "../values/index.js";
import type { ReplayJob } from "./job.js";
import type { ReplayRequest } from "./request.js";
import type { Basis, LivePeriod } from "./shadow.js";
import { covers, merged, type Span, wholePeriods, without } from "./spans.js";

export interface CandidatePeriod extends LivePeriod {
  readonly endUs: number;
  readonly closed: boolean;
  readonly erased: boolean;
  readonly isCycle: boolean;
}

export interface CandidateAccount {
  /** The times that the request names. */
  readonly asked: readonly Span[];
  readonly stored: readonly Subscription[];
  /** The subscriptions that the job is to store. */
  readonly pending: readonly Subscription[];
  readonly periods: readonly CandidatePeriod[];
  readonly erasedBeforeUs: number;
}

/** Undefined where the request may select anyone. */
export function namedCustomers({ request, voidScope }: ReplayJob): readonly string[] | undefined {
  const { customer, customers, voids } = request;
  if (request.voidFilter) return voidScope?.spans.map((each) => each.customer) ?? [];
  return customer !== undefined ? [customer] : (customers ?? voids?.map((identity) => identity.customer));
}

/** What a replay rebuilds of an account: the whole periods around the times asked for. Undefined if none. */
export function selectBasis(
  { openOnly, trialAtUs }: ReplayRequest,
  catalogs: CatalogHistory,
  account: CandidateAccount,
): Basis | undefined {
  const { stored, pending, periods, erasedBeforeUs } = account;
  const asked = trialAtUs === undefined ? account.asked : lastCycle(account, catalogs, trialAtUs);
  const subscriptions = withSubscriptions(stored, pending);
  // A changed subscription moves events out of the old periods and into the new, so both must be whole.
  const whole = (pending.length > 0 ? [stored, subscriptions] : [stored]).flatMap((schedule) =>
    asked.map((span) => wholePeriods(span, schedule, catalogs)),
  );
  const spared = periods
    .filter(({ closed, erased }) => closed && (openOnly || erased))
    .map(({ startUs, endUs }): Span => [startUs, endUs]);
  const spans = without(merged(whole), spared);
  if (spans.length === 0) return undefined;
  const live = periods
    .filter(({ startUs }) => covers(spans, startUs))
    .map(({ id, startUs, currency, retired, pin }) => ({ id, startUs, currency, retired, pin }));
  return { spans, subscriptions, periods: live, erasedBeforeUs };
}

/** The one before the running cycle. A customer that has none running counts for a month after its last. */
function lastCycle({ stored, periods }: CandidateAccount, catalogs: CatalogHistory, atUs: number): Span[] {
  const sinceUs = cycleAt(stored, catalogs, atUs)?.startUs ?? atUs - 31 * DAY_US;
  const ended = periods.filter(
    ({ retired, isCycle, endUs }) => isCycle && !retired && sinceUs <= endUs && endUs <= atUs,
  );
  const last = ended.toSorted((a, b) => a.endUs - b.endUs).at(-1);
  return last ? [[last.startUs, last.endUs]] : [];
}

/** The earliest time whose periods the request may select. */
export function earliestUs({ fromUs = 0, trialAtUs }: ReplayRequest): number {
  return trialAtUs === undefined ? fromUs : trialAtUs - 367 * DAY_US;
}

/** From just before the first selected period, so that one which a changed subscription extends is loaded too. */
export function loadFromUs(fromUs: number): number {
  return Math.max(fromUs - 1, 0);
}
