import type { CatalogHistory, Plan } from "../catalog/index.js";
import { InvalidDocument } from "../documents/index.js";
import { formatInstant } from "../values/index.js";
import { addOnTenures, type Subscription, type Tenure, tenureAt, tenuresOf } from "./subscription.js";

/** Throws where an add-on cannot be billed beside what runs with it. `added` are the ids of those that are new. */
export function checkAddOns(
  subscriptions: readonly Subscription[],
  catalogs: CatalogHistory,
  added: readonly string[],
): void {
  const [mains, addOns] = [tenuresOf(subscriptions), addOnTenures(subscriptions)];
  const planOf = ({ subscription }: Tenure): Plan => catalogs.anyPlan(subscription.plan) as Plan;
  const isNew = ({ subscription }: Tenure): boolean => added.includes(subscription.id);
  for (const addOn of addOns) {
    if (isNew(addOn) && tenureAt(subscriptions, addOn.startUs) === undefined) {
      refuse("start", `an add-on needs a main subscription, and there is none at ${formatInstant(addOn.startUs)}`);
    }
    for (const other of [...mains, ...addOns]) {
      const overlaps = other !== addOn && other.startUs < addOn.endUs && addOn.startUs < other.endUs;
      const fault = overlaps && (isNew(addOn) || isNew(other)) && faultOf(planOf(addOn), planOf(other));
      if (fault)
        refuse("plan", `the add-on ${addOn.subscription.plan} and ${other.subscription.plan} overlap, and ${fault}`);
    }
  }
}

function faultOf(addOn: Plan, other: Plan): string | undefined {
  if (addOn.currency !== other.currency) return `bill in different currencies: ${addOn.currency} and ${other.currency}`;
  if (addOn.spec.period !== other.spec.period)
    return `bill by the ${addOn.spec.period} and by the ${other.spec.period}`;
  if (addOn.spec.invoice === false || other.spec.invoice === false) return "one of them is never invoiced";
  const shared = [...addOn.charges.values()].find(({ name, enabled }) => enabled && other.charges.get(name)?.enabled);
  return shared && `both have the charge ${shared.name}, whose usage would be billed twice`;
}

function refuse(field: string, message: string): never {
  throw new InvalidDocument("invalidSubscription", [{ path: [field], message }]);
}
