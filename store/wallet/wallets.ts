import { type Account, type Grant, Journal, newAccount, openPeriod, periodAt } from "../../domain/accounts/index.js";
import { grantPurchaseOf } from "../../domain/contracts/index.js";
import { formatDecimal, MeterlineError } from "../../domain/values/index.js";
import {
  balanceOf,
  type GrantRequest,
  type GrantView,
  giveGrant,
  grantView,
  revoke,
  walletCurrency,
} from "../../domain/wallet/index.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts, loadAccounts } from "../accounts/index.js";
import { addItem, findItem, isPayer } from "../contracts/index.js";
import { recallInTree } from "../enforcement/index.js";
import { settlerOf } from "../invoicing/index.js";
import type { Needs } from "../needs.js";
import { followTopUps } from "../notifications/index.js";

export interface WalletQuery {
  readonly customer: string;
  /** By default the customer's own. */
  readonly currency?: string;
}

export interface Wallet {
  readonly balance: string;
  /** Of the balance. Null where neither a plan, the catalog nor a grant names one. */
  readonly currency: string | null;
  /** In every currency, in the order in which they pay. A plan's credit is listed until its period ends. */
  readonly grants: readonly GrantView[];
}

type Changing = Needs<"catalogs" | "clock" | "config" | "environment">;

/** It creates the account if need be. Call it first in its transaction. */
export function createGrant(runtime: Changing, tx: Sql, customer: string, request: GrantRequest): Promise<GrantView> {
  return changeGrant(runtime, tx, customer, async (journal, account) => {
    const isRepeat = account.grants.some(({ id }) => id === request.id);
    const grant = giveGrant(journal, account, request);
    if (!isRepeat && request.invoice) await addItem(tx, journal, account, grantPurchaseOf(journal, account, grant));
    if (isRepeat && !request.invoice !== !(await findItem(tx, { customer, kind: "grant", id: grant.id }))) {
      throw new MeterlineError("grantConflict", `The customer has a grant ${grant.id} with other terms`);
    }
    return grant;
  });
}

/** Gateways give back what they had leased against it. Call it first in its transaction. */
export async function revokeGrant(runtime: Changing, tx: Sql, customer: string, id: string): Promise<GrantView> {
  const view = await changeGrant(runtime, tx, customer, (journal, account) => revoke(journal, account, id));
  await recallInTree(tx, customer);
  return view;
}

/** The top-up rule sees the balance on both sides of the change, since time may have moved it since its last look. */
function changeGrant(
  runtime: Changing,
  tx: Sql,
  customer: string,
  change: (journal: Journal, account: Account) => Grant | Promise<Grant>,
): Promise<GrantView> {
  const wanted = { customers: [customer], fromUs: runtime.clock.nowUs() };
  return changeAccounts(runtime, tx, wanted, async (journal, accounts) => {
    const account = accounts.get(customer) as Account;
    await followTopUps(tx, journal, [account]);
    const grant = await change(journal, account);
    await followTopUps(tx, journal, [account]);
    return grantView(grant, journal.nowUs);
  });
}

export function getWallet(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  query: WalletQuery,
): Promise<Wallet> {
  return runtime.db.transaction(
    async (tx) => {
      const nowUs = runtime.clock.nowUs();
      const { account, currency } = await loadWallet(runtime, tx, query, nowUs);
      const all = await standingGrants(runtime, tx, account);
      const grants = all.filter(({ amount }) => amount > 0n).map((grant) => grantView(grant, nowUs));
      return { balance: formatDecimal(balanceOf(all, currency ?? "", nowUs)), currency, grants };
    },
    { snapshot: true },
  );
}

/** A payer's have also paid for its tree's drafts, for which there is no transaction until the close. */
export async function standingGrants(runtime: Needs<"catalogs">, tx: Sql, account: Account): Promise<Grant[]> {
  const pays = account.settles && (await isPayer(tx, account.customer));
  const shared = pays ? (await settlerOf(runtime, tx, account.customer))?.grants() : undefined;
  return account.grants.map((grant) => shared?.find(({ id }) => id === grant.id) ?? grant);
}

/** The account is a copy, which has its plan's credit even if no usage has opened the running period. */
export async function loadWallet(
  runtime: Needs<"catalogs" | "environment">,
  tx: Sql,
  { customer, currency }: WalletQuery,
  nowUs: number,
): Promise<{ account: Account; currency: string | null }> {
  const stored = (await loadAccounts(tx, new Map([[customer, nowUs]]))).get(customer);
  const account = stored ?? newAccount(runtime.environment.key, customer, nowUs);
  const journal = new Journal(await runtime.catalogs.load(tx), nowUs);
  const period = periodAt(journal, account, nowUs);
  if (period) openPeriod(journal, period);
  if (!stored && account.grants.length === 0) throw new MeterlineError("notFound", `There is no customer ${customer}`);
  const own = walletCurrency(journal.catalogs, account, nowUs) ?? account.grants[0]?.currency;
  return { account, currency: currency ?? own ?? null };
}
