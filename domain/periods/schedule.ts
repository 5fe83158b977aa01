import type { CatalogHistory } from "../catalog/catalog-history.js";
import { boundary, CALENDAR_ANCHOR_US, indexAt } from "./calendar.js";
import { type Subscription, tenuresOf } from "./subscription.js";

/** Where a customer's subscriptions put one period. */
export interface Slot {
  /** Null under the default plan. */
  readonly subscription: Subscription | null;
  readonly startUs: number;
  readonly endUs: number;
  /** The length of the whole period, of which this may be a part. */
  readonly wholeUs: number;
  readonly timezone: string;
}

/** The default plan fills the time between subscriptions with calendar periods. Undefined where no plan covers it. */
export function slotAt(
  subscriptions: readonly Subscription[],
  catalogs: CatalogHistory,
  timeUs: number,
): Slot | undefined {
  const tenures = tenuresOf(subscriptions);
  const { subscription, startUs, endUs, anchorUs, timezone } = tenures.find(
    (tenure) => tenure.startUs <= timeUs && timeUs < tenure.endUs,
  ) ?? {
    subscription: null,
    startUs: tenures.findLast((tenure) => tenure.endUs <= timeUs)?.endUs ?? -Infinity,
    endUs: tenures.find((tenure) => tenure.startUs > timeUs)?.startUs ?? Infinity,
    anchorUs: CALENDAR_ANCHOR_US,
    timezone: "UTC",
  };
  const plan = catalogs.anyPlan(subscription?.plan ?? null);
  if (plan === undefined) return undefined;
  const calendar = { anchorUs, timezone, cadence: plan.spec.period };
  const index = indexAt(calendar, timeUs);
  const [fromUs, toUs] = [boundary(calendar, index), boundary(calendar, index + 1)];
  return {
    subscription,
    startUs: Math.max(fromUs, startUs),
    endUs: Math.min(toUs, endUs),
    wholeUs: toUs - fromUs,
    timezone,
  };
}
