import type { CatalogHistory } from "../../domain/catalog/index.js";
import {
  type CustomerSubscription,
  calendarsOf,
  checkAddOns,
  checkTreeCurrency,
  isOfPlan,
  memberOf,
  type Subscriber,
  withMember,
  withSubscriptions,
} from "../../domain/cycles/index.js";
import { grouped, type Json, textOf } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { membersOf } from "../contracts/index.js";
import { checkCurrencies } from "./check-currencies.js";
import { subscriptionsAsAsked } from "./subscriptions.js";

/**
 * The changes, and those that they make to the cycles of members. Throws where they do not fit the customer's add-ons
 * or its tree. Hold the lane of a customer among them, since a change to a tree holds all.
 */
export async function withConsequences(
  tx: Sql,
  catalogs: CatalogHistory,
  changes: readonly CustomerSubscription[],
): Promise<CustomerSubscription[]> {
  const byCustomer = grouped(changes, ({ customer }) => customer);
  const all = new Map<string, Subscriber>();
  async function load(customers: readonly string[]): Promise<void> {
    const missing = [...new Set(customers)].filter((customer) => !all.has(customer));
    if (missing.length === 0) return;
    for (const [customer, asked] of await subscriptionsAsAsked(tx, missing)) {
      const changed = (byCustomer.get(customer) ?? []).map(({ subscription }) => subscription);
      const subscriptions = withSubscriptions(asked.all, changed);
      const added = changed.filter(({ id }) => !asked.all.some((other) => other.id === id)).map(({ id }) => id);
      checkAddOns(subscriptions, catalogs, added);
      all.set(customer, { customer, subscriptions });
    }
  }
  const planned = new Set(changes.filter(({ subscription }) => isOfPlan(subscription)).map(({ customer }) => customer));
  await load([...byCustomer.keys(), ...(await membersOf(tx, [...planned]))]);
  const memberships = [...all.values()].flatMap((member) =>
    member.subscriptions.filter((each) => !isOfPlan(each)).map((subscription) => ({ member, subscription })),
  );
  await load(memberships.map(({ subscription }) => memberOf(subscription).payer));

  await checkCurrencies(tx, catalogs, changes, all);
  const followed = memberships.flatMap(({ member, subscription }) => {
    const { payer, calendars: before } = memberOf(subscription);
    const paying = all.get(payer) as Subscriber;
    checkTreeCurrency(member, paying, catalogs);
    const calendars = calendarsOf(paying.subscriptions, catalogs);
    const isSame = textOf(calendars as unknown as Json) === textOf(before as unknown as Json);
    return isSame ? [] : { customer: member.customer, subscription: withMember(subscription, { payer, calendars }) };
  });
  const ids = new Set(followed.map(({ subscription }) => subscription.id));
  return [...changes.filter(({ subscription }) => !ids.has(subscription.id)), ...followed];
}
