import type { Sql } from "../../../infra/db/database.js";
import * as inPostgres from "../postgres/put-rows.js";
import type { PublishedRow, RecordRow, ReplayedRow, RowKind, Rows } from "../rows.js";
import { EVENT_LINE, entryCells, eventLine, FACT_LINE, lineStart, REPLAY_LINE } from "./lines.js";
import { inTurn } from "./move-rest.js";
import { newAttempt, wholeClickHouse } from "./progress.js";

const PUTS: { readonly [Kind in RowKind]: (tx: Sql, rows: readonly Rows[Kind][]) => Promise<void> } = {
  events: putEvents,
  facts: putFacts,
  replayed: putReplayed,
};

/**
 * A row that is there is inserted again, since a delete may be on its way to it, and every read drops repeats. The insert
 * is acknowledged, so a ClickHouse that is restored to a time before it is refused.
 */
export async function put<Kind extends RowKind>(tx: Sql, kind: Kind, rows: readonly Rows[Kind][]): Promise<void> {
  if (rows.length > 0) await inTurn(tx, () => PUTS[kind](tx, rows).then(() => false));
}

async function insertThawed(
  tx: Sql,
  table: string,
  columns: readonly string[],
  lines: readonly string[],
): Promise<void> {
  // By one clock, whichever process thaws.
  const [now] = await tx.query<{ us: number }>("select clock_timestamp() as us");
  const text = lines.map((line) => `${now?.us}\t${line}`).join("");
  await (await wholeClickHouse(tx)).insert(table, ["thawed_us", ...columns], text);
}

function putEvents(tx: Sql, rows: readonly RecordRow[]): Promise<void> {
  const attempt = newAttempt();
  const lines = rows.map((row) => eventLine({ ...row, recovered: false }, attempt));
  return insertThawed(tx, "events", EVENT_LINE, lines);
}

function putFacts(tx: Sql, rows: readonly PublishedRow[]): Promise<void> {
  const lines = rows.map((row) => lineStart(row.lane, row.epoch, row.context, row.customer) + entryCells(row));
  return insertThawed(tx, "facts", FACT_LINE, lines);
}

/** Those of a line that has not been shipped go to Postgres, and are shipped with it. */
async function putReplayed(tx: Sql, rows: readonly ReplayedRow[]): Promise<void> {
  const shipped = await tx.query<{ lineId: string; revision: number; shipment: string }>(
    `select line_id as "lineId", revision, shipment from replay_lines where line_id = any($1::uuid[]) and shipment is not null`,
    [[...new Set(rows.map(({ lineId }) => lineId))]],
  );
  const keyOf = ({ lineId, revision }: Pick<ReplayedRow, "lineId" | "revision">): string => `${lineId} ${revision}`;
  const shipments = new Map(shipped.map((line) => [keyOf(line), line.shipment]));
  const [waiting, lines]: [ReplayedRow[], string[]] = [[], []];
  for (const row of rows) {
    const { lineId, revision, customer, lane, eventCode, source } = row;
    const shipment = shipments.get(keyOf(row));
    if (shipment === undefined) waiting.push(row);
    else lines.push(lineStart(shipment, lineId, revision, customer, lane, eventCode, source) + entryCells(row));
  }
  await inPostgres.put(tx, "replayed", waiting);
  await insertThawed(tx, "replay_facts", REPLAY_LINE, lines);
}
