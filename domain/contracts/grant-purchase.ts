import type { Account, Grant, Journal } from "../accounts/index.js";
import type { Item } from "./item.js";
import { checkMoney, ownInvoice, refuseField } from "./own-invoice.js";

/** What a grant is bought for, on an invoice of its own. */
export function grantPurchaseOf(journal: Journal, account: Account, { id, paid, currency, createdUs }: Grant): Item {
  if (!paid) refuseField("paid", "must be above 0 with invoice: true");
  checkMoney("paid", paid, currency);
  const item = { kind: "grant", id } as const;
  const period = ownInvoice(journal, account, item, {
    kind: "advance",
    currency,
    fromUs: createdUs,
    toUs: createdUs + 1,
  });
  const description = `Prepaid credit ${id}`;
  return {
    ...item,
    customer: account.customer,
    amount: paid,
    description,
    timeUs: createdUs,
    createdUs,
    period,
    request: "",
  };
}
