import { z } from "zod";
import { instantSchema, nameSchema } from "../../../domain/documents/index.js";
import { REASONS, STATUSES } from "../../../domain/events/index.js";
import { formatInstant, MeterlineError } from "../../../domain/values/index.js";
import { archivedUntil, listEvents, listNewestEvents, partitionSchema } from "../../../store/history/index.js";
import type { Needs } from "../../../store/needs.js";
import type { App } from "../app.js";
import { gatherWhere, whereQuery } from "../property-query.js";
import { decimalText, instantText, listOf, newestFirst, pageQuery } from "../schemas.js";

const statusSchema = z.enum([...STATUSES, "pending"]);
const text = z.string().nullable();

const storedEventSchema = z
  .object({
    partition: z.int(),
    offset: z.int(),
    id: text,
    customer: text,
    type: text,
    source: text,
    time: instantText,
    arrivedAt: instantText,
    quantity: decimalText.nullable(),
    properties: z.record(z.string(), z.unknown()).nullable(),
    leases: z.record(z.string(), z.string()).nullable(),
    payloadBase64: text.describe("The first 64 KB of a record that is no event"),
    status: statusSchema,
    reason: text.describe("A stable code, unless the event is rated or pending"),
    message: text,
    revision: z.int().describe("Of the replay that gave the verdict; 0 for live rating"),
  })
  .meta({ id: "StoredEvent" });

const querystring = pageQuery.extend({
  customer: nameSchema.optional(),
  id: nameSchema.optional(),
  type: nameSchema.optional(),
  source: z.string().optional(),
  status: statusSchema.optional(),
  reason: z.enum(REASONS).optional(),
  partition: z.coerce.number().pipe(partitionSchema).optional(),
  offset: z.coerce.number().int().min(0).optional(),
  from: instantSchema.optional().describe("The earliest event time"),
  to: instantSchema.optional().describe("The event time before which the list ends"),
  where: whereQuery.optional(),
  order: newestFirst.describe("The last to arrive first. Without it, by partition and offset"),
});

const archivedSchema = z
  .string()
  .optional()
  .describe("With no `from` or `to`: the list may lack records before this time, which are in the archive");

export function addEventRoutes(app: App, { db }: Needs<"db">): void {
  app.get(
    "/events",
    {
      config: { scope: "read" },
      preValidation: gatherWhere,
      schema: {
        summary: "List records with their verdicts",
        querystring,
        response: { 200: listOf(storedEventSchema).extend({ archivedUntil: archivedSchema }) },
      },
    },
    async ({ query: { from, to, order, ...query } }) => {
      if (from !== undefined && to !== undefined && from >= to)
        throw new MeterlineError("invalidRequest", "from must be before to");
      const page = await (order ? listNewestEvents : listEvents)(db, { ...query, fromUs: from, toUs: to });
      const untilUs = (from ?? to) === undefined ? await archivedUntil(db, query.customer) : undefined;
      return untilUs === undefined ? page : { ...page, archivedUntil: formatInstant(untilUs) };
    },
  );
}
