import { formatInstant, grouped, invariant } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import { type Columns, insertRows, selectRows } from "../../../infra/db/rows.js";
import { sequenceBlock } from "../../migrations/index.js";
import type { PublishedRow, RecordRow, ReplayedRow, RowKind, Rows } from "../rows.js";
import { offsetIn, sequenceAfter } from "./block-conditions.js";

/**
 * Each row becomes a block of its own. Readers count on one customer's blocks not to overlap, which those of
 * several rows would, with the blocks of other months.
 */
const PUTS: { readonly [Kind in RowKind]: (tx: Sql, rows: readonly Rows[Kind][]) => Promise<void> } = {
  events: putEvents,
  facts: putFacts,
  replayed: putReplayed,
};

export async function put<Kind extends RowKind>(tx: Sql, kind: Kind, rows: readonly Rows[Kind][]): Promise<void> {
  if (rows.length > 0) await PUTS[kind](tx, rows);
}

/**
 * Leaves out the rows that are stored. `stored` selects the places that are taken, from `g.least` to `g.greatest`,
 * among the rows that have the same `owner` columns.
 */
async function absent<Row>(
  tx: Sql,
  rows: readonly Row[],
  owner: Columns<Row>,
  placeOf: (row: Row) => number,
  stored: string,
): Promise<Row[]> {
  const cells = Object.values(owner).map(([, cell]) => cell);
  const groups = [...grouped(rows, (row) => JSON.stringify(cells.map((cell) => cell(row)))).values()];
  const given = selectRows(groups, {
    ...Object.fromEntries(
      Object.entries(owner).map(([name, [type, cell]]) => [name, [type, (own: Row[]) => cell(own[0] as Row)] as const]),
    ),
    least: ["bigint", (own) => own.reduce((least, row) => Math.min(least, placeOf(row)), Infinity)],
    greatest: ["bigint", (own) => own.reduce((greatest, row) => Math.max(greatest, placeOf(row)), 0)],
  });
  const found = await tx.query<{ places: number[] }>(
    `select to_json(array(${stored})) as places from (${given.sql}) g`,
    given.params,
  );
  return groups.flatMap((own, index) => {
    const taken = new Set(found[index]?.places);
    return own.filter((row) => !taken.has(placeOf(row)));
  });
}

async function putEvents(tx: Sql, rows: readonly RecordRow[]): Promise<void> {
  const owner: Columns<RecordRow> = { customer: ["text", (row) => row.customer], lane: ["int", (row) => row.lane] };
  const stored = `select "offset" from raw_events
    where customer = g.customer and lane = g.lane::smallint and ${offsetIn("g.least", "g.greatest + 1")}`;
  await insertRows(tx, "event_blocks", await absent(tx, rows, owner, ({ offset }) => offset, stored), {
    ...owner,
    offset: ["bigint", (row) => row.offset],
    event_time: ["timestamptz", (row) => formatInstant(row.timeUs)],
    arrived_at: ["timestamptz", (row) => formatInstant(row.arrivedUs)],
    id_text: ["text", (row) => row.id],
    type: ["text", (row) => row.type],
    source: ["text", (row) => row.source],
    quantity: ["numeric", (row) => row.quantity],
    properties: ["text", (row) => row.properties],
    leases: ["text", (row) => row.leases],
    payload: ["bytea", ({ payload }) => payload && `\\x${Buffer.from(payload).toString("hex")}`],
    headers: ["text", (row) => row.headers],
  });
}

const OF_FACT: Columns<ReplayedRow> = {
  sequence: ["bigint", (row) => row.sequence],
  offset: ["bigint", (row) => row.offset],
  event_time: ["timestamptz", (row) => formatInstant(row.timeUs)],
  event_id_text: ["text", (row) => row.eventId],
  figures: ["text", (row) => row.figures],
};

async function putFacts(tx: Sql, rows: readonly PublishedRow[]): Promise<void> {
  const keys = [...new Set(rows.map(({ context }) => context))];
  const contexts = await tx.query<{ key: string; id: number }>(
    "select key, id from fact_contexts where key = any($1::uuid[])",
    [keys],
  );
  invariant(contexts.length === keys.length, "the facts that come back have their contexts");
  const ids = new Map(contexts.map(({ key, id }) => [key, id]));
  const owner: Columns<PublishedRow> = { context_id: ["bigint", (row) => ids.get(row.context) as number] };
  const stored = `select sequence from facts where context_id = g.context_id and sequence between g.least and g.greatest
    and ${sequenceBlock("block_sequence")} between ${sequenceBlock("g.least")} and ${sequenceBlock("g.greatest")}`;
  const due = await absent(tx, rows, owner, ({ sequence }) => sequence, stored);
  await insertRows(tx, "fact_blocks", due, { ...owner, ...OF_FACT });
}

async function putReplayed(tx: Sql, rows: readonly ReplayedRow[]): Promise<void> {
  const owner: Columns<ReplayedRow> = {
    line_id: ["uuid", (row) => row.lineId],
    revision: ["bigint", (row) => row.revision],
  };
  const stored = `select sequence from replay_fact_rows where line_id = g.line_id and revision = g.revision
    and ${sequenceAfter("g.least - 1")} and block_sequence <= g.greatest`;
  await insertRows(tx, "replay_fact_blocks", await absent(tx, rows, owner, ({ sequence }) => sequence, stored), {
    ...owner,
    ...OF_FACT,
    lane: ["int", (row) => row.lane],
    event_code: ["text", (row) => row.eventCode],
    source: ["text", (row) => row.source],
  });
}
