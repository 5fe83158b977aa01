import { z } from "zod";
import { nameSchema } from "../../../domain/documents/index.js";
import { listHeldDrafts } from "../../../store/invoicing/index.js";
import type { Needs } from "../../../store/needs.js";
import {
  listOverdue,
  overdueFilterSchema,
  overdueInvoiceSchema,
  overdueTotalSchema,
  totalOverdue,
} from "../../../store/payments/index.js";
import {
  deferrerSchema,
  earnerSchema,
  figureSchema,
  invoicePartSchema,
  listDeferrers,
  listEarners,
  listInvoiceParts,
  MAX_MONTHS,
  monthsSchema,
  readRevenue,
  revenueSchema,
  sliceSchema,
} from "../../../store/revenue/index.js";
import type { App } from "../app.js";
import { invoiceSchema } from "../invoice-schema.js";
import { decimalText, listOf, pageQuery } from "../schemas.js";

const heldDraftSchema = invoiceSchema
  .pick({
    id: true,
    customer: true,
    periodStart: true,
    periodEnd: true,
    currency: true,
    total: true,
    unratedEvents: true,
  })
  .extend({ reason: z.string() });

const AFTER_REVENUE =
  "It opens the figures that `GET /revenue` last gave, and answers 409 for a month that has none yet.";

export function addFinanceRoutes(app: App, runtime: Needs<"catalogs" | "clock" | "db">): void {
  const config = { scope: "read" } as const;

  app.get(
    "/revenue",
    {
      config,
      schema: {
        summary: "The journal's revenue by month, plan and charge, and what is deferred",
        description: `At most ${MAX_MONTHS} months. Ask again while the answer has \`progress\`.`,
        querystring: monthsSchema,
        response: { 200: revenueSchema },
      },
    },
    ({ query }) => readRevenue(runtime, query),
  );

  app.get(
    "/revenue/customers",
    {
      config,
      schema: {
        summary: "A month's revenue by customer, largest first",
        description: AFTER_REVENUE,
        querystring: pageQuery.extend(sliceSchema.shape),
        response: { 200: listOf(earnerSchema) },
      },
    },
    ({ query }) => listEarners(runtime.db, query),
  );

  app.get(
    "/revenue/invoices",
    {
      config,
      schema: {
        summary: "One customer's revenue in a month, by invoice and charge",
        description: AFTER_REVENUE,
        querystring: pageQuery.extend({ ...sliceSchema.shape, customer: nameSchema }),
        response: { 200: listOf(invoicePartSchema).extend({ total: decimalText.describe("Of all pages") }) },
      },
    },
    ({ query }) => listInvoiceParts(runtime.db, query),
  );

  app.get(
    "/revenue/deferred",
    {
      config,
      schema: {
        summary: "A month's deferred revenue by customer, largest balance first",
        description: AFTER_REVENUE,
        querystring: pageQuery.extend(figureSchema.shape),
        response: { 200: listOf(deferrerSchema) },
      },
    },
    ({ query }) => listDeferrers(runtime.db, query),
  );

  app.get(
    "/overdue-invoices",
    {
      config,
      schema: {
        summary: "List the invoices that are owed past their date, longest first",
        querystring: pageQuery.extend(overdueFilterSchema.shape),
        response: { 200: listOf(overdueInvoiceSchema) },
      },
    },
    ({ query }) => listOverdue(runtime, query),
  );

  app.get(
    "/overdue-invoices/totals",
    {
      config,
      schema: {
        summary: "What is overdue, by currency and age",
        response: { 200: z.object({ totals: z.array(overdueTotalSchema) }) },
      },
    },
    async () => ({ totals: await totalOverdue(runtime) }),
  );

  app.get(
    "/held-drafts",
    {
      config,
      schema: {
        summary: "List the drafts that will not be finalized by themselves, and why",
        querystring: pageQuery,
        response: { 200: listOf(heldDraftSchema).extend({ count: z.int() }) },
      },
    },
    ({ query }) => listHeldDrafts(runtime, query),
  );
}
