import { type Journal, type Period, seedOf, sidesOf } from "../accounts/index.js";
import type { Item } from "../contracts/index.js";
import { type Decimal, decimal, derivedId, sumOf } from "../values/index.js";
import type { Invoice, InvoiceLine } from "./invoice.js";

const OF_USAGE: readonly InvoiceLine["kind"][] = ["usage", "discount", "credit", "commitment", "threshold"];

/** What a cycle's draft asks for usage, after discounts, credit, commitments and its threshold invoices so far. */
export function unbilledIn({ lines }: Invoice): Decimal {
  return sumOf(lines, ({ kind, corrects, amount }) => (OF_USAGE.includes(kind) && !corrects ? decimal(amount) : 0n));
}

export function countThresholds(cycle: Period): number {
  return sidesOf(cycle).filter(({ kind }) => kind === "threshold").length;
}

/** The cycle's next threshold invoice. */
export function thresholdOf({ nowUs }: Journal, cycle: Period, amount: Decimal): Item {
  const id = `${cycle.id}:${countThresholds(cycle) + 1}`;
  return {
    customer: cycle.account.customer,
    kind: "threshold",
    id,
    amount,
    description: "Usage so far",
    timeUs: Math.min(Math.max(nowUs, cycle.startUs), cycle.endUs),
    createdUs: nowUs,
    period: { ...seedOf(cycle), id: derivedId("threshold", id), kind: "threshold", cycleId: cycle.id },
    request: "",
  };
}
