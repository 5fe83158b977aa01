import { z } from "zod";
import {
  CHANGE_KINDS,
  catalogSchema,
  checkCatalog,
  readCatalog,
  STEP_KINDS,
  standingDocument,
  withLines,
  writeCatalog,
} from "../../../domain/catalog/index.js";
import { formatPath } from "../../../domain/documents/index.js";
import { formatInstant } from "../../../domain/values/index.js";
import {
  compareEdit,
  compareVersions,
  MAX_LISTED_CHANGES,
  versionInEffect,
  versionNumbered,
} from "../../../store/catalog/index.js";
import { queueReplay, reportJob } from "../../../store/replay/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { idempotencyHeaders, idempotent } from "../idempotent.js";
import { instantText } from "../schemas.js";
import { jobSchema } from "./replay.js";

const version = z.coerce.number().int();

const changeSchema = z
  .object({
    change: z.enum(CHANGE_KINDS).describe("A price has `moved` where it passed one that may match the same groups"),
    place: z
      .array(z.object({ kind: z.enum(STEP_KINDS), name: z.string() }))
      .readonly()
      .describe("From the top of the catalog down"),
    before: z.string().nullable().describe("For people"),
    after: z.string().nullable(),
  })
  .meta({ id: "CatalogChange" });

const changesSchema = z.object({
  from: z.int().nullable().describe("Null where no version was in force"),
  count: z.int(),
  changes: z.array(changeSchema).readonly().describe(`The first ${MAX_LISTED_CHANGES}`),
});

const textSchema = z.object({
  text: z.string().describe("YAML, without the comments and anchors of the file. Empty where no catalog is applied"),
  base: z.int().describe("The last version that was applied, or 0. Give it to `PUT /catalog`"),
  scheduled: z.array(z.object({ version: z.int(), effectiveAt: instantText })),
});

const checkedSchema = z.object({
  problems: z.array(z.object({ line: z.int().nullable(), path: z.string().nullable(), message: z.string() })),
  base: textSchema.shape.base,
  subscriptions: z.int().describe("How many it lists. Applying it imports them"),
  difference: changesSchema.nullable().describe("From the catalog in effect. Null where there are problems"),
});

/** `readCatalog` checks the text against the body's schema, and can name the line of each fault. */
const asText = { validatorCompiler: () => (): boolean => true };
const catalogBody = { consumes: ["application/json", "application/yaml"], body: catalogSchema };

export function addCatalogEditingRoutes(app: App, runtime: Runtime): void {
  const { catalogs, clock, db } = runtime;
  const config = { scope: "read" } as const;

  app.get(
    "/catalog/changes",
    {
      config,
      schema: {
        summary: "What differs in meaning between two versions",
        querystring: z.object({
          from: version.optional().describe("By default the one that was in force when `to` came"),
          to: version.optional().describe("By default the one in effect"),
        }),
        response: { 200: changesSchema.extend({ to: z.int() }) },
      },
    },
    async ({ query }) => {
      const history = await catalogs.load(db);
      const to = query.to === undefined ? versionInEffect(history, clock.nowUs()) : versionNumbered(history, query.to);
      return { to: to.version, ...compareVersions(history, to, query.from) };
    },
  );

  app.get(
    "/catalog/text",
    {
      config,
      schema: {
        summary: "The catalog as text to edit",
        querystring: z.object({ version: version.optional().describe("By default the catalog in effect") }),
        response: { 200: textSchema },
      },
    },
    async ({ query }) => {
      const [history, nowUs] = [await catalogs.load(db), clock.nowUs()];
      const scheduled = history.scheduled(nowUs);
      const asked = query.version === undefined ? history.inEffect(nowUs) : versionNumbered(history, query.version);
      // An edit of a scheduled version must not undo the settings that were applied since.
      const stands = asked && (query.version === undefined || scheduled.includes(asked));
      const document = stands ? standingDocument(history, asked) : asked?.catalog.document;
      return {
        text: document ? writeCatalog(document) : "",
        base: history.current?.version ?? 0,
        scheduled: scheduled.map((entry) => ({
          version: entry.version,
          effectiveAt: formatInstant(entry.effectiveUs as number),
        })),
      };
    },
  );

  app.post(
    "/catalog/check",
    {
      config: { ...config, body: "text" },
      ...asText,
      schema: {
        summary: "A catalog's faults by line, or else what it would change",
        description: "It stores nothing. Only trying or applying a catalog checks it against the subscriptions.",
        ...catalogBody,
        response: { 200: checkedSchema },
      },
    },
    async ({ sentBody }) => {
      const history = await catalogs.load(db);
      const { catalog, faults } = checkCatalog(sentBody as string);
      return {
        problems: faults.map(({ line, path, message }) => ({ line, path: path && formatPath(path), message })),
        base: history.current?.version ?? 0,
        subscriptions: catalog?.spec.subscriptions.length ?? 0,
        difference: catalog ? compareEdit(history, catalog, clock.nowUs()) : null,
      };
    },
  );

  app.post(
    "/catalog/trials",
    {
      config: { scope: "admin", body: "text" },
      ...asText,
      schema: {
        summary: "Find what a catalog would have billed in each customer's last whole cycle",
        description: "It answers with a replay that changes no bill, and cannot be promoted.",
        ...catalogBody,
        headers: idempotencyHeaders,
        response: { 202: jobSchema },
      },
    },
    async (request, reply) => {
      const text = request.sentBody as string;
      const catalog = readCatalog(text);
      const trial = { trialAtUs: clock.nowUs(), dryRun: true, reason: "What would it have billed last cycle?" };
      const job = await withLines(text, () =>
        idempotent(runtime, request, async (tx) => reportJob(tx, await queueReplay(runtime, tx, trial, catalog))),
      );
      return reply.code(202).send(job);
    },
  );
}
