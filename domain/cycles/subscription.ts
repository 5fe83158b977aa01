import { type Negotiated, negotiatedSchema } from "../catalog/index.js";
import { isJsonObject, type JsonObject, parseInstant, textOf } from "../values/index.js";

export interface Subscription {
  readonly id: string;
  readonly plan: string;
  readonly startUs: number;
  /** As it was asked for. A later subscription may end it sooner. */
  readonly endUs: number | null;
  readonly timezone: string | null;
  readonly createdUs: number;
  /** Overrides, discounts, the markup and the spend limit, as the user wrote them. Show them through `asWritten`. */
  readonly negotiated: JsonObject;
  /** For an amendment: the subscription that it continues, and the fields that it names. It follows the rest. */
  readonly amends: string | null;
  readonly named: readonly string[];
  /** Stored under format 1, and invoiced by its rule: it begins a period of its own, and keeps the anchor's instant. */
  readonly ownPeriod: boolean;
}

/** The subscriptions that take over from each other: the main ones, one add-on's, or the memberships of a tree. */
export const MAIN = "";
export const MEMBERSHIPS = "member";

export function lineageOf({ id, amends, negotiated }: Subscription): string {
  if (negotiated.member !== undefined) return MEMBERSHIPS;
  return negotiated.addOn === true ? (amends ?? id) : MAIN;
}

export function isAddOn({ negotiated }: Subscription): boolean {
  return negotiated.addOn === true;
}

/** Those that name a plan. */
export function isOfPlan(subscription: Subscription): boolean {
  return lineageOf(subscription) !== MEMBERSHIPS;
}

/** When its trial ends, or 0. */
export function trialEndOf({ negotiated }: Subscription): number {
  return negotiated.trialEnd === undefined ? 0 : (parseInstant(negotiated.trialEnd) as number);
}

/** A subscription as it stands among the customer's others. */
export interface Tenure {
  readonly subscription: Subscription;
  readonly startUs: number;
  readonly endUs: number;
  readonly timezone: string;
}

export interface CustomerSubscription {
  readonly customer: string;
  readonly subscription: Subscription;
}

export function negotiatedOf(subscription: Subscription): Negotiated {
  return isOfPlan(subscription) ? negotiatedSchema.parse(subscription.negotiated) : {};
}

/** Without the mark of overrides that version 0.1 stored. */
export function asWritten(negotiated: JsonObject): JsonObject {
  if (!isJsonObject(negotiated.overrides)) return negotiated;
  const { unmerged: _, ...overrides } = negotiated.overrides;
  return { ...negotiated, overrides };
}

/** False for one that was cancelled before it began. */
export function everRuns({ startUs, endUs }: Subscription): boolean {
  return endUs === null || endUs > startUs;
}

/**
 * A later subscription ends the earlier one at its start. `subscriptions` is in order of creation: of two that start
 * together, the newer wins.
 */
export function tenuresOf(subscriptions: readonly Subscription[], lineage = MAIN): Tenure[] {
  const byStart = subscriptions
    .filter((each) => everRuns(each) && lineageOf(each) === lineage)
    .sort((a, b) => a.startUs - b.startUs);
  const tenures: Tenure[] = [];
  for (const [index, subscription] of byStart.entries()) {
    const { startUs } = subscription;
    const endUs = Math.min(subscription.endUs ?? Infinity, byStart[index + 1]?.startUs ?? Infinity);
    if (endUs === startUs) continue;
    const previous = tenures.at(-1)?.endUs === startUs ? tenures.at(-1) : undefined;
    tenures.push({ subscription, startUs, endUs, timezone: subscription.timezone ?? previous?.timezone ?? "UTC" });
  }
  return tenures;
}

export function tenureAt(subscriptions: readonly Subscription[], timeUs: number, lineage = MAIN): Tenure | undefined {
  return tenuresOf(subscriptions, lineage).find(({ startUs, endUs }) => startUs <= timeUs && timeUs < endUs);
}

/** By add-on, then in order. */
export function addOnTenures(subscriptions: readonly Subscription[]): Tenure[] {
  return [...new Set(subscriptions.filter(isAddOn).map(lineageOf))].flatMap((each) => tenuresOf(subscriptions, each));
}

/** The earliest instant that storing a subscription affects; Infinity when it changes nothing. */
export function affectedFromUs(before: Subscription | undefined, after: Subscription): number {
  const termsOf = ({ plan, startUs, timezone, negotiated, ownPeriod }: Subscription): string | null =>
    textOf({ plan, startUs, timezone, negotiated, ownPeriod });
  if (before === undefined || termsOf(before) !== termsOf(after))
    return Math.min(after.startUs, before?.startUs ?? Infinity);
  if (before.endUs === after.endUs) return Infinity;
  return Math.max(after.startUs, Math.min(before.endUs ?? Infinity, after.endUs ?? Infinity));
}

/** The list with these subscriptions added, or put in the place of those with their ids. */
export function withSubscriptions(
  subscriptions: readonly Subscription[],
  changes: readonly Subscription[],
): Subscription[] {
  const byId = new Map(subscriptions.map((subscription) => [subscription.id, subscription]));
  for (const next of changes) byId.set(next.id, { ...next, createdUs: byId.get(next.id)?.createdUs ?? next.createdUs });
  return [...byId.values()];
}
