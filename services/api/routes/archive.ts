import { z } from "zod";
import { instantSchema, nameSchema } from "../../../domain/documents/index.js";
import { MeterlineError } from "../../../domain/values/index.js";
import { archiveHistory, thaw } from "../../../store/archive/index.js";
import { archivedIn } from "../../../store/history/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";

const months = z.int().describe("Each is one customer's UTC month");

const runSchema = z.object({
  months,
  skipped: z.int().describe("Months that were in use, and wait for the next run"),
  files: z.int().describe("New files. A month that was only thawed needs none"),
  rows: z.object({ events: z.int(), facts: z.int(), replayed: z.int() }).describe("In the new files"),
});

const thawBody = z.strictObject({
  customer: nameSchema.optional(),
  from: instantSchema.optional().describe("The earliest event time"),
  to: instantSchema.optional().describe("The event time before which it ends"),
});

export function addArchiveRoutes(app: App, runtime: Runtime): void {
  app.post(
    "/history/archive",
    { schema: { summary: "Move what is past the retention into the archive now", response: { 200: runSchema } } },
    () => archiveHistory(runtime, { thawedForUs: 0 }),
  );

  app.post(
    "/history/thaw",
    {
      schema: {
        summary: "Put archived months back into history for a day",
        body: thawBody,
        response: { 200: z.object({ months, rows: z.int() }) },
      },
    },
    async ({ body: { customer, from, to } }) => {
      if (from !== undefined && to !== undefined && from >= to)
        throw new MeterlineError("invalidRequest", "from must be before to");
      const archived = await archivedIn(runtime.db, customer, { fromUs: from, toUs: to });
      return { months: archived.length, rows: await thaw(runtime, archived) };
    },
  );
}
