import { z } from "zod";
import {
  ACCOUNTS,
  CAUSES,
  FOCUS_COLUMNS,
  FOCUS_NUMBERS,
  formatMonth,
  monthSchema,
} from "../../../domain/accounting/index.js";
import { nameSchema } from "../../../domain/documents/index.js";
import { closeMonth, isClosed, readFocus, readJournal } from "../../../store/accounting/index.js";
import type { Thawer } from "../../../store/archive/index.js";
import type { Needs } from "../../../store/needs.js";
import type { App } from "../app.js";
import { decimalText, instantText } from "../schemas.js";
import { CSV, csvStream, jsonStream } from "../streamed-rows.js";

const monthQuery = z.object({ month: monthSchema.describe("Such as 2026-03"), customer: nameSchema.optional() });

const entrySchema = z
  .object({
    date: z.iso.date().describe("In UTC"),
    account: z.enum(ACCOUNTS),
    currency: z.string(),
    debit: decimalText,
    credit: decimalText,
    customer: z.string(),
    invoice: z
      .string()
      .nullable()
      .describe("Its id, which a draft has too. Null for a grant, or what a tree's member earns"),
    cause: z.enum(CAUSES),
  })
  .meta({ id: "JournalEntry" });

const journalSchema = z.object({ month: z.string(), closed: z.boolean(), entries: z.array(entrySchema) });
const csv = { "text/csv": { schema: z.string() } };

export function addJournalRoutes(app: App, runtime: Needs<"catalogs"> & Thawer): void {
  const config = { scope: "read" } as const;

  app.get(
    "/journal",
    {
      config,
      schema: {
        summary: "A month of the double-entry journal, by customer and date",
        description: "The whole month is streamed in one answer.",
        querystring: monthQuery.extend({ format: z.enum(["json", "csv"]).default("json") }),
        response: {
          200: { description: "The entries", content: { "application/json": { schema: journalSchema }, ...csv } },
        },
      },
    },
    async ({ query }, reply) => {
      const entries = readJournal(runtime, query);
      if (query.format === "csv") {
        return reply
          .type(CSV)
          .send((await csvStream(entries, entrySchema.keyof().options, ["debit", "credit"])) as never);
      }
      const members = { month: formatMonth(query.month), closed: await isClosed(runtime.db, query.month) };
      return reply.type("application/json").send((await jsonStream(members, "entries", entries)) as never);
    },
  );

  app.post(
    "/journal/close",
    {
      schema: {
        summary: "Close a month of the journal, and every month before it",
        description: "It is safe to repeat. A month that has not ended gets 409 `periodNotEnded`.",
        body: monthQuery.pick({ month: true }),
        response: { 200: z.object({ month: z.string(), closedAt: instantText }) },
      },
    },
    ({ body }) => closeMonth(runtime, body.month),
  );

  app.get(
    "/exports/focus",
    {
      config,
      schema: {
        summary: "Usage and cost as FOCUS 1.2, for the periods that start in a month",
        querystring: monthQuery,
        response: { 200: { description: "A row for each line and tax of the invoices and drafts", content: csv } },
      },
    },
    async ({ query }, reply) =>
      reply.type(CSV).send((await csvStream(readFocus(runtime, query), FOCUS_COLUMNS, FOCUS_NUMBERS)) as never),
  );
}
