import type { Account } from "../domain/accounts/account.js";
import type { CatalogHistory } from "../domain/catalog/catalog-history.js";
import { latestEventUs, reschedule } from "../domain/periods/reschedule.js";
import { affectedFromUs, type CustomerSubscription, withSubscription } from "../domain/periods/subscription.js";
import { formatInstant } from "../domain/values/instant.js";
import type { Sql } from "../infra/db/database.js";
import { selectRows } from "../infra/db/rows.js";
import { changeAccounts } from "./change-accounts.js";
import { queueSubscriptionReplay } from "./replay-jobs.js";
import type { Runtime } from "./runtime.js";
import { saveSubscriptions } from "./subscription-rows.js";

export interface PutSubscription extends CustomerSubscription {
  /** True when the change reaches back to rated usage: it takes effect when the replay is promoted. */
  readonly pending: boolean;
  /** The replay that the change needs, for rated usage or for usage that had no plan or no charge. */
  readonly replayJobId: string | null;
}

/** Adds subscriptions, or replaces those with the same ids: a cancellation is the same subscription with an end. */
export function putSubscriptions(
  runtime: Runtime,
  tx: Sql,
  changes: readonly CustomerSubscription[],
  catalogs?: CatalogHistory,
): Promise<PutSubscription[]> {
  const customers = changes.map(({ customer }) => customer);
  const earliestUs = changes.reduce((earliest, { subscription }) => Math.min(earliest, subscription.startUs), Infinity);
  return changeAccounts(runtime, tx, { customers, fromUs: earliestUs - 1, catalogs }, async (journal, accounts) => {
    const planless = await latestPlanlessUs(tx, customers);
    const results: PutSubscription[] = [];
    const restated: CustomerSubscription[] = [];
    const applied = new Map<string, CustomerSubscription & { fromUs: number }>();
    for (const { customer, subscription } of changes) {
      const account = accounts.get(customer) as Account;
      const before = account.subscriptions.find(({ id }) => id === subscription.id);
      const fromUs = affectedFromUs(before, subscription) ?? Infinity;
      const pending = fromUs <= latestEventUs(account);
      const replays = pending || fromUs <= (planless.get(customer) ?? -Infinity);
      const replayJobId = replays
        ? await queueSubscriptionReplay(tx, { customer, fromUs, subscription }, journal.nowUs)
        : null;
      results.push({ customer, subscription, pending, replayJobId });
      // Stating a subscription as it stands overrules a change to it that is still waiting in a replay.
      if (fromUs === Infinity) restated.push({ customer, subscription });
      if (pending || fromUs === Infinity) continue;
      account.subscriptions = withSubscription(account.subscriptions, subscription);
      for (const period of account.periods) {
        period.terms = undefined;
        if (period.closedUs !== null && period.endUs > fromUs) journal.changedAfterClose.add(period);
      }
      reschedule(journal, account);
      applied.set(subscription.id, { customer, subscription, fromUs });
    }
    await saveSubscriptions(tx, restated);
    await storeSubscriptions(tx, [...applied.values()]);
    return results;
  });
}

/** Under the accounts' locks. It also tells the invoicer from when to open their periods again. */
export async function storeSubscriptions(
  tx: Sql,
  changes: readonly (CustomerSubscription & { readonly fromUs: number })[],
): Promise<void> {
  await saveSubscriptions(tx, changes);
  const { sql, params } = selectRows(changes, {
    customer: ["text", (change) => change.customer],
    from_at: ["timestamptz", (change) => formatInstant(change.fromUs)],
  });
  await tx.query(
    `update accounts a set opens_at = least(a.opens_at, c.from_at)
     from (select customer, min(from_at) as from_at from (${sql}) given group by customer) c where a.customer = c.customer`,
    params,
  );
}

/** The time of each customer's latest event that was unrated for want of a plan, or of a charge in it. */
async function latestPlanlessUs(tx: Sql, customers: readonly string[]): Promise<Map<string, number>> {
  const rows = await tx.query<{ customer: string; latest: number }>(
    `select customer, max(event_time) as latest from verdicts
     where status = 'unrated' and code in ('noPlan', 'noCatalog', 'noCharge') and customer = any($1::text[])
     group by customer`,
    [customers],
  );
  return new Map(rows.map(({ customer, latest }) => [customer, latest]));
}
