import { z } from "zod";
import { nameSchema } from "../../domain/documents/index.js";
import { identityKey } from "../../domain/events/index.js";
import type { Fact } from "../../domain/facts/index.js";
import { decimal, formatDecimal, formatInstant, isUuid, parseInstant } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { historyIn, type Placed, type PublishedPlace, type ReplayedPlace } from "../history/index.js";
import type { Needs } from "../needs.js";
import { carriedLevels, carriedSchema } from "./carried-levels.js";
import { type FactFilter, select } from "./explain-selection.js";

const id = z.string().toLowerCase().refine(isUuid, "must be a UUID");

export const factFilterSchema = z.object({
  customer: nameSchema.optional(),
  invoice: id.optional().describe("The facts that are billed in this invoice"),
  line: id.optional().describe("The id of an invoice's line"),
  rawEventId: nameSchema.optional().describe("An event's own id"),
  revision: z.coerce.number().pipe(z.int32().min(0)).optional().describe("0 is live rating before any replay"),
});

export const evidenceSchema = z.object({
  published: z
    .boolean()
    .describe("False for a replay's per-event fact, which explains a correction and is never added up"),
  walletTransactions: z.array(
    z.object({
      id: z.string(),
      kind: z.enum(["debit", "refund"]),
      grantId: z.string(),
      amount: z.string().describe("What it adds to the balance"),
      time: z.string(),
    }),
  ),
  rawEvent: z
    .object({
      partition: z.int(),
      offset: z.int(),
      id: z.string().nullable(),
      type: z.string().nullable(),
      source: z.string().nullable(),
      time: z.string(),
      arrivedAt: z.string(),
      quantity: z.string().nullable(),
      properties: z.record(z.string(), z.unknown()).nullable(),
      status: z.string(),
      reason: z.string().nullable(),
    })
    .nullable()
    .describe("Null where no event caused the fact, or the event is not stored"),
  carried: carriedSchema
    .optional()
    .describe("On a page's first fact with no event of a gauge's line: the levels that were set before the line began"),
});

type Evidence = z.output<typeof evidenceSchema>;
type PlacedFact = Placed<PublishedPlace | ReplayedPlace>;
export type ExplainedFact = Fact & Evidence;

const place = z.int().min(0);
const cursorSchema = z.union([z.tuple([place, place]), z.tuple([id, z.int32(), place])]);
const FIRST_REPLAYED: ReplayedPlace = ["00000000-0000-0000-0000-000000000000", 0, 0];

/**
 * The published facts that match. Where the filter names a revision or an event, the per-event facts of promoted replays
 * follow them. Otherwise they are left out, so that the list adds up to what was billed.
 */
export function explainFacts(
  runtime: Needs<"catalogs" | "config" | "db" | "environment">,
  query: FactFilter & PageRequest,
): Promise<Page<ExplainedFact>> {
  const after = readCursor(query.cursor, cursorSchema) ?? ([0, 0] as const);
  const wanted = query.limit + 1;
  return runtime.db.transaction(
    async (tx) => {
      const selection = await select(tx, query);
      if (selection === undefined) return { data: [], next: null };
      const { facts } = historyIn(tx);
      const rows: PlacedFact[] = after.length === 2 ? await facts.published(selection, after, wanted) : [];
      if (rows.length < wanted && (query.rawEventId !== undefined || (query.revision ?? 0) > 0)) {
        rows.push(
          ...(await facts.replayed(selection, after.length === 3 ? after : FIRST_REPLAYED, wanted - rows.length)),
        );
      }
      const { data, next } = pageOf(rows, query.limit, (row) => [...row.place]);
      return { data: await withEvidence(runtime, tx, data), next };
    },
    { snapshot: true },
  );
}

function replayedFactOf({ config, environment }: Needs<"config" | "environment">, fact: Fact): Fact {
  const { externalCustomerId: customer, source, eventCode, rawEventId } = fact;
  const idempotencyKey = identityKey({ customer, source: source ?? "", type: eventCode ?? "", id: rawEventId ?? "" });
  return { ...fact, idempotencyKey, tenantId: config.tenantId, environmentKey: environment.key };
}

async function withEvidence(
  runtime: Needs<"catalogs" | "config" | "environment">,
  tx: Sql,
  rows: readonly PlacedFact[],
): Promise<ExplainedFact[]> {
  const facts = rows.map(({ fact, place }): ExplainedFact => {
    const published = place.length === 2;
    return {
      ...(published ? fact : replayedFactOf(runtime, fact)),
      published,
      walletTransactions: [],
      rawEvent: null,
    };
  });
  const paying = facts.flatMap(({ published, externalCustomerId: customer, lineId, lane, sequence }) =>
    published && lineId !== null ? { customer, lineId, lane, sequence } : [],
  );
  const byPlace = new Map(
    facts.filter(({ published }) => published).map((fact) => [`${fact.lane} ${fact.sequence}`, fact]),
  );
  for (const { lane, sequence, id, grantId, amount, timeUs } of await historyIn(tx).wallet.ofFacts(paying)) {
    const change = -decimal(amount);
    byPlace.get(`${lane} ${sequence}`)?.walletTransactions.push({
      id: String(id),
      kind: change < 0n ? "debit" : "refund",
      grantId,
      amount: formatDecimal(change),
      time: formatInstant(timeUs),
    });
  }
  const caused = facts.filter(({ offset }) => offset !== null);
  const events = await historyIn(tx).events.at(
    caused.map(({ externalCustomerId: customer, lane, offset, eventTime }) => {
      return { customer, lane, offset: offset as number, timeUs: parseInstant(eventTime) as number };
    }),
  );
  for (const [index, fact] of caused.entries()) fact.rawEvent = events[index] ?? null;
  for (const [fact, carried] of await carriedLevels(tx, await runtime.catalogs.load(tx), facts))
    Object.assign(fact, { carried });
  return facts;
}
