import { randomUUID } from "node:crypto";
import { Cursor } from "../../../infra/db/cursor.js";
import type { Database, Sql } from "../../../infra/db/database.js";
import { laneCount, lockCursor } from "../../lanes/index.js";
import { isInClickHouse } from "../choose-history.js";
import { hasOther } from "../postgres/read-verdicts.js";
import { WALLET_COLUMNS } from "../postgres/wallet-rows.js";
import type { WalletRow } from "../wallet.js";
import { entryOf } from "./copy-history.js";
import { entryCells, type FactEntry, lineStart, REPLAY_LINE, tabbed } from "./lines.js";
import { acknowledge, dropUncommitted, newAttempt, wholeClickHouse } from "./progress.js";

const ROWS_PER_MOVE = 50_000;
const LINES_PER_MOVE = 500;

/**
 * Verdicts, wallet transactions and a replay's facts are committed with the books, so they begin in Postgres. This moves
 * some of each to ClickHouse, and returns whether there are more.
 */
export async function moveRest(db: Database): Promise<boolean> {
  if (db.clickhouse === undefined || !(await isInClickHouse(db))) return false;
  const more: boolean[] = [];
  for (let lane = 0, lanes = await laneCount(db); lane < lanes; lane++)
    more.push(await db.transaction((tx) => moveVerdicts(tx, lane)));
  for (const move of [moveTransactions, moveReplayed]) more.push(await db.transaction((tx) => inTurn(tx, move)));
  return more.includes(true);
}

/** Those that stay are few, and the books ask about them: of a schema that was unknown, or an account that is set aside. */
const MOVABLE = `lane = $1 and "offset" >= $2 and revision = 0 and code not in ('unknownSchema', 'setAside') and not ${hasOther(">")}`;

async function moveVerdicts(tx: Sql, lane: number): Promise<boolean> {
  const { position } = await lockCursor(tx, "copiedVerdicts", lane);
  const rows = await tx.query<
    Record<"offset" | "timeUs", number> & Record<"status" | "code" | "message" | "customer" | "type", string | null>
  >(
    `with moved as (
       delete from verdicts where lane = $1 and revision = 0 and "offset" = any(array(
         select "offset" from verdicts v where ${MOVABLE} order by "offset" limit ${ROWS_PER_MOVE})) returning *
     ), noted as (
       insert into moved_unrated select customer, type, code, max(event_time) from moved where status = 'unrated' group by 1, 2, 3 order by 1, 2, 3
       on conflict (customer, type, code) do update set event_time = greatest(moved_unrated.event_time, excluded.event_time))
     select "offset", status, code, message, customer, type, event_time as "timeUs" from moved order by 1`,
    [lane, position],
  );
  const last = rows.at(-1);
  if (last === undefined) return false;
  await dropUncommitted(tx, "verdicts", lane, position);
  const attempt = newAttempt();
  const lines = rows.map((row) =>
    tabbed(lane, row.offset, attempt, row.status, row.code, row.message, row.customer ?? "", row.type, row.timeUs),
  );
  const columns = ["lane", "offset", "attempt", "status", "code", "message", "customer", "type", "time_us"];
  await (await wholeClickHouse(tx)).insert("verdicts", columns, lines.join(""));
  await acknowledge(tx, "copiedVerdicts", lane, last.offset + 1);
  return rows.length === ROWS_PER_MOVE;
}

/** One process at a time. `move` answers undefined where it found nothing. */
export async function inTurn(tx: Sql, move: (tx: Sql) => Promise<boolean | undefined>): Promise<boolean> {
  const { position } = await lockCursor(tx, "copiedOthers", 0);
  const more = await move(tx);
  if (more !== undefined) await acknowledge(tx, "copiedOthers", 0, position + 1);
  return more ?? false;
}

/** A customer's are committed in the order of their ids, and move in that order. */
async function moveTransactions(tx: Sql): Promise<boolean | undefined> {
  await tx.query("select set_config('meterline.moved', 'on', true)");
  const rows = await tx.query<WalletRow>(
    `with moved as (
       delete from wallet_transactions where ctid = any(array(
         select ctid from wallet_transactions order by customer, id limit ${ROWS_PER_MOVE})) returning *
     ), summed as (
       insert into moved_wallet_sums select customer, grant_id, line_id, sum(amount), max(id) from moved group by 1, 2, 3
       on conflict (customer, grant_id, line_id) do update set amount = moved_wallet_sums.amount + excluded.amount, id = excluded.id)
     select ${WALLET_COLUMNS} from moved`,
  );
  if (rows.length === 0) return undefined;
  const lines = rows.map((row) =>
    tabbed(row.customer, row.id, row.epoch, row.lane, row.sequence, row.lineId, row.grantId, row.amount, row.timeUs),
  );
  const columns = ["customer", "id", "epoch", "lane", "sequence", "line_id", "grant_id", "amount", "time_us"];
  await (await wholeClickHouse(tx)).insert("wallet_transactions", columns, lines.join(""));
  return rows.length === ROWS_PER_MOVE;
}

type ReplayedRow = FactEntry &
  Record<"line_id" | "customer" | "event_code" | "source", string> &
  Record<"revision" | "lane", number>;

/** Those of promoted lines, which never change. */
async function moveReplayed(tx: Sql): Promise<boolean | undefined> {
  const shipment = randomUUID();
  const lines = await tx.query<{ line_id: string; revision: number; customer: string }>(
    `update replay_lines set shipment = $1 where (line_id, revision) in (
       select line_id, revision from replay_lines where shipment is null order by line_id, revision limit ${LINES_PER_MOVE})
     returning line_id, revision, customer`,
    [shipment],
  );
  if (lines.length === 0) return undefined;
  const clickhouse = await wholeClickHouse(tx);
  const given = "unnest($1::uuid[], $2::int[], $3::text[]) l(line_id, revision, customer)";
  const params = (["line_id", "revision", "customer"] as const).map((name) => lines.map((line) => line[name]));
  const query = `select l.*, lane, event_code, source, ${entryOf(false)} from ${given}, lateral (
    select * from replay_fact_rows where line_id = l.line_id and revision = l.revision offset 0) f`;
  for await (const rows of (await Cursor.open<ReplayedRow>(tx, "replayed_facts", query, params)).pages(ROWS_PER_MOVE)) {
    const text = rows.map(
      (row) =>
        lineStart(shipment, row.line_id, row.revision, row.customer, row.lane, row.event_code, row.source) +
        entryCells(row),
    );
    await clickhouse.insert("replay_facts", REPLAY_LINE, text.join(""));
  }
  await tx.query(
    `delete from replay_fact_blocks b using ${given} where b.line_id = l.line_id and b.revision = l.revision`,
    params,
  );
  return lines.length === LINES_PER_MOVE;
}
