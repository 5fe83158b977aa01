import type { LegalInvoice } from "../invoicing/index.js";
import { type Decimal, decimal, sumOf } from "../values/index.js";
import { fitsStripe, toStripeAmount } from "./stripe-amounts.js";

export const MAX_STRIPE_ITEMS = 250;
const MAX_DESCRIPTION_LENGTH = 500;

export interface StripeItem {
  readonly description: string;
  /** In Stripe's units. */
  readonly amount: number;
}

type Itemized = Pick<LegalInvoice, "currency" | "lines" | "number" | "taxes" | "taxGroups" | "totalWithTax">;

interface Item {
  readonly description: string;
  readonly amount: Decimal;
}

/**
 * They add up to `totalWithTax`. Each tax is an item, since Stripe would round a rate on each line. Lines past Stripe's
 * limit become one item, and so does the whole invoice if Stripe cannot state one of its lines.
 */
export function stripeItemsOf(invoice: Itemized): StripeItem[] {
  const { currency, number } = invoice;
  const names = new Map(invoice.taxGroups.flatMap(({ rates }) => rates.map(({ code, name }) => [code, name])));
  const itemsOf = (all: readonly { description: string; amount: string }[]): Item[] =>
    all.map(({ description, amount }) => ({ description, amount: decimal(amount) })).filter(({ amount }) => amount);
  const lines = itemsOf(invoice.lines);
  const taxes = itemsOf(
    invoice.taxes.map(({ code, percent, amount }) => ({
      description: `${names.get(code) ?? code} ${percent}%`,
      amount,
    })),
  );
  const room = MAX_STRIPE_ITEMS - taxes.length;
  if (lines.length > room) {
    const rest = lines.splice(Math.max(room - 1, 0));
    const description = `${rest.length} further lines of invoice ${number}`;
    lines.push({ description, amount: sumOf(rest, ({ amount }) => amount) });
  }
  const items = [...lines, ...taxes];
  const whole = { description: `Invoice ${number}`, amount: decimal(invoice.totalWithTax) };
  const fits =
    items.length <= MAX_STRIPE_ITEMS && [whole, ...items].every(({ amount }) => fitsStripe(amount, currency));
  return (fits ? items : [whole]).map(({ description, amount }) => ({
    description: [...description].slice(0, MAX_DESCRIPTION_LENGTH).join(""),
    amount: toStripeAmount(amount, currency),
  }));
}
