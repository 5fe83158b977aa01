import { sql } from "kysely";
import type { Account, Journal } from "../../domain/accounts/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { type CustomerSubscription, type Subscription, withSubscriptions } from "../../domain/cycles/index.js";
import { effectOf, reschedule } from "../../domain/invoicing/index.js";
import { formatInstant, grouped, LATEST_US } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts, loadSubscriptions, saveSubscriptions } from "../accounts/index.js";
import { markHosted } from "../contracts/index.js";
import type { Needs } from "../needs.js";
import { queueJob, waitingSubscriptions } from "../replay/index.js";
import { withConsequences } from "./with-trees.js";

export interface ChangeStatus {
  /** True when the change reaches back to rated usage: it takes effect when the replay is promoted. */
  readonly pending: boolean;
  /** The replay that the change needs, for rated usage or for usage that had no plan or no charge. */
  readonly replayJobId: string | null;
}

/** A customer's subscriptions, with the changes that wait for a replay. */
export interface AsAsked {
  readonly all: readonly Subscription[];
  /** Those replays, by subscription id. */
  readonly jobs: ReadonlyMap<string, string>;
}

/** By customer. Use a snapshot, or hold a lock that a promotion needs. */
export async function subscriptionsAsAsked(db: Sql, customers: readonly string[]): Promise<Map<string, AsAsked>> {
  const stored = grouped(await loadSubscriptions(db, customers), ({ customer }) => customer);
  const waiting = grouped(await waitingSubscriptions(db, { customers }), ({ customer }) => customer);
  return new Map(
    customers.map((customer) => {
      const [own, changes] = [stored.get(customer) ?? [], waiting.get(customer) ?? []];
      const all = withSubscriptions(subscriptionsOf(own), subscriptionsOf(changes));
      return [customer, { all, jobs: new Map(changes.map(({ subscription, jobId }) => [subscription.id, jobId])) }];
    }),
  );
}

function subscriptionsOf(entries: readonly CustomerSubscription[]): Subscription[] {
  return entries.map(({ subscription }) => subscription);
}

/**
 * Adds subscriptions, or replaces those with the same ids: a cancellation is the same subscription with an end. One
 * customer's changes take effect together. The result is by customer.
 */
export async function putSubscriptions(
  runtime: Needs<"catalogs" | "clock" | "config" | "environment">,
  tx: Sql,
  asked: readonly CustomerSubscription[],
  catalogs?: CatalogHistory,
): Promise<Map<string, ChangeStatus>> {
  const changes = await withConsequences(tx, catalogs ?? (await runtime.catalogs.load(tx)), asked);
  const customers = changes.map(({ customer }) => customer);
  const earliestUs = changes.reduce((earliest, { subscription }) => Math.min(earliest, subscription.startUs), Infinity);
  return changeAccounts(runtime, tx, { customers, fromUs: earliestUs - 1, catalogs }, (journal, accounts) =>
    changeSubscriptions(tx, journal, accounts, changes),
  );
}

/** As `putSubscriptions`, for accounts that are locked, and loaded from before the changes. */
export async function changeSubscriptions(
  tx: Sql,
  journal: Journal,
  accounts: ReadonlyMap<string, Account>,
  changes: readonly CustomerSubscription[],
): Promise<Map<string, ChangeStatus>> {
  const byCustomer = grouped(changes, ({ customer }) => customer);
  const planless = await latestPlanlessUs(tx, [...byCustomer.keys()]);
  const waiting = grouped(
    await waitingSubscriptions(tx, { customers: [...byCustomer.keys()] }),
    (each) => each.customer,
  );
  const results = new Map<string, ChangeStatus>();
  const stored: (CustomerSubscription & { fromUs: number })[] = [];
  for (const [customer, entries] of byCustomer) {
    const account = accounts.get(customer) as Account;
    const subscriptions = subscriptionsOf(entries);
    const { pending, replays, fromUs } = effectOf(journal.catalogs, account, subscriptions, {
      waiting: subscriptionsOf(waiting.get(customer) ?? []),
      latestPlanlessUs: planless.get(customer),
    });
    const request = { customer, fromUs: Math.min(fromUs, LATEST_US), subscriptions };
    results.set(customer, { pending, replayJobId: replays ? await queueJob(tx, request, null, journal.nowUs) : null });
    if (pending) continue;
    reschedule(journal, account, withSubscriptions(account.subscriptions, subscriptions));
    for (const entry of entries) stored.push({ ...entry, fromUs });
  }
  await storeSubscriptions(tx, stored);
  return results;
}

/** Under the accounts' locks. It also tells the invoicer from when to open their periods again. */
export async function storeSubscriptions(
  tx: Sql,
  changes: readonly (CustomerSubscription & { readonly fromUs: number })[],
): Promise<void> {
  await saveSubscriptions(tx, changes);
  await markHosted(tx, [...new Set(changes.map(({ customer }) => customer))], null);
  const given = changes.filter(({ fromUs }) => fromUs < LATEST_US);
  const [customers, times] = [given.map(({ customer }) => customer), given.map(({ fromUs }) => formatInstant(fromUs))];
  await sql`update accounts a set opens_at = least(a.opens_at, c.from_at)
    from (select customer, min(from_at) as from_at
          from unnest(${customers}::text[], ${times}::timestamptz[]) given (customer, from_at) group by customer) c
    where a.customer = c.customer`.execute(builder(tx));
}

/** The time of each customer's latest event that was unrated for want of a plan, or of a charge in it. */
export async function latestPlanlessUs(tx: Sql, customers: readonly string[]): Promise<Map<string, number>> {
  const rows = await builder(tx)
    .selectFrom("unrated_times")
    .select((eb) => ["customer", eb.fn.max("event_time").as("latest")])
    .where("code", "=", anyOf(["noPlan", "noCatalog", "noCharge"]))
    .where("customer", "=", anyOf(customers))
    .groupBy("customer")
    .execute();
  return new Map(rows.map(({ customer, latest }) => [customer as string, latest as number]));
}
