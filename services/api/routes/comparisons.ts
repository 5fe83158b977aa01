import { z } from "zod";
import { COMPARISON_LIMITS, comparisonSchema, theirInvoiceSchema } from "../../../domain/comparison/index.js";
import { nonNegativeSchema } from "../../../domain/documents/index.js";
import { compareInvoices } from "../../../store/comparison/index.js";
import type { Needs } from "../../../store/needs.js";
import type { App } from "../app.js";

export const comparisonBody = z.object({
  invoices: z.array(theirInvoiceSchema).min(1).max(COMPARISON_LIMITS.invoices),
  tolerance: nonNegativeSchema.prefault("0.01").describe("The largest difference that agrees, in each currency"),
  onlyListed: z.boolean().default(false).describe("Leaves out our invoices that have no counterpart"),
});

export function addComparisonRoutes(app: App, runtime: Needs<"catalogs" | "db">): void {
  app.post(
    "/comparisons",
    {
      config: { scope: "read" },
      bodyLimit: COMPARISON_LIMITS.bytes,
      schema: {
        summary: "Compare another system's invoices with ours, by customer, period and line",
        description: "It stores nothing. The body may have 20 MB.",
        body: comparisonBody,
        response: { 200: comparisonSchema },
      },
    },
    (request) => compareInvoices(runtime, request.body),
  );
}
