import { type Group, PROCESSING_VERSION } from "../../../domain/facts/index.js";
import { formatInstant } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import { sequenceBlock } from "../../migrations/index.js";
import type { CustomerSpan } from "../events.js";
import type { Placed, PublishedPlace, ReplayedPlace, Selection } from "../facts.js";
import { sequenceAfter } from "./block-conditions.js";
import { type FactRow, factOf } from "./fact-rows.js";
import { at } from "./find-events.js";
import { queryInIndexOrder } from "./index-order.js";
import { Parameters } from "./parameters.js";

const CONTEXTS_PER_READ = 200;

export interface Context extends CustomerSpan {
  readonly id: number;
  readonly key: string;
  readonly lane: number;
  readonly replayed: boolean;
}

/** What a replay's fact `f` lacks of a published one. It moves no wallet, and is billed where its correction `c` is. */
export const AS_PUBLISHED = `'replay-' || f.revision || '-' || f.line_id || '-' || f.sequence as fact_id,
  e.epoch, e.instance_id, e.id as environment_id, coalesce(c.invoice_id, f.period_id) as invoice_id,
  coalesce(c.billed_period_start, f.period_start) as billed_period_start,
  coalesce(c.billing_mode, 'postpaid') as billing_mode, coalesce(c.processing_version, ${PROCESSING_VERSION}) as processing_version,
  '0' as wallet_debit_amount, f.total_cost as accrued_amount, '0' as credit_amount, null as fact_count`;

/** The end of a `from` that has a replay's facts `f` of the line `$1` in the revision `$2`. */
export const WITH_CORRECTION = `cross join environment e left join (
  select * from fact_contexts where line_id = $1 and revision <= $2 order by revision desc, id limit 1) c on true`;

const STRETCH = sequenceBlock("sequence");

/** Where the events and the facts themselves are read. */
export interface ExplainedRows {
  readonly at: typeof at;
  readonly ofContexts: typeof factsOf;
  readonly ofReplayedLine: typeof factsOfLine;
}

export const OWN_ROWS: ExplainedRows = { at, ofContexts: factsOf, ofReplayedLine: factsOfLine };

/** It reads only as many contexts as hold `limit` facts. */
export async function published(
  tx: Sql,
  stored: ExplainedRows,
  selection: Selection,
  after: PublishedPlace,
  limit: number,
): Promise<Placed<PublishedPlace>[]> {
  const rows: FactRow[] = [];
  const labels = (await stored.at(tx, selection.events ?? [])).map((event) => labelsOf(event?.properties ?? {}));
  for (let from: number | undefined = after[0]; from !== undefined && rows.length < limit; ) {
    const contexts = await contextsFrom(tx, selection, labels, from);
    if (contexts.length > 0)
      rows.push(...(await stored.ofContexts(tx, contexts, selection, after, limit - rows.length)));
    const last = contexts[CONTEXTS_PER_READ - 1];
    from = last && last.id + 1;
  }
  return rows.map((row) => ({ fact: factOf(row), place: [row.context_id, row.sequence] as PublishedPlace }));
}

/** The properties whose text in a group is beyond doubt. */
function labelsOf(properties: object): Group {
  const plain = Object.entries(properties).filter(
    ([, value]) => typeof value === "string" || Number.isSafeInteger(value),
  );
  return Object.fromEntries(plain.map(([name, value]) => [name, String(value)]));
}

function contextsFrom(tx: Sql, selection: Selection, labels: readonly Group[], from: number): Promise<Context[]> {
  const { customers, invoice, line, events } = selection;
  const params = new Parameters();
  const conditions = [contextsOf(params, selection)];
  if (invoice !== null) conditions.push(`invoice_id = ${params.add(invoice, "uuid")}`);
  if (events !== null) {
    const sources = events.map(({ source }) => source);
    conditions.push(`source = any(${params.add(sources, "text[]")})`);
    // An event has facts only in its own groups.
    conditions.push(`exists (select from jsonb_array_elements(${params.add(JSON.stringify(labels), "text")}::jsonb) own(labels)
      where not exists (select from jsonb_each("group") g where own.labels -> g.key <> g.value))`);
  }
  const query = (indexed: string): string =>
    `select id, key, replayed, lane, customer, period_start as "fromUs", period_end as "toUs" from fact_contexts
     where ${indexed} and id >= ${params.add(from, "bigint")} and (${conditions.join(" and ")}) is true
     order by id limit ${CONTEXTS_PER_READ}`;
  // Only the narrowest condition is left for an index. After an equality, that has the contexts in order.
  const inOrder = (indexed: string): Promise<Context[]> => queryInIndexOrder(tx, query(indexed), params.values);
  if (line !== null) return inOrder(`line_id = ${params.add(line, "uuid")}`);
  if (invoice !== null) return inOrder(`invoice_id = ${params.add(invoice, "uuid")}`);
  if (customers === null) return inOrder("true");
  if (customers.length === 1) return inOrder(`customer = ${params.add(customers[0], "text")}`);
  return tx.query(query(`customer = any(${params.add(customers, "text[]")})`), params.values);
}

/** A stretch of sequences at a time: the planner takes every context for a small one, and would sort all of its facts. */
function factsOf(
  tx: Sql,
  contexts: readonly Context[],
  selection: Selection,
  after: PublishedPlace,
  limit: number,
): Promise<FactRow[]> {
  // A fact is dated within its period, so these bounds rule the other partitions out.
  const fromUs = Math.min(...contexts.map((context) => context.fromUs));
  const toUs = Math.max(...contexts.map((context) => context.toUs));
  const offsets = contexts.map((context) => offsetsIn(context, selection));
  const params = new Parameters([
    contexts.map(({ id }) => id),
    ...after,
    limit,
    formatInstant(fromUs),
    formatInstant(toUs),
    offsets.map(([least]) => least),
    offsets.map(([, greatest]) => greatest),
  ]);
  const own = (time: string): string => `context_id = wanted.id and ${time} >= $5 and ${time} < $6`;
  const start = "(case when wanted.id = $2::bigint then $3::bigint else 0 end)";
  const firstStretch = (condition: string): string =>
    `select ${STRETCH} from fact_blocks where ${own("event_time")} and ${STRETCH} ${condition} order by 1 limit 1`;
  // Offsets rise with sequences. So any one fact of each neighbour tells whether a stretch can have the events' facts.
  const sample = (condition: string, order: string): string =>
    `(select "offset" from fact_blocks where ${own("event_time")} and ${STRETCH} ${condition} order by ${STRETCH} ${order} limit 1)`;
  const mayHold = `(wanted.least is null or (coalesce(${sample("> number", "asc")} >= wanted.least, true)
    and coalesce(${sample("< number", "desc")} <= wanted.greatest, true)))`;
  return tx.query<FactRow>(
    `select * from (
       select f.* from unnest($1::bigint[], $7::bigint[], $8::bigint[]) wanted(id, least, greatest), lateral (
         with recursive stretches(number) as (
           select (${firstStretch(`>= ${sequenceBlock(start)}`)})
           union all select (${firstStretch("> number")}) from stretches where number is not null)
         select f.* from (select number from stretches where ${selection.events === null ? "true" : mayHold} offset 0) b, lateral (
           select * from stored_facts f
           where ${own("block_time")} and ${sequenceBlock("block_sequence")} = number
             and block_last_sequence > ${start} and sequence > ${start} and ${ofEvents(params, selection)}
           order by sequence limit $4
         ) f limit $4
       ) f limit $4
     ) f order by context_id, sequence`,
    params.values,
  );
}

/** Between which the selected events are, where the context's facts are in the order of their records. */
function offsetsIn({ replayed, lane, customer }: Context, { events }: Selection): [number, number] | [null, null] {
  const own = (events ?? []).filter((event) => event.customer === customer && event.lane === lane);
  const offsets = own.map(({ offset }) => offset);
  return replayed || own.length === 0 ? [null, null] : [Math.min(...offsets), Math.max(...offsets)];
}

export async function replayed(
  tx: Sql,
  stored: ExplainedRows,
  selection: Selection,
  after: ReplayedPlace,
  limit: number,
): Promise<Placed<ReplayedPlace>[]> {
  const rows: FactRow[] = [];
  for (let place = after, inclusive = true; rows.length < limit; inclusive = false) {
    const params = new Parameters([place[0], place[1]]);
    // A replay's facts are billed in no invoice. They go with the invoice that bills the replay's correction.
    const invoice = selection.invoice && params.add(selection.invoice, "uuid");
    const billed = `and exists (select from fact_contexts c
      where c.line_id = r.line_id and c.revision = r.revision and c.invoice_id = ${invoice})`;
    const lines = await tx.query<{ line_id: string; revision: number }>(
      `select line_id, revision from replay_lines r
       where (line_id, revision) ${inclusive ? ">=" : ">"} ($1::uuid, $2::int) and ${contextsOf(params, selection)}
         ${invoice === null ? "" : billed}
       order by line_id, revision limit ${CONTEXTS_PER_READ}`,
      params.values,
    );
    if (lines.length === 0) break;
    for (const { line_id: line, revision } of lines) {
      if (rows.length === limit) break;
      place = [line, revision, line === after[0] && revision === after[1] ? after[2] : 0];
      rows.push(...(await stored.ofReplayedLine(tx, place, selection, limit - rows.length)));
    }
  }
  return rows.map((row) => ({ fact: factOf(row), place: [row.line_id, row.revision, row.sequence] as ReplayedPlace }));
}

function factsOfLine(tx: Sql, after: ReplayedPlace, selection: Selection, limit: number): Promise<FactRow[]> {
  const params = new Parameters([...after, limit]);
  return tx.query<FactRow>(
    `select f.*, ${AS_PUBLISHED} from stored_replay_facts f ${WITH_CORRECTION}
     where f.line_id = $1 and f.revision = $2 and ${sequenceAfter("$3::bigint")} and ${ofEvents(params, selection)}
     order by f.block_sequence, f.sequence limit $4`,
    params.values,
  );
}

/** A condition on `fact_contexts` or `replay_lines`. */
function contextsOf(params: Parameters, { customers, period, line, revision, events }: Selection): string {
  const conditions = ["true"];
  if (customers !== null) conditions.push(`customer = any(${params.add(customers, "text[]")})`);
  if (period !== null) conditions.push(`period_id = ${params.add(period, "uuid")}`);
  if (line !== null) conditions.push(`line_id = ${params.add(line, "uuid")}`);
  if (revision !== null) conditions.push(`revision = ${params.add(revision, "int")}`);
  if (events !== null) {
    const times = events.map(({ timeUs }) => formatInstant(timeUs));
    conditions.push(`exists (select from unnest(${params.add(times, "timestamptz[]")}) event(at)
                             where at >= period_start and at < period_end)`);
  }
  return conditions.join(" and ");
}

/** A condition on the facts `f`. */
function ofEvents(params: Parameters, { events }: Selection): string {
  if (events === null) return "true";
  const times = events.map(({ timeUs }) => formatInstant(timeUs));
  const records = events.map(({ lane, offset }) => `${lane}-${offset}`);
  return `f.event_time = any(${params.add(times, "timestamptz[]")})
          and f.lane || '-' || f."offset" = any(${params.add(records, "text[]")})`;
}
