import { type Account, Journal, periodAt, termsOf } from "../accounts/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import { affectedFromUs, type Subscription, withSubscriptions } from "../cycles/index.js";
import { movesEvents, refuseErased } from "./reschedule.js";

/** What bears on a change of subscriptions, besides the account. */
export interface Backlog {
  /** The changes that wait for a replay. */
  readonly waiting: readonly Subscription[];
  /** The latest event that was unrated for want of a plan, or of a charge in it. */
  readonly latestPlanlessUs?: number;
}

export interface ChangeEffect {
  /** Whether it needs a replay, and whether it takes effect only when that is promoted. */
  readonly replays: boolean;
  readonly pending: boolean;
  /** Infinity when it changes nothing. */
  readonly fromUs: number;
}

export function effectOf(
  catalogs: CatalogHistory,
  account: Account,
  changes: readonly Subscription[],
  { waiting, latestPlanlessUs = -Infinity }: Backlog,
): ChangeEffect {
  const { subscriptions } = account;
  // An amendment follows what came before it, so it cannot overtake that. Any other change overrules one that waits.
  const behind = changes.some(({ amends }) => amends !== null) ? waiting : [];
  const next = withSubscriptions(subscriptions, changes);
  refuseErased(catalogs, account, next);
  const pending = behind.length > 0 || movesEvents(catalogs, account, next);
  const fromUs = Math.min(
    firstAffectedUs(subscriptions, changes),
    firstAffectedUs(withSubscriptions(subscriptions, behind), changes),
  );
  return { replays: pending || fromUs <= latestPlanlessUs, pending, fromUs };
}

export function firstAffectedUs(before: readonly Subscription[], changes: readonly Subscription[]): number {
  const known = new Map(before.map((subscription) => [subscription.id, subscription]));
  return changes.reduce((firstUs, next) => Math.min(firstUs, affectedFromUs(known.get(next.id), next)), Infinity);
}

/** Whether the two histories would count the events differently that are dated from `loadedFromUs` to `latestUs`. */
export function measuresDiffer(
  account: Account,
  before: CatalogHistory,
  after: CatalogHistory,
  latestUs: number,
): boolean {
  const copy = { ...account, periods: [...account.periods] };
  for (let timeUs = account.loadedFromUs; timeUs <= latestUs; ) {
    const was = periodAt(new Journal(before, timeUs), account, timeUs);
    const is = periodAt(new Journal(after, timeUs), copy, timeUs);
    if (!was || !is || !termsOf(before, was).measuresLike(termsOf(after, is), latestUs)) return true;
    timeUs = is.endUs;
  }
  return false;
}
