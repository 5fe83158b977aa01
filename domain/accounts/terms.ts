import type { Catalog } from "../catalog/catalog.js";
import type { CatalogHistory } from "../catalog/catalog-history.js";
import { overridePlan, type Plan } from "../catalog/plan.js";
import type { Negotiated } from "../catalog/subscription-schema.js";
import { negotiatedOf } from "../periods/subscription.js";
import type { Decimal } from "../values/decimal.js";
import { invariant } from "../values/error.js";
import type { Period } from "./period.js";

/** What a period is priced by: its pinned plan, with what its subscription negotiated. */
export interface Terms {
  readonly catalog: Catalog;
  readonly plan: Plan;
  readonly discounts: NonNullable<Negotiated["discounts"]>;
  readonly spendLimit: Decimal | undefined;
}

export function termsOf(catalogs: CatalogHistory, period: Period): Terms {
  if (period.terms) return period.terms;
  const catalog = catalogs.get(period.catalogVersion);
  const plan = catalog.plans.get(period.planId ?? "");
  invariant(plan, `catalog version ${period.catalogVersion} has the plan ${period.planId}`);
  const subscription = period.account.subscriptions.find(({ id }) => id === period.subscriptionId);
  const { overrides, discounts = [], spendLimit }: Negotiated = subscription ? negotiatedOf(subscription) : {};
  period.terms = {
    catalog,
    plan: overridePlan(plan, overrides, catalog.meters),
    discounts: discounts.filter(({ until }) => until === undefined || period.startUs < until),
    spendLimit,
  };
  return period.terms;
}
