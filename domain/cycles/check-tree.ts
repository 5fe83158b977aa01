import type { CatalogHistory } from "../catalog/index.js";
import { MeterlineError } from "../values/index.js";
import { memberOf } from "./membership.js";
import { MEMBERSHIPS, type Subscription, type Tenure, tenuresOf } from "./subscription.js";

export interface Subscriber {
  readonly customer: string;
  readonly subscriptions: readonly Subscription[];
}

/** Throws where a member and its payer would be on plans in different currencies at one time. */
export function checkTreeCurrency(member: Subscriber, payer: Subscriber, catalogs: CatalogHistory): void {
  const currencyOf = ({ subscription }: Tenure): string | undefined => catalogs.anyPlan(subscription.plan)?.currency;
  const memberships = tenuresOf(member.subscriptions, MEMBERSHIPS);
  for (const membership of memberships.filter(({ subscription }) => memberOf(subscription).payer === payer.customer)) {
    for (const own of tenuresOf(member.subscriptions)) {
      for (const paying of tenuresOf(payer.subscriptions)) {
        const all = [membership, own, paying];
        const overlap = Math.max(...all.map(({ startUs }) => startUs)) < Math.min(...all.map(({ endUs }) => endUs));
        if (!overlap || currencyOf(own) === currencyOf(paying)) continue;
        const message = `${member.customer} is billed in ${currencyOf(own)} and ${payer.customer}, which pays for it, in ${currencyOf(paying)}`;
        throw new MeterlineError("currencyConflict", `An account tree has one currency: ${message}`);
      }
    }
  }
}
