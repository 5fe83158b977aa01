import { z } from "zod";
import { compileCatalog, readCatalog } from "../../../domain/catalog/index.js";
import { currencySchema } from "../../../domain/documents/index.js";
import { STATUSES } from "../../../domain/events/index.js";
import { JOB_STATUSES, replaySchema, requestOf, voidRequestOf, voidSchema } from "../../../domain/replay/index.js";
import type { JsonObject } from "../../../domain/values/index.js";
import {
  controlJob,
  listChangedEvents,
  listJobs,
  queueJob,
  queueReplay,
  reportDiff,
  reportJob,
  reportMovers,
} from "../../../store/replay/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { idempotencyHeaders, idempotent } from "../idempotent.js";
import { decimalText, instantText, listOf, pageQuery } from "../schemas.js";

const status = z.enum(JOB_STATUSES);
const identity = z.object({ customer: z.string(), source: z.string(), type: z.string(), id: z.string() });
const voidedTotal = z.object({
  currency: z.string(),
  amount: decimalText.describe("Off the bills, before credit"),
  credit: decimalText.describe("The part of it that wallets had paid"),
});
export const jobSchema = z.object({
  jobId: z.string(),
  kind: z.enum(["replay", "void", "subscription", "trial"]),
  status,
  revision: z.int(),
  dryRun: z.boolean(),
  catalogVersion: z.int().nullable().describe("Null where each period keeps its prices"),
  customer: z.string().nullable(),
  from: instantText.nullable(),
  to: instantText.nullable(),
  eventCode: z.string().nullable(),
  offsets: z.record(z.string(), z.int()).nullable(),
  reason: z.string().nullable(),
  progress: z.object({ events: z.int(), accounts: z.int(), compared: z.int(), promoted: z.int(), failed: z.int() }),
  cursor: z.array(z.object({ partition: z.int(), from: z.int(), next: z.int(), until: z.int() })).readonly(),
  namedEvents: z.int().nullable().describe("Of a void by identity: how many different ones it names"),
  unknownEvents: z.array(identity).readonly().describe("Of a void: the identities that no event has"),
  filter: z
    .object({ type: z.string(), source: z.string(), where: z.record(z.string(), z.array(z.string()).readonly()) })
    .partial()
    .nullable()
    .describe("Of a void by filter"),
  voided: z
    .object({ events: z.int(), totals: z.array(voidedTotal).readonly() })
    .nullable()
    .describe("Of a void: what it takes off. It is complete once the job is `ready` or `promoted`"),
  error: z.string().nullable(),
  createdAt: instantText,
  updatedAt: instantText,
});

const verdict = z.object({ status: z.enum(STATUSES), reason: z.string().nullable() });
const changedEvents = listOf(
  identity.extend({ partition: z.int(), offset: z.int(), time: instantText, before: verdict, after: verdict }),
);
const change = z.object({ currency: z.string(), before: decimalText, after: decimalText, difference: decimalText });
const figures = z.object({ quantity: decimalText, exactAmount: decimalText, amount: decimalText });
const lineDiff = z.object({
  id: z.string(),
  kind: z.string(),
  charge: z.string().nullable(),
  group: z.record(z.string(), z.string().nullable()),
  priceFrom: instantText.nullable(),
  before: figures,
  after: figures,
});
const periodDiff = z.object({
  customer: z.string(),
  invoiceId: z.string(),
  periodStart: instantText,
  periodEnd: instantText,
  closed: z.boolean().describe("The difference is then billed as an adjustment, in a later period"),
  ...change.shape,
  lines: z.array(lineDiff).readonly(),
});
const diffSchema = listOf(periodDiff).extend({
  status,
  totals: z.array(change.extend({ periods: z.int() })).readonly(),
  events: changedEvents.extend({ count: z.int() }).describe("The first page of /replay/{jobId}/events"),
});

const bound = z.number().nullable();
const moversSchema = listOf(change.omit({ currency: true }).extend({ customer: z.string() })).extend({
  spread: z
    .array(z.object({ fromPercent: bound, toPercent: bound, customers: z.int() }))
    .readonly()
    .describe("How many customers' bills change by each share. Null is no bound"),
});

const requestSchema = replaySchema.safeExtend({
  openOnly: z.boolean().optional().describe("Leave closed periods alone"),
});

const SUMMARIES = {
  promote: "Promote a dry run that is ready",
  cancel: "Stop a replay; the accounts already promoted stay so",
  resume: "Go on with a cancelled or failed replay",
} as const;

export function addReplayRoutes(app: App, runtime: Runtime): void {
  const { db, clock } = runtime;
  const [read, admin] = [{ scope: "read" }, { scope: "admin" }] as const;
  const params = z.object({ jobId: z.string() });
  const queued = { headers: idempotencyHeaders, response: { 202: jobSchema } };

  app.post(
    "/replay",
    { config: admin, schema: { summary: "Rate past events again", body: requestSchema, ...queued } },
    async (request, reply) => {
      const { body } = request;
      const { catalog: given } = body;
      const catalog = typeof given === "string" ? readCatalog(given) : given && compileCatalog(given as JsonObject);
      const asked = { ...requestOf(body), openOnly: body.openOnly };
      const job = await idempotent(runtime, request, async (tx) =>
        reportJob(tx, await queueReplay(runtime, tx, asked, catalog ?? body.catalogVersion)),
      );
      return reply.code(202).send(job);
    },
  );

  app.post(
    "/events/void",
    {
      config: admin,
      schema: { summary: "Take events off the bill, by identity or by filter", body: voidSchema, ...queued },
    },
    async (request, reply) => {
      const job = await idempotent(runtime, request, async (tx) =>
        reportJob(tx, await queueJob(tx, voidRequestOf(request.body), null, clock.nowUs())),
      );
      return reply.code(202).send(job);
    },
  );

  const querystring = pageQuery.extend({ status: status.optional() });
  app.get(
    "/replay",
    {
      config: read,
      schema: { summary: "List replays, newest first", querystring, response: { 200: listOf(jobSchema) } },
    },
    ({ query }) => listJobs(db, query),
  );

  app.get(
    "/replay/:jobId",
    { config: read, schema: { summary: "A replay and its progress", params, response: { 200: jobSchema } } },
    (request) => reportJob(db, request.params.jobId),
  );

  const paged = { params, querystring: pageQuery };
  app.get(
    "/replay/:jobId/diff",
    {
      config: read,
      schema: { summary: "The periods that change, largest first", ...paged, response: { 200: diffSchema } },
    },
    (request) => reportDiff(db, request.params.jobId, request.query),
  );

  app.get(
    "/replay/:jobId/customers",
    {
      config: read,
      schema: {
        summary: "The customers whose bills change in one currency, largest change first",
        params,
        querystring: pageQuery.extend({ currency: currencySchema }),
        response: { 200: moversSchema },
      },
    },
    (request) => reportMovers(db, request.params.jobId, request.query),
  );

  app.get(
    "/replay/:jobId/events",
    {
      config: read,
      schema: { summary: "The events whose verdict changes", ...paged, response: { 200: changedEvents } },
    },
    (request) => listChangedEvents(db, request.params.jobId, request.query),
  );

  for (const action of ["promote", "cancel", "resume"] as const) {
    app.post(
      `/replay/:jobId/${action}`,
      { config: admin, schema: { summary: SUMMARIES[action], params, response: { 200: jobSchema } } },
      async (request) => {
        await controlJob(runtime, request.params.jobId, action);
        return reportJob(db, request.params.jobId);
      },
    );
  }
}
