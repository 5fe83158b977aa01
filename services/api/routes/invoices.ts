import { z } from "zod";
import { nameSchema } from "../../../domain/documents/index.js";
import { getInvoice, listInvoices } from "../../../store/invoicing/index.js";
import type { Needs } from "../../../store/needs.js";
import type { App } from "../app.js";
import { invoiceSchema } from "../invoice-schema.js";
import { idParams, listOf, newestFirst, pageQuery } from "../schemas.js";

export function addInvoiceRoutes(app: App, runtime: Needs<"catalogs" | "db">): void {
  const config = { scope: "read" } as const;

  app.get(
    "/invoices",
    {
      config,
      schema: {
        summary: "List invoices by customer and period",
        querystring: pageQuery.extend({
          customer: nameSchema.optional(),
          status: invoiceSchema.shape.status.optional(),
          number: z.coerce
            .number("must be a whole number")
            .int("must be a whole number")
            .min(1, "must be at least 1")
            .optional(),
          order: newestFirst.describe("The latest period first, or with `status=final` the highest number"),
        }),
        response: { 200: listOf(invoiceSchema) },
      },
    },
    ({ query }) => listInvoices(runtime, query),
  );

  app.get(
    "/invoices/:id",
    { config, schema: { summary: "One invoice", params: idParams, response: { 200: invoiceSchema } } },
    ({ params }) => getInvoice(runtime, params.id),
  );
}
