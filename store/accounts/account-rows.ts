import { type Account, accountId, type Journal } from "../../domain/accounts/index.js";
import { formatInstant } from "../../domain/values/index.js";
import { later, type Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import {
  BUDGETS_OF_ACCOUNT,
  budgetsFrom,
  type StoredBudgets,
  saveBudgetUsage,
  saveLeaseUsage,
} from "../enforcement/index.js";
import { queueAlertChecks } from "../notifications/index.js";
import { loadGrants, saveGrants } from "./grant-rows.js";
import { saveLines } from "./line-rows.js";
import { LIVE_BOOK, loadPeriods, savePeriods } from "./period-rows.js";
import { loadSubscriptions } from "./subscription-rows.js";

/** Customer → the earliest time that the caller will ask about. */
export type AccountNeeds = ReadonlyMap<string, number>;

/** Customer → the latest end of the periods to load. The caller asks about no later time, and keeps no copy. */
export type AccountLimits = ReadonlyMap<string, number>;

/**
 * Reads the accounts that exist, taking no lock: use a snapshot, or `lockAccounts`. In a replay's book they have the
 * live subscriptions, that book's periods, and no grants.
 */
export async function loadAccounts(
  db: Sql,
  needs: AccountNeeds,
  book = LIVE_BOOK,
  limits?: AccountLimits,
): Promise<Map<string, Account>> {
  const accounts = new Map<string, Account>();
  if (needs.size === 0) return accounts;
  const customers = [...needs.keys()];
  type Row = Pick<Account, "id" | "customer" | "createdUs" | "revision" | "setAside" | "settles" | "erasedBeforeUs"> & {
    budgets: StoredBudgets;
  };
  const rows = await db.query<Row>(
    `select id, customer, created_at as "createdUs", revision, set_aside as "setAside", settles,
            coalesce((select before_at from erasures e where e.customer = accounts.customer), 'epoch') as "erasedBeforeUs",
            ${BUDGETS_OF_ACCOUNT} as budgets
     from accounts where customer = any($1::text[]) order by customer`,
    [customers],
  );
  for (const { id, customer, createdUs, revision, setAside, erasedBeforeUs, settles, budgets } of rows) {
    const loadedFromUs = needs.get(customer) as number;
    accounts.set(customer, {
      id,
      customer,
      createdUs,
      revision,
      setAside,
      erasedBeforeUs,
      settles,
      subscriptions: [],
      grants: [],
      budgets: budgetsFrom(budgets),
      periods: [],
      loadedFromUs,
    });
  }
  if (accounts.size === 0) return accounts;
  for (const { customer, subscription } of await loadSubscriptions(db, customers)) {
    accounts.get(customer)?.subscriptions.push(subscription);
  }
  await loadPeriods(db, book, accounts, limits);
  if (book === LIVE_BOOK) {
    const periodIds = [...accounts.values()].flatMap(({ periods }) => periods.map(({ id }) => id));
    for (const grant of await loadGrants(db, customers, periodIds)) accounts.get(grant.customer)?.grants.push(grant);
  }
  return accounts;
}

/**
 * The accounts of these periods, with what it takes to bill them: they, the closed ones that they carry corrections for
 * and, where the customer has money that periods share, the same for every open one.
 */
export async function loadForBills(
  db: Sql,
  periods: readonly { id: string; customer: string }[],
): Promise<{ accounts: Map<string, Account>; limits: AccountLimits }> {
  // `offset 0` makes each join a lookup by index, whatever the statistics say.
  const rows = await db.query<{ customer: string; fromUs: number; untilUs: number; shares: boolean }>(
    `with sharing as (
       select customer from grants where customer = any($2::text[]) and period_id is null
       union select customer from accounts where customer = any($2::text[]) and settles),
     wanted as (
       select p.* from unnest($1::uuid[]) given(id), lateral (
         select id, customer, start_at, end_at from periods where book = 0 and id = given.id offset 0) p
       union select id, customer, start_at, end_at from periods
       where book = 0 and closed_at is null and customer = any(array(select customer from sharing)))
     select customer, min(start_at) as "fromUs", max(end_at) as "untilUs", customer in (select * from sharing) as shares
     from (select customer, start_at, end_at from wanted
           union all select p.* from wanted, lateral (
             select customer, start_at, end_at from periods where book = 0 and billed_in = wanted.id offset 0) p) needed
     group by customer`,
    [periods.map(({ id }) => id), [...new Set(periods.map(({ customer }) => customer))]],
  );
  const needs = new Map(rows.map(({ customer, fromUs }) => [customer, fromUs]));
  const limits = new Map(rows.filter(({ shares }) => !shares).map(({ customer, untilUs }) => [customer, untilUs]));
  return { accounts: await loadAccounts(db, needs, LIVE_BOOK, limits), limits };
}

/** Creates the accounts that do not exist, in sorted order, and returns their customers. They are locked until commit. */
export async function createAccounts(
  tx: Sql,
  environmentKey: string,
  customers: readonly string[],
  nowUs: number,
  holder = 0,
): Promise<string[]> {
  const createdAt = formatInstant(nowUs);
  const rows = await insertRows<string, { customer: string }>(
    tx,
    "accounts",
    customers.toSorted(),
    {
      customer: ["text", (customer) => customer],
      id: ["uuid", (customer) => accountId(environmentKey, customer)],
      created_at: ["timestamptz", () => createdAt],
      holder: ["bigint", () => holder],
    },
    "on conflict do nothing returning customer",
  );
  return rows.map(({ customer }) => customer);
}

/** Stores the state that the journal changed. Its facts are the caller's to store, in the same transaction. */
export async function saveState(tx: Sql, journal: Journal, book = LIVE_BOOK): Promise<void> {
  await savePeriods(later(tx), book, [...journal.periods]);
  await saveLines(later(tx), book, [...journal.lines]);
  await saveGrants(later(tx), [...journal.grants]);
  await saveLeaseUsage(tx, journal);
  await saveBudgetUsage(tx, journal);
  if (book === LIVE_BOOK) await queueAlertChecks(tx, journal);
}
