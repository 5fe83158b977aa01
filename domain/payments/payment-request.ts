import { z } from "zod";
import { decimalSchema, InvalidDocument, instantSchema, nameSchema } from "../documents/index.js";
import { type Decimal, formatMoney, MeterlineError, roundMoney } from "../values/index.js";
import { CREDIT_PREFIX } from "./apply-credit.js";
import { amountDue, isVoid, type Settlement, type Standing, settledBy } from "./standing.js";

/** Of the ids of the settlements that Stripe has told of. */
export const STRIPE_PREFIX = "stripe:";

export const paymentRequestSchema = z.strictObject({
  id: nameSchema
    .refine(
      (id) => !id.startsWith(STRIPE_PREFIX) && !id.startsWith(CREDIT_PREFIX),
      `must not start with ${STRIPE_PREFIX} or ${CREDIT_PREFIX}`,
    )
    .describe("Unique among the invoice's payments"),
  amount: decimalSchema
    .refine((amount) => amount !== 0n, "must not be 0")
    .describe("With tax. Negative for money that went back to the customer"),
  time: instantSchema.nullish().describe("When it was paid; by default now"),
});

export type PaymentRequest = z.output<typeof paymentRequestSchema>;

/** The payment to add, or the one that the same request added before. */
export function takePayment(standing: Standing, { id, amount, time }: PaymentRequest, nowUs: number): Settlement {
  const earlier = standing.settlements.find((each) => each.id === id);
  if (earlier) {
    if (earlier.amount === amount && earlier.occurredUs === (time ?? earlier.occurredUs)) return earlier;
    throw new MeterlineError("paymentConflict", `The invoice has a payment ${id} with another amount or time`);
  }
  if (isVoid(standing)) throw new MeterlineError("invoiceVoid", "The invoice is void, and takes no payment");
  const message = faultOf(standing, amount);
  if (message) throw new InvalidDocument("invalidPayment", [{ path: ["amount"], message }]);
  return { invoiceId: standing.id, id, kind: "payment", amount, occurredUs: time ?? nowUs };
}

/** An amount may settle what is due, or take back what was paid, and no more. */
function faultOf(standing: Standing, amount: Decimal): string | undefined {
  const { currency } = standing;
  if (roundMoney(amount, currency) !== amount) return `has more decimals than ${currency} has`;
  const [due, paid] = [amountDue(standing), settledBy(standing, "payment")];
  const fits = (limit: Decimal): boolean => (amount > 0n ? amount <= limit : amount >= limit);
  if (fits(due) || fits(-paid)) return undefined;
  const figures = `${formatMoney(due, currency)} ${currency} is due, and ${formatMoney(paid, currency)} was paid`;
  return `must settle no more than is due, or take back no more than was paid: ${figures}`;
}
