import { z } from "zod";
import { nameSchema, writtenTimeSchema } from "../../../domain/documents/index.js";
import { readMargin } from "../../../store/margin/index.js";
import type { Needs } from "../../../store/needs.js";
import type { App } from "../app.js";
import { decimalText } from "../schemas.js";

const querystring = z.object({
  from: writtenTimeSchema.optional().describe("Event time. A plain date is midnight in each customer's time zone"),
  to: writtenTimeSchema.optional(),
  groupBy: z
    .string()
    .default("")
    .transform((names) => [...new Set(names.split(",").map((name) => name.trim()))].filter((name) => name !== ""))
    .describe("With commas: `customer`, `month`, `charge`, and properties in a charge's `groupBy`"),
  customer: nameSchema.optional(),
});

const marginSchema = z
  .object({
    group: z.record(z.string(), z.string().nullable()),
    currency: z.string(),
    revenue: decimalText.describe("Usage as it is billed, after discounts and before credit"),
    cost: decimalText,
    margin: decimalText,
  })
  .meta({ id: "Margin" });

export function addMarginRoutes(app: App, runtime: Needs<"catalogs" | "db">): void {
  app.get(
    "/margin",
    {
      config: { scope: "read" },
      schema: {
        summary: "What usage earns and costs, by group",
        querystring,
        response: {
          200: z.object({
            data: z.array(marginSchema),
            erasedCycles: z
              .int()
              .optional()
              .describe("Where there are any: the cycles with usage that are left out, since they are erased"),
          }),
        },
      },
    },
    ({ query }) => readMargin(runtime, query),
  );
}
