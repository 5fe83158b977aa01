import { type Account, Journal } from "../../domain/accounts/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { followLevels } from "../../domain/gauges/index.js";
import type { Sql } from "../../infra/db/database.js";
import { storedLevels } from "../gauges/index.js";
import { homeLane, lockLane, writeFacts } from "../lanes/index.js";
import type { Needs } from "../needs.js";
import { type AccountLimits, type AccountNeeds, saveState } from "./account-rows.js";
import { accountsOf, lockAccounts } from "./lock-accounts.js";

export interface AccountChange {
  /** At least one. The facts go to the first one's home lane. Accounts that do not exist are created. */
  readonly customers: readonly string[];
  /** Periods that end by this time are not loaded. By default all are. A map gives each customer a time. */
  readonly fromUs?: number | AccountNeeds;
  readonly limits?: AccountLimits;
  /** Only for the transaction that is adding a catalog version. */
  readonly catalogs?: CatalogHistory;
}

/**
 * The write path for everything but the rater's batches. It locks the home lane, then the accounts, runs `work`, and
 * stores what the journal holds, with its facts in the outbox. Call it once in a transaction, before other locks.
 */
export async function changeAccounts<Result>(
  runtime: Needs<"catalogs" | "clock" | "config" | "environment">,
  tx: Sql,
  { customers, fromUs = 0, limits, catalogs }: AccountChange,
  work: (journal: Journal, accounts: ReadonlyMap<string, Account>) => Result | Promise<Result>,
): Promise<Result> {
  const lane = await lockLane(tx, await homeLane(tx, customers[0] ?? ""));
  const history = catalogs ?? (await runtime.catalogs.load(tx));
  const needs = typeof fromUs === "number" ? new Map(customers.map((customer) => [customer, fromUs])) : fromUs;
  const held = await lockAccounts(runtime, tx, needs, undefined, limits);
  const journal = new Journal(history, runtime.clock.nowUs());
  const result = await work(journal, accountsOf(held));
  await followLevels(journal, storedLevels(tx));
  await saveState(tx, journal);
  await writeFacts(runtime, tx, lane, journal);
  return result;
}
