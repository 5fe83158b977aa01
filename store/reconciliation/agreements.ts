import type { Account } from "../../domain/accounts/index.js";
import type { Agreement, SubscriptionRow } from "../../domain/audit/index.js";
import { negotiatedSchema } from "../../domain/catalog/index.js";
import type { Subscription } from "../../domain/cycles/index.js";
import { grouped } from "../../domain/values/index.js";
import { loadSubscriptions } from "../accounts/index.js";
import { waitingSubscriptions } from "../replay/index.js";
import type { Page } from "./books.js";

/** What was agreed with one customer. */
export interface Agreed extends Agreement {
  /** The stored rows behind it, its payers' too. */
  readonly rows: readonly Subscription[];
  /** It and a payer get a change through a replay each, and one of those is not promoted yet. */
  readonly isMoving: boolean;
}

const payerIn = ({ negotiated }: Subscription): string | undefined =>
  (negotiated.member as { payer: string } | undefined)?.payer;

const plansOf = (rows: readonly Subscription[]): SubscriptionRow[] =>
  rows.flatMap((row) => (payerIn(row) === undefined ? { ...row, ...negotiatedSchema.parse(row.negotiated) } : []));

/** A member's cycles come from its payer's own subscriptions, and not from the copy that the rater goes by. */
export async function readAgreements({ tx, catalogs, accounts }: Page): Promise<(account: Account) => Agreed> {
  const versions = catalogs.versions.map(({ catalog, ...entry }) => ({ ...entry, spec: catalog.spec }));
  const payersOf = ({ subscriptions }: Account): string[] => [
    ...new Set(subscriptions.flatMap((row) => payerIn(row) ?? [])),
  ];
  const members = [...accounts.values()].filter((account) => payersOf(account).length > 0);
  const payers = [...new Set(members.flatMap(payersOf))];
  const stored = grouped(payers.length > 0 ? await loadSubscriptions(tx, payers) : [], ({ customer }) => customer);
  const customers = [...payers, ...members.map(({ customer }) => customer)];
  const waiting = new Set(
    (payers.length > 0 ? await waitingSubscriptions(tx, { customers }) : []).map(({ customer }) => customer),
  );
  const rowsOf = (payer: string): Subscription[] => (stored.get(payer) ?? []).map(({ subscription }) => subscription);
  return (account) => {
    const [{ customer, subscriptions }, own] = [account, payersOf(account)];
    const memberships = subscriptions.flatMap((row) => {
      const payer = payerIn(row);
      return payer === undefined ? [] : { ...row, payer, subscriptions: plansOf(rowsOf(payer)) };
    });
    return {
      versions,
      subscriptions: plansOf(subscriptions),
      memberships,
      rows: [...subscriptions, ...own.flatMap(rowsOf)],
      isMoving: own.length > 0 && [customer, ...own].some((name) => waiting.has(name)),
    };
  };
}
