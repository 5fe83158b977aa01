import { earlierIdOf, type Invoice } from "../invoicing/index.js";
import { type Decimal, decimal, min } from "../values/index.js";
import { amountDue, type Settlement, type Standing, settledBy } from "./standing.js";

export const CREDIT_PREFIX = "credit:";

/** The invoices that this one takes something off, the one that it is against first. */
export function correctedIds({ corrects, lines }: Pick<Invoice, "corrects" | "lines">): string[] {
  const lowering = lines.filter(({ amount }) => decimal(amount) < 0n);
  const named = [corrects?.invoiceId, ...lowering.map(earlierIdOf)];
  return [...new Set(named.flatMap((id) => id ?? []))];
}

/** Moves an amount from a negative invoice to another. `name` tells it from other moves between the two. */
export function creditPair(name: string, fromId: string, toId: string, amount: Decimal, nowUs: number): Settlement[] {
  if (amount === 0n) return [];
  const side = (invoiceId: string, otherInvoiceId: string, signed: Decimal): Settlement => ({
    invoiceId,
    id: `${name}${otherInvoiceId}`,
    kind: "credit",
    amount: signed,
    otherInvoiceId,
    occurredUs: nowUs,
  });
  return [side(toId, fromId, amount), side(fromId, toId, -amount)];
}

/**
 * A negative invoice lowers what is still owed on those that it corrects, and the rest is owed to the customer. What a
 * void has given up was never paid, so credit for it only makes the void smaller.
 */
export function applyCredit(note: Standing, corrected: readonly Standing[], nowUs: number): Settlement[] {
  const settlements: Settlement[] = [];
  let left = -amountDue(note);
  for (const target of corrected) {
    if (target.customer !== note.customer || target.currency !== note.currency) continue;
    const voided = settledBy(target, "void");
    const amount = min(left, amountDue(target) + voided);
    if (amount <= 0n) continue;
    left -= amount;
    settlements.push(...creditPair(CREDIT_PREFIX, note.id, target.id, amount, nowUs));
    if (voided > 0n) {
      const id = `${CREDIT_PREFIX}void:${note.id}`;
      settlements.push({ invoiceId: target.id, id, kind: "void", amount: -min(amount, voided), occurredUs: nowUs });
    }
  }
  return settlements;
}
