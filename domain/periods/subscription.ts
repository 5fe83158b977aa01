import { type Catalog, checkSubscription } from "../catalog/catalog.js";
import { InvalidDocument } from "../catalog/problem.js";
import { readDocument } from "../catalog/read-document.js";
import { type Negotiated, negotiatedSchema, subscriptionSchema } from "../catalog/subscription-schema.js";
import { derivedId } from "../values/derived-id.js";
import { type JsonObject, textOf } from "../values/json.js";

export interface Subscription {
  readonly id: string;
  readonly plan: string;
  readonly startUs: number;
  /** As it was asked for. A later subscription may end it sooner. */
  readonly endUs: number | null;
  readonly timezone: string | null;
  readonly createdUs: number;
  /** Overrides, discounts and the spend limit, as the user wrote them. */
  readonly negotiated: JsonObject;
}

/** A subscription as it stands among the customer's others. */
export interface Tenure {
  readonly subscription: Subscription;
  readonly startUs: number;
  readonly endUs: number;
  readonly anchorUs: number;
  readonly timezone: string;
}

/** Checks a request `{customer, plan, start, …}` against the catalog. */
export function readSubscription(catalog: Catalog, request: JsonObject, id: string, createdUs: number): Subscription {
  const { document, spec } = readDocument(subscriptionSchema, request, "invalidSubscription");
  const problems = [...checkSubscription(catalog, spec, [])];
  if (problems.length > 0) throw new InvalidDocument("invalidSubscription", problems);
  const { overrides, discounts, spendLimit } = document;
  return {
    id,
    plan: spec.plan,
    startUs: spec.start,
    endUs: spec.end ?? null,
    timezone: spec.timezone ?? null,
    createdUs,
    negotiated: { overrides, discounts, spendLimit },
  };
}

export function negotiatedOf(subscription: Subscription): Negotiated {
  return negotiatedSchema.parse(subscription.negotiated);
}

/**
 * A later subscription ends the earlier one at its start, and keeps its anchor unless there was a gap between them.
 * `subscriptions` is in order of creation: of two that start together, the newer wins.
 */
export function tenuresOf(subscriptions: readonly Subscription[]): Tenure[] {
  const byStart = subscriptions
    .filter(({ startUs, endUs }) => endUs === null || endUs > startUs)
    .sort((a, b) => a.startUs - b.startUs);
  const tenures: Tenure[] = [];
  for (const [index, subscription] of byStart.entries()) {
    const { startUs } = subscription;
    const endUs = Math.min(subscription.endUs ?? Infinity, byStart[index + 1]?.startUs ?? Infinity);
    if (endUs === startUs) continue;
    const previous = tenures.at(-1)?.endUs === startUs ? tenures.at(-1) : undefined;
    const timezone = subscription.timezone ?? previous?.timezone ?? "UTC";
    tenures.push({ subscription, startUs, endUs, anchorUs: previous?.anchorUs ?? startUs, timezone });
  }
  return tenures;
}

export interface CustomerSubscription {
  readonly customer: string;
  readonly subscription: Subscription;
}

/** The subscriptions that a catalog file lists. Their ids come from customer, plan and start; of two alike, the last stands. */
export function subscriptionsIn(catalog: Catalog, environmentKey: string, createdUs: number): CustomerSubscription[] {
  const requests = (catalog.document.subscriptions ?? []) as readonly JsonObject[];
  const byId = new Map<string, CustomerSubscription>();
  for (const [index, { customer, plan, start }] of catalog.spec.subscriptions.entries()) {
    const id = derivedId("subscription", environmentKey, customer, plan, start);
    byId.set(id, { customer, subscription: readSubscription(catalog, requests[index] as JsonObject, id, createdUs) });
  }
  return [...byId.values()];
}

/** The earliest instant that storing a subscription affects; undefined when it changes nothing. */
export function affectedFromUs(before: Subscription | undefined, after: Subscription): number | undefined {
  const termsOf = ({ plan, startUs, timezone, negotiated }: Subscription): string | null =>
    textOf({ plan, startUs, timezone, negotiated });
  if (before === undefined || termsOf(before) !== termsOf(after))
    return Math.min(after.startUs, before?.startUs ?? Infinity);
  if (before.endUs === after.endUs) return undefined;
  return Math.max(after.startUs, Math.min(before.endUs ?? Infinity, after.endUs ?? Infinity));
}

/** The list with this subscription added, or put in the place of the one with its id. */
export function withSubscription(subscriptions: readonly Subscription[], next: Subscription): Subscription[] {
  const index = subscriptions.findIndex(({ id }) => id === next.id);
  const before = subscriptions[index];
  return before ? subscriptions.with(index, { ...next, createdUs: before.createdUs }) : [...subscriptions, next];
}
