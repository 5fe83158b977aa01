import { Temporal } from "temporal-polyfill";
import { z } from "zod";
import { percentSchema } from "../documents/index.js";
import { wordingSchema } from "../parties/index.js";

export const DEFAULT_DUE_IN = "P30D";
const MAX_DUE_DAYS = 3660;

export const taxSchema = z.strictObject({
  name: wordingSchema.optional().describe("As invoices print it. By default its code"),
  percent: percentSchema.describe("19 is 19%"),
});

function isPaymentTerm(text: string): boolean {
  try {
    const days = Temporal.Duration.from(text).total({ unit: "days", relativeTo: "2000-01-01" });
    return days >= 0 && days <= MAX_DUE_DAYS;
  } catch {
    return false;
  }
}

export const dueInSchema = z
  .string()
  .refine(isPaymentTerm, "must be an ISO 8601 duration of at most ten years, such as P30D")
  .describe("From an invoice's issue to its due date");
