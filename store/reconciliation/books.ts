import type { Period } from "../../domain/accounts/period.js";
import type { CatalogHistory } from "../../domain/catalog/catalog-history.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts } from "../account-rows.js";
import type { Runtime } from "../runtime.js";
import { type Context, sumFacts } from "./fact-sums.js";
import { type Horizon, readHorizon } from "./horizon.js";
import type { Scope } from "./scope.js";

/** What the checks share, all read in the snapshot `tx`. */
export interface Books {
  readonly tx: Sql;
  readonly scope: Scope;
  readonly catalogs: CatalogHistory;
  readonly horizon: Horizon;
  /** Those that overlap the scope's window, with their counters. */
  readonly periods: readonly Period[];
  readonly contexts: readonly Context[];
}

export async function openBooks(runtime: Runtime, tx: Sql, scope: Scope): Promise<Books> {
  const { from = 0, to = Infinity, customer } = scope;
  const catalogs = await runtime.catalogs.load(tx);
  const horizon = await readHorizon(tx);
  const customers =
    customer === undefined ? await tx.query<{ customer: string }>("select customer from accounts") : [{ customer }];
  const accounts = await loadAccounts(tx, new Map(customers.map((row) => [row.customer, from])));
  const periods = [...accounts.values()].flatMap((account) => account.periods.filter(({ startUs }) => startUs < to));

  // From here on whole tables are joined. After a bulk load they have no statistics, and a nested loop takes hours.
  if (customer === undefined) await tx.query("set local enable_nestloop = off");
  await tx.query("set local work_mem = '64MB'");
  return { tx, scope, catalogs, horizon, periods, contexts: await sumFacts(tx, horizon, scope) };
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
