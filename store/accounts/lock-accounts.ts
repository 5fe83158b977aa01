import { randomInt } from "node:crypto";
import { type Account, newAccount } from "../../domain/accounts/index.js";
import type { Sql } from "../../infra/db/database.js";
import { arrayOf } from "../../infra/db/rows.js";
import type { Needs } from "../needs.js";
import { type AccountLimits, type AccountNeeds, createAccounts, loadAccounts } from "./account-rows.js";
import { LIVE_BOOK } from "./period-rows.js";

/**
 * An account, and the token written to its row when it was loaded. Whoever loads an account to change it writes a new
 * token, so a copy in memory is current for as long as its token is the row's.
 */
export interface HeldAccount {
  readonly account: Account;
  readonly holder: number;
}

/** Where copies are kept between transactions. `take` removes the copy: it comes back only after a commit. */
export interface AccountCopies {
  has(customer: string): boolean;
  take(customer: string): HeldAccount | undefined;
}

const NO_HOLDER = -1;

/** Locks accounts in sorted order, creating the new ones, and loads those that have no current copy. */
export async function lockAccounts(
  { environment, clock }: Needs<"clock" | "environment">,
  tx: Sql,
  needs: AccountNeeds,
  copies?: AccountCopies,
  limits?: AccountLimits,
): Promise<Map<string, HeldAccount>> {
  const held = new Map<string, HeldAccount>();
  const holder = randomInt(1, 2 ** 48 - 1);
  const nowUs = clock.nowUs();
  const unknown = [...needs.keys()].filter((customer) => !copies?.has(customer));
  for (const customer of await createAccounts(tx, environment.key, unknown, nowUs, holder)) {
    held.set(customer, { account: newAccount(environment.key, customer, nowUs), holder });
  }
  const existing = [...needs.keys()].filter((customer) => !held.has(customer));
  if (existing.length === 0) return held;

  const rows = await tx.query<{ customer: string; holder: number; set_aside: string | null }>(
    // Each is looked up by index: the planner would rather read some thousands of accounts to find a hundred.
    `select a.* from (select unnest($1::text::text[]) collate "C" order by 1) given(customer), lateral (
       select customer, holder, set_aside from accounts where customer = given.customer for no key update) a`,
    [arrayOf(existing)],
  );
  const stale = new Map<string, number>();
  for (const row of rows) {
    const copy = copies?.take(row.customer);
    const fromUs = needs.get(row.customer) as number;
    if (copies && row.set_aside !== null) {
      // The rater needs nothing of it but the reason, and its stored state may be what cannot be read.
      const account = { ...newAccount(environment.key, row.customer, nowUs), setAside: row.set_aside };
      held.set(row.customer, { account, holder: NO_HOLDER });
    } else if (copy?.holder === row.holder && copy.account.loadedFromUs <= fromUs) held.set(row.customer, copy);
    else stale.set(row.customer, fromUs);
  }
  if (stale.size > 0) {
    await tx.query("update accounts set holder = $1 where customer = any($2::text[])", [holder, [...stale.keys()]]);
    for (const [customer, account] of await loadAccounts(tx, stale, LIVE_BOOK, limits))
      held.set(customer, { account, holder });
  }
  if (held.size < needs.size) {
    // A copy outlived its row, as after a database restore. Without the copies, the retry creates the accounts.
    for (const customer of existing) copies?.take(customer);
    throw new Error("An account that was in memory is not in the database");
  }
  return held;
}

export function accountsOf(held: ReadonlyMap<string, HeldAccount>): Map<string, Account> {
  return new Map([...held].map(([customer, { account }]) => [customer, account]));
}
