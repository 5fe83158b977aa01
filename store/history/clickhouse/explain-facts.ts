import { among, literal } from "../../../infra/clickhouse/clickhouse.js";
import type { PublishedPlace, ReplayedPlace, Selection } from "../facts.js";
import {
  AS_PUBLISHED,
  type Context,
  type ExplainedRows,
  OWN_ROWS,
  WITH_CORRECTION,
} from "../postgres/explain-facts.js";
import type { FactRow } from "../postgres/fact-rows.js";
import { type ContextEntry, columnsOf, ENTRY_COLUMNS, factRowsOf, fromFacts, inContexts } from "./fact-entries.js";
import { at } from "./find-events.js";
import type { FactEntry } from "./lines.js";
import type { Source } from "./progress.js";

export function explainedRows(source: Source): ExplainedRows {
  return {
    at: (_, places) => at(source, places),
    ofContexts: (_, ...rest) => ofContexts(source, ...rest),
    ofReplayedLine: (_, ...rest) => ofReplayedLine(source, ...rest),
  };
}

async function ofContexts(
  source: Source,
  contexts: readonly Context[],
  selection: Selection,
  after: PublishedPlace,
  limit: number,
): Promise<FactRow[]> {
  const begun = contexts.find(({ id }) => id === after[0]);
  const unread = begun ? `(context != ${literal(begun.key)} or sequence > ${after[1]})` : "true";
  const entries = await source.clickhouse.query<ContextEntry>(
    `select context, ${ENTRY_COLUMNS} ${fromFacts(source, `${inContexts(contexts)} and ${unread} and ${ofEvents(selection)}`)}
     order by indexOf(cast(${literal(contexts.map(({ key }) => key))}, 'Array(UUID)'), context), sequence limit ${limit}`,
  );
  return factRowsOf(source.tx, entries);
}

/** A line's facts wait in Postgres until it has a shipment. */
async function ofReplayedLine(
  { tx, clickhouse }: Source,
  after: ReplayedPlace,
  selection: Selection,
  limit: number,
): Promise<FactRow[]> {
  const [lineId, revision, sequence] = after;
  const waiting = await OWN_ROWS.ofReplayedLine(tx, after, selection, limit);
  if (waiting.length > 0) return waiting;
  const [line] = await tx.query<FactRow & { shipment: string }>(
    `select f.*, ${AS_PUBLISHED} from (
       select *, customer as external_customer_id, plan as plan_id, meter as meter_id, charge as charge_id,
              'usage' as kind, 'usage' as line_kind, 1 as sign, true as replayed, '' as sequence, 0 as total_cost
       from replay_lines where line_id = $1 and revision = $2 and shipment is not null) f ${WITH_CORRECTION}`,
    [lineId, revision],
  );
  if (line === undefined) return [];
  const entries = await clickhouse.query<FactEntry & { lane: number; event_code: string; source: string }>(
    `select lane, event_code, source, ${ENTRY_COLUMNS} from replay_facts final
     where ${ofShipped([{ shipment: line.shipment, lineId, revision }])} and sequence > ${sequence} and ${ofEvents(selection)}
     order by sequence limit ${limit}`,
  );
  return entries.map(({ lane, event_code, source, ...entry }) => {
    return { ...line, ...columnsOf(entry), lane, event_code, source, fact_id: `${line.fact_id}${entry.sequence}` };
  });
}

export interface ShippedLine {
  readonly shipment: string;
  readonly lineId: string;
  readonly revision: number;
}

/** At least one. The list is parsed as one value however long it is, which an array of tuples is not. */
export function ofShipped(lines: readonly ShippedLine[]): string {
  const tuples = lines.map(
    ({ shipment, lineId, revision }) => `(${literal(shipment)}, ${literal(lineId)}, ${revision})`,
  );
  return `(shipment, line_id, revision) in (${tuples})`;
}

function ofEvents({ events }: Selection): string {
  if (events === null) return "true";
  const records = events.map(({ lane, offset }) => `${lane}-${offset}`);
  return `${among(
    "time_us",
    events.map(({ timeUs }) => timeUs),
  )} and ${among("concat(lane, '-', offset)", records)}`;
}
