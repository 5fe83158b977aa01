import type { Account, Journal } from "../../domain/accounts/index.js";
import { InvalidDocument } from "../../domain/documents/index.js";
import type { TopUpRequest } from "../../domain/notifications/index.js";
import { formatDecimal, formatInstant, MeterlineError, SECOND_US } from "../../domain/values/index.js";
import { walletCurrency } from "../../domain/wallet/index.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts } from "../accounts/index.js";
import { isPayer } from "../contracts/index.js";
import { settlerOf } from "../invoicing/index.js";
import type { Needs } from "../needs.js";
import { followTopUps, loadTopUpRules, saveTopUpRules } from "../notifications/index.js";

type Runtime = Needs<"catalogs" | "clock" | "config" | "db" | "environment">;

const RULES_PER_STEP = 200;

/** The public form. */
export interface TopUpRuleView {
  readonly below: string;
  readonly amount: string;
  readonly currency: string;
  readonly due: boolean;
}

export async function getTopUpRule(db: Sql, customer: string): Promise<TopUpRuleView> {
  const [rule] = await loadTopUpRules(db, [customer]);
  if (rule === undefined) throw new MeterlineError("notFound", `The customer ${customer} has no top-up rule`);
  const { below, amount, currency, fall } = rule;
  return { below: formatDecimal(below), amount: formatDecimal(amount), currency, due: fall !== null };
}

/** It creates the account if need be. New terms are no new fall: a wallet that stays low is not told again. */
export function setTopUpRule(runtime: Runtime, customer: string, request: TopUpRequest): Promise<TopUpRuleView> {
  return withAccounts(runtime, [customer], async (tx, journal, accounts) => {
    const { catalogs, nowUs } = journal;
    const { below, amount } = request;
    const currency = request.currency ?? walletCurrency(catalogs, accounts[0] as Account, nowUs);
    if (currency === undefined) {
      const message = "is required: the customer has no plan, and the catalog names no currency";
      throw new InvalidDocument("invalidRequest", [{ path: ["currency"], message }]);
    }
    await followTopUps(tx, journal, accounts);
    const [earlier] = await loadTopUpRules(tx, [customer]);
    if (earlier?.below !== below || earlier.amount !== amount || earlier.currency !== currency) {
      const fall = earlier?.fall ?? null;
      await saveTopUpRules(tx, [{ customer, currency, below, amount, createdUs: nowUs, fall, checkUs: null }]);
      await followTopUps(tx, journal, accounts);
    }
    return getTopUpRule(tx, customer);
  });
}

export async function removeTopUpRule(runtime: Runtime, customer: string): Promise<void> {
  if ((await loadTopUpRules(runtime.db, [customer])).length === 0) return;
  await withAccounts(runtime, [customer], (tx) => tx.query("delete from top_up_rules where customer = $1", [customer]));
}

/** Looks at some of the wallets that a start, an expiry or a new cycle has changed. True when there may be more. */
export async function checkDueTopUps(runtime: Runtime): Promise<boolean> {
  const due = await runtime.db.query<{ customer: string; settles: boolean }>(
    `select customer, settles from top_up_rules join accounts using (customer)
     where check_at <= $1 and set_aside is null order by check_at limit ${RULES_PER_STEP}`,
    [formatInstant(runtime.clock.nowUs())],
  );
  const customers: string[] = [];
  for (const { customer, settles } of due) {
    if (settles && (await isPayer(runtime.db, customer))) await checkPayer(runtime, customer);
    else customers.push(customer);
  }
  if (customers.length > 0) await withAccounts(runtime, customers, followTopUps);
  return due.length === RULES_PER_STEP;
}

/** No member's usage reaches its payer's account before the close, so the tree's drafts are read, for a tenth of the time at most. */
async function checkPayer(runtime: Runtime, payer: string): Promise<void> {
  const { db, clock } = runtime;
  const startedUs = clock.nowUs();
  const grants = (await db.transaction((tx) => settlerOf(runtime, tx, payer), { snapshot: true }))?.grants() ?? [];
  const nextUs = startedUs + Math.max(10 * (clock.nowUs() - startedUs), 2 * SECOND_US);
  await withAccounts(runtime, [payer], (tx, journal, accounts) =>
    followTopUps(tx, journal, accounts, { grants, nextUs }),
  );
}

function withAccounts<Result>(
  runtime: Runtime,
  customers: readonly string[],
  work: (tx: Sql, journal: Journal, accounts: readonly Account[]) => Promise<Result>,
): Promise<Result> {
  return runtime.db.transaction((tx) =>
    changeAccounts(runtime, tx, { customers, fromUs: runtime.clock.nowUs() }, (journal, accounts) =>
      work(tx, journal, [...accounts.values()]),
    ),
  );
}
