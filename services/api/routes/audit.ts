import { z } from "zod";
import { instantSchema } from "../../../domain/documents/index.js";
import { listActs } from "../../../store/acts/index.js";
import type { Needs } from "../../../store/needs.js";
import type { App } from "../app.js";
import { instantText, listOf, pageQuery } from "../schemas.js";

const state = z.record(z.string(), z.unknown()).nullable();
const changeSchema = z.object({
  target: z.string().describe("`KIND:ID`, such as `grant:welcome`"),
  customer: z.string().nullable(),
  before: state.describe("Null where it was created"),
  after: state.describe("Null where it was removed"),
});

const entrySchema = z
  .object({
    id: z.string(),
    time: instantText,
    actor: z.string().describe("The key's name"),
    keyId: z.string().nullable(),
    action: z.string(),
    ...changeSchema.shape,
    changes: z.array(changeSchema).readonly().describe("Each thing that it changed"),
    moreChanges: z.int().describe("How many writes `changes` leaves out. Those that `target` matches are listed first"),
  })
  .meta({ id: "AuditEntry" });

const auditQuery = pageQuery.extend({
  target: z.string().optional().describe("`KIND:ID` or an id. A customer or an invoice stands for all that is its own"),
  actor: z.string().optional().describe("A key's name or id"),
  action: z.string().optional().describe("Such as `grant.revoke`, or `grant` for all of that kind"),
  from: instantSchema.optional(),
  to: instantSchema.optional(),
});

export function addAuditRoutes(app: App, runtime: Needs<"catalogs" | "db">): void {
  const { data: entries, next } = listOf(entrySchema).shape;
  app.get(
    "/audit",
    {
      config: { scope: "read" },
      schema: {
        summary: "List who changed what, newest first",
        querystring: auditQuery,
        response: { 200: z.object({ entries, next }) },
      },
    },
    async ({ query }) => {
      const page = await listActs(runtime, query);
      return { entries: page.data, next: page.next };
    },
  );
}
