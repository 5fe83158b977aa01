import { z } from "zod";
import {
  type CatalogVersion,
  catalogSchema,
  readCatalog,
  standingDocument,
  withLines,
} from "../../../domain/catalog/index.js";
import { instantSchema, parseWith } from "../../../domain/documents/index.js";
import { formatOptionalInstant } from "../../../domain/values/index.js";
import { pageOf, readCursor } from "../../../infra/db/page.js";
import { applyCatalog, versionInEffect, versionNumbered } from "../../../store/catalog/index.js";
import type { Needs } from "../../../store/needs.js";
import type { App } from "../app.js";
import { instantText, listOf, pageQuery } from "../schemas.js";

const documentSchema = z.record(z.string(), z.unknown()).describe("The catalog as it was written");
const effectiveAt = instantText.nullable().describe("It applies to periods that start from then; null is all periods");

const versionSchema = z.object({
  version: z.int(),
  applied: z.boolean().describe("False for a version that only a replay has tried"),
  effectiveAt,
});

const wholeVersionSchema = versionSchema.extend({ catalog: documentSchema });

const applyQuery = z.strictObject({
  effective: instantSchema
    .optional()
    .describe("When its meters and prices take effect; by default now. A plain date is UTC"),
  base: z.coerce
    .number()
    .int()
    .min(0)
    .optional()
    .describe(
      "The last applied version when the edit began, or 0 for none. If another has been applied since, the answer is 409 `catalogConflict`",
    ),
});

const appliedSchema = z.object({
  version: z.int(),
  changed: z.boolean().describe("False when the catalog equals the version that is in effect at its date"),
  effectiveAt,
  scheduled: z
    .array(z.object({ version: z.int(), effectiveAt: instantText }))
    .readonly()
    .describe("The versions whose date is still to come"),
  keptPeriods: z
    .object({
      count: z.int(),
      first: z.array(z.object({ customer: z.string(), periodStart: instantText, catalogVersion: z.int() })).readonly(),
    })
    .describe("The open periods that keep an older version, until a replay that names this one"),
  subscriptions: z.object({ imported: z.int(), replayJobIds: z.array(z.string()).readonly() }),
});

export function addCatalogRoutes(
  app: App,
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
): void {
  const config = { scope: "read" } as const;

  app.get(
    "/catalog",
    { config, schema: { summary: "The catalog in effect", response: { 200: wholeVersionSchema } } },
    async () => {
      const history = await runtime.catalogs.load(runtime.db);
      const current = versionInEffect(history, runtime.clock.nowUs());
      return { ...summaryOf(current), catalog: standingDocument(history, current) };
    },
  );

  app.put(
    "/catalog",
    {
      config: { scope: "admin", body: "text" },
      // `readCatalog` checks the text against the same schema, and can name the line of each fault.
      validatorCompiler: () => (): boolean => true,
      schema: {
        summary: "Apply a catalog",
        consumes: ["application/json", "application/yaml"],
        querystring: applyQuery,
        body: catalogSchema,
        response: { 200: appliedSchema },
      },
    },
    ({ sentBody, query }) => {
      const { effective, base } = parseWith(applyQuery, query, "invalidRequest");
      const catalog = readCatalog(sentBody as string);
      return withLines(sentBody as string, () => applyCatalog(runtime, catalog, effective, base));
    },
  );

  app.get(
    "/catalog/versions",
    {
      config,
      schema: {
        summary: "List the versions",
        querystring: pageQuery.extend({ order: z.enum(["oldest", "newest"]).default("oldest") }),
        response: { 200: listOf(versionSchema) },
      },
    },
    async ({ query }) => {
      const after = readCursor(query.cursor, z.int());
      const { versions } = await runtime.catalogs.load(runtime.db);
      const later =
        query.order === "oldest"
          ? versions.filter(({ version }) => version > (after ?? 0))
          : versions.filter(({ version }) => version < (after ?? Infinity)).reverse();
      return pageOf(later.map(summaryOf), query.limit, ({ version }) => version);
    },
  );

  app.get(
    "/catalog/versions/:version",
    {
      config,
      schema: {
        summary: "One version of the catalog",
        params: z.object({ version: z.coerce.number().int() }),
        response: { 200: wholeVersionSchema },
      },
    },
    async ({ params }) => {
      const found = versionNumbered(await runtime.catalogs.load(runtime.db), params.version);
      return { ...summaryOf(found), catalog: found.catalog.document };
    },
  );
}

function summaryOf({ version, effectiveUs }: CatalogVersion): z.output<typeof versionSchema> {
  return { version, applied: effectiveUs !== null, effectiveAt: formatOptionalInstant(effectiveUs || null) };
}
