import { z } from "zod";
import { type Account, type Journal, periodAt, seedOf } from "../accounts/index.js";
import { customerInstant } from "../cycles/index.js";
import { currencySchema, nameSchema, positiveSchema, writtenTimeSchema } from "../documents/index.js";
import { walletCurrency } from "../wallet/index.js";
import type { Item } from "./item.js";
import { checkMoney, ownInvoice, refuseField, requestText } from "./own-invoice.js";

export const lineTextSchema = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(1000)
  .refine((text) => text.isWellFormed() && !text.includes("\0"), "must not hold a NUL or half of a surrogate pair");

export const oneOffRequestSchema = z.strictObject({
  id: nameSchema,
  amount: positiveSchema,
  description: lineTextSchema,
  currency: currencySchema.nullish().describe("By default that of the customer's plan, else the catalog's"),
  time: writtenTimeSchema.nullish().describe("By default now"),
  invoice: z.enum(["next", "now"]).default("next").describe("On the first open cycle from `time`, or on its own"),
});

export type OneOffRequest = z.output<typeof oneOffRequestSchema>;

/** Where no cycle is there to take it, it has an invoice of its own. */
export function oneOffOf(journal: Journal, account: Account, request: OneOffRequest): Item {
  const { catalogs, nowUs } = journal;
  const { id, amount, description } = request;
  const timeUs = request.time ? customerInstant(account.subscriptions, request.time) : nowUs;
  let cycle = periodAt(journal, account, timeUs);
  const billedIn = cycle?.currency ?? walletCurrency(catalogs, account, timeUs);
  const currency = request.currency ?? billedIn ?? refuseField("currency", "is required: the customer has no plan");
  if (cycle && currency !== billedIn) refuseField("currency", `the customer is billed in ${billedIn}, not ${currency}`);
  checkMoney("amount", amount, currency);
  while (cycle && cycle.closedUs !== null) cycle = periodAt(journal, account, cycle.endUs);
  const item = { kind: "oneOff", id } as const;
  const period =
    request.invoice === "next" && cycle?.currency === currency
      ? seedOf(cycle)
      : ownInvoice(journal, account, item, { kind: "oneOff", currency, fromUs: timeUs, toUs: timeUs + 1 });
  const { customer } = account;
  return { ...item, customer, amount, description, timeUs, createdUs: nowUs, period, request: requestText(request) };
}
