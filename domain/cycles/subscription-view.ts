import { formatInstant } from "../values/index.js";
import { asWritten, isAddOn, lineageOf, type Subscription, tenureAt, tenuresOf } from "./subscription.js";

/** The public form. What was negotiated is there too, as the user wrote it. */
export interface SubscriptionView {
  readonly id: string;
  readonly customer: string;
  readonly plan: string;
  readonly status: "scheduled" | "active" | "ended";
  readonly start: string;
  /** Its own end, or the start of the customer's next subscription if that is sooner. */
  readonly end: string | null;
  readonly timezone: string;
  readonly createdAt: string;
}

export function subscriptionView(
  customer: string,
  subscription: Subscription,
  all: readonly Subscription[],
  nowUs: number,
): SubscriptionView {
  const { id, plan, startUs, timezone, createdUs, negotiated } = subscription;
  const tenure = tenuresOf(all, lineageOf(subscription)).find((each) => each.subscription.id === id);
  const endUs = tenure?.endUs ?? startUs;
  return {
    id,
    customer,
    plan,
    status: tenure === undefined || endUs <= nowUs ? "ended" : startUs > nowUs ? "scheduled" : "active",
    start: formatInstant(startUs),
    end: endUs === Infinity ? null : formatInstant(endUs),
    timezone: (isAddOn(subscription) ? tenureAt(all, startUs) : tenure)?.timezone ?? timezone ?? "UTC",
    ...asWritten(negotiated),
    createdAt: formatInstant(createdUs),
  };
}
