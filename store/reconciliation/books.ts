import type { Account, Period } from "../../domain/accounts/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { grouped } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts, noSuchCustomer } from "../accounts/index.js";
import {
  ALL_TIME,
  type ArchivedMonth,
  type Audit,
  archivedAmong,
  archivedUntil,
  type Context,
  historyIn,
} from "../history/index.js";
import type { Needs } from "../needs.js";
import { type Horizon, readHorizon } from "./horizon.js";
import type { Scope } from "./scope.js";

/** What the checks share, all read in the snapshot `tx`. */
export interface Books {
  readonly tx: Sql;
  readonly scope: Scope;
  readonly catalogs: CatalogHistory;
  readonly horizon: Horizon;
  readonly audit: Audit;
  /** From this time on, history has every row of the scope's customers. Undefined where it lacks none. */
  readonly archivedUntilUs: number | undefined;
}

/** The books of some customers, which are all that is in memory at one time. */
export interface Page extends Books {
  /** In the database's order. One whose row in `accounts` is lost has facts, and no account. */
  readonly customers: readonly string[];
  readonly accounts: ReadonlyMap<string, Account>;
  /** Those that overlap the scope's window, with their counters: by customer, then by start. */
  readonly periods: readonly Period[];
  readonly contexts: readonly Context[];
  /** By customer. */
  readonly archived: ReadonlyMap<string, readonly ArchivedMonth[]>;
}

export async function openBooks(runtime: Needs<"catalogs">, tx: Sql, scope: Scope): Promise<Books> {
  const catalogs = await runtime.catalogs.load(tx);
  const horizon = await readHorizon(tx);
  const audit = historyIn(tx).audit(
    scope,
    horizon.lanes.map(({ offset }) => offset),
  );
  if (scope.customer !== undefined && !(await audit.knows(scope.customer))) throw noSuchCustomer(scope.customer);
  // From here on whole tables are joined. After a bulk load they have no statistics, and a nested loop takes hours.
  if (scope.customer === undefined) await tx.query("set local enable_nestloop = off");
  await tx.query("set local work_mem = '64MB'");
  await tx.query("set local cursor_tuple_fraction = 1");
  return { tx, scope, catalogs, horizon, audit, archivedUntilUs: await archivedUntil(tx, scope.customer) };
}

/** For a check that goes by time and not by period. Undefined where all of the scope lies before that time. */
export function auditFrom({ tx, scope, horizon, audit }: Books, fromUs = 0): Audit | undefined {
  if (fromUs <= (scope.from ?? 0)) return audit;
  if (fromUs >= (scope.to ?? Infinity)) return undefined;
  return historyIn(tx).audit(
    { ...scope, from: fromUs },
    horizon.lanes.map(({ offset }) => offset),
  );
}

/** Whether history may lack some of its events or facts. */
export function isArchived({ archived }: Page, { account, startUs, endUs }: Period): boolean {
  return archived.get(account.customer)?.some(({ fromUs, toUs }) => fromUs < endUs && startUs < toUs) ?? false;
}

/** A page ends with the customer who brings it to `pageRows` accounts, periods and contexts of facts. */
export async function* pagesOf(books: Books, pageRows: number): AsyncGenerator<Page> {
  const { tx, scope, audit } = books;
  const sizes = await audit.customers();
  for (;;) {
    const customers: string[] = [];
    let rows = 0;
    await sizes.read(({ customer, size }) => {
      if (rows >= pageRows) return false;
      rows += size;
      return customers.push(customer);
    });
    if (customers.length === 0) return;
    const accounts = await loadAccounts(tx, new Map(customers.map((customer) => [customer, scope.from ?? 0])));
    const periods = customers.flatMap((customer) =>
      (accounts.get(customer)?.periods ?? [])
        .filter(({ startUs }) => startUs < (scope.to ?? Infinity))
        .sort((a, b) => a.startUs - b.startUs),
    );
    const spans = books.archivedUntilUs === undefined ? [] : customers.map((customer) => ({ customer, ...ALL_TIME }));
    const archived = grouped(await archivedAmong(tx, spans), ({ customer }) => customer);
    yield { ...books, customers, accounts, periods, archived, contexts: await audit.contexts(customers) };
  }
}
