import type { Account, Journal } from "../../domain/accounts/index.js";
import { type Item, type OneOffRequest, oneOffOf, placeItem, requestText } from "../../domain/contracts/index.js";
import { formatInstant, formatMoney, MeterlineError } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts } from "../accounts/index.js";
import type { Needs } from "../needs.js";
import { findItem, itemsOf, saveItem } from "./item-rows.js";

export interface OneOffView {
  readonly id: string;
  readonly customer: string;
  readonly amount: string;
  readonly currency: string;
  readonly description: string;
  readonly time: string;
  /** Null in an account tree, where it is on the payer's next. */
  readonly invoiceId: string | null;
  readonly createdAt: string;
}

/** Under the account's lock. */
export async function addItem(tx: Sql, journal: Journal, account: Account, item: Item): Promise<void> {
  placeItem(journal, account, item);
  await saveItem(tx, item);
}

/** It creates the account if need be. Call it first in its transaction. */
export function addOneOff(
  runtime: Needs<"catalogs" | "clock" | "config" | "environment">,
  tx: Sql,
  customer: string,
  request: OneOffRequest,
): Promise<OneOffView> {
  return changeAccounts(runtime, tx, { customers: [customer] }, async (journal, accounts) => {
    const earlier = await findItem(tx, { customer, kind: "oneOff", id: request.id });
    if (earlier?.request === requestText(request)) return viewOf(earlier);
    if (earlier) throw new MeterlineError("chargeConflict", `The customer has a charge ${request.id} with other terms`);
    const account = accounts.get(customer) as Account;
    const item = oneOffOf(journal, account, request);
    await addItem(tx, journal, account, item);
    return viewOf(item);
  });
}

export async function listOneOffs(db: Sql, customer: string): Promise<OneOffView[]> {
  return (await itemsOf(db, customer, "oneOff")).map(viewOf);
}

function viewOf({ id, customer, amount, description, timeUs, createdUs, period }: Item): OneOffView {
  const { currency, kind, payer } = period;
  const invoiceId = kind === "cycle" && payer !== null ? null : period.id;
  const times = { time: formatInstant(timeUs), createdAt: formatInstant(createdUs) };
  return { id, customer, amount: formatMoney(amount, currency), currency, description, invoiceId, ...times };
}
