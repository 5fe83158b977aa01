import type { Account, Grant, Journal } from "../../domain/accounts/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { stepTopUp, stepTreeTopUp, type TopUpRule } from "../../domain/notifications/index.js";
import { decimal, formatDecimal, formatInstant, formatOptionalInstant } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { upsertRows } from "../../infra/db/rows.js";
import { isPayer } from "../contracts/index.js";
import type { Image } from "../ledger/index.js";
import { type Notification, queueWebhooks } from "./webhook-deliveries.js";

type RuleRow = Omit<TopUpRule, "below" | "amount" | "fall"> &
  Record<"below" | "amount" | "balance", string> & { fall: string | null };

/** A recovery finds none: it takes their falls from the ledger, and does not work them out again. */
export async function loadTopUpRules(db: Sql, customers: readonly string[]): Promise<TopUpRule[]> {
  const rows = await db.query<RuleRow>(
    `select customer, currency, below, amount, created_at as "createdUs", fall, balance, check_at as "checkUs"
     from top_up_rules
     where customer = any($1::text[]) and current_setting('meterline.recovering', true) is distinct from 'on'`,
    [customers],
  );
  return rows.map(({ fall, balance, ...row }) => ({
    ...row,
    below: decimal(row.below),
    amount: decimal(row.amount),
    fall: fall === null ? null : { key: fall, balance: decimal(balance) },
  }));
}

/** Under the accounts' locks. */
export function saveTopUpRules(tx: Sql, rules: readonly TopUpRule[]): Promise<void> {
  return upsertRows(
    tx,
    "top_up_rules",
    rules,
    { customer: ["text", (rule) => rule.customer] },
    {
      currency: ["text", (rule) => rule.currency],
      below: ["numeric", (rule) => formatDecimal(rule.below)],
      amount: ["numeric", (rule) => formatDecimal(rule.amount)],
      created_at: ["timestamptz", (rule) => formatInstant(rule.createdUs)],
      fall: ["text", ({ fall }) => fall?.key ?? null],
      balance: ["numeric", ({ fall }) => fall && formatDecimal(fall.balance)],
      check_at: ["timestamptz", (rule) => formatOptionalInstant(rule.checkUs)],
    },
  );
}

/** A payer's grants with what its members' drafts draw, which are read before its lock, and when to read them again. */
export interface TreeWallet {
  readonly grants: readonly Grant[];
  readonly nextUs: number;
}

/** Under the accounts' locks. A fall and its webhook are stored together, so a crash loses neither. */
export async function followTopUps(
  tx: Sql,
  journal: Journal,
  accounts: readonly Account[],
  tree?: TreeWallet,
): Promise<void> {
  if (accounts.length === 0) return;
  const byCustomer = new Map(accounts.map((account) => [account.customer, account]));
  const changed: TopUpRule[] = [];
  const notifications: Notification[] = [];
  for (const stored of await loadTopUpRules(tx, [...byCustomer.keys()])) {
    const account = byCustomer.get(stored.customer) as Account;
    if (tree === undefined && account.settles && (await isPayer(tx, account.customer))) {
      if (stored.checkUs === null) changed.push({ ...stored, checkUs: journal.nowUs });
      continue;
    }
    const rule = tree
      ? { ...stepTreeTopUp(journal, account, stored, tree.grants), checkUs: tree.nextUs }
      : stepTopUp(journal, account, stored);
    if (rule.fall !== stored.fall || rule.checkUs !== stored.checkUs) changed.push(rule);
    if (rule.fall !== stored.fall) notifications.push(...noticeOf(rule));
  }
  await saveTopUpRules(tx, changed);
  await queueWebhooks(tx, journal.catalogs, notifications, journal.nowUs);
}

/** For the accounts whose grants were changed by their periods' usage or terms. */
export async function followDraws(tx: Sql, journal: Journal): Promise<void> {
  if (journal.grants.size === 0) return;
  const funded = new Set([...journal.grants].map(({ customer }) => customer));
  const accounts = new Set([...journal.periods].map(({ account }) => account));
  for (const { period } of journal.lines) accounts.add(period.account);
  await followTopUps(
    tx,
    journal,
    [...accounts].filter(({ customer }) => funded.has(customer)),
  );
}

function noticeOf({
  customer,
  currency,
  below,
  amount,
  fall,
}: Omit<TopUpRule, "createdUs" | "checkUs">): Notification[] {
  if (fall === null) return [];
  const figures = { balance: formatDecimal(fall.balance), below: formatDecimal(below), amount: formatDecimal(amount) };
  return [{ type: "wallet.topUpDue", key: fall.key, data: { customer, currency, ...figures } }];
}

/** Queues again, under their ids, the notices of the falls in these rows from the ledger. */
export function redoTopUps(tx: Sql, catalogs: CatalogHistory, rows: readonly Image[], nowUs: number): Promise<void> {
  const notices = rows.flatMap((row) => {
    const { customer, currency, below, amount, fall, balance } = row as Omit<RuleRow, "createdUs" | "checkUs">;
    const fell = fall === null ? null : { key: fall, balance: decimal(balance) };
    return noticeOf({ customer, currency, below: decimal(below), amount: decimal(amount), fall: fell });
  });
  return queueWebhooks(tx, catalogs, notices, nowUs);
}

/** After a recovery, which has changed wallets unseen. */
export async function checkEveryTopUp(tx: Sql): Promise<void> {
  await tx.query("update top_up_rules set check_at = 'epoch'");
}
