import { sql } from "kysely";
import { contentChecksum, identityKey, RATED } from "../../domain/events/index.js";
import type { ReplayedRecord, ValidArrival, VerdictChange } from "../../domain/replay/index.js";
import { DAY_US, formatInstant, grouped } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import { historyIn, type RecordPlace, type VerdictRow } from "../history/index.js";
import { SET_ASIDE_EVENTS } from "../pipeline/index.js";

/** Gives records their live verdicts. */
export type Standings = (arrivals: readonly ValidArrival[]) => ReplayedRecord[];

/** For these records, which the rater must have passed. */
export async function standingsOf(db: Sql, places: readonly RecordPlace[]): Promise<Standings> {
  return standingsAmong(await historyIn(db).verdicts.at(places));
}

/** For a lane's records in `[fromOffset, untilOffset)`. */
export async function standingsBetween(
  db: Sql,
  lane: number,
  fromOffset: number,
  untilOffset: number,
): Promise<Standings> {
  return standingsAmong(await historyIn(db).verdicts.between(lane, fromOffset, untilOffset));
}

/** The rows are in order of revision. */
function standingsAmong(rows: readonly VerdictRow[]): Standings {
  const byOffset = grouped(rows, ({ offset }) => offset);
  return (arrivals) =>
    arrivals.map(({ lane, offset, arrivedUs, event, key }) => {
      const row = byOffset.get(offset)?.findLast((each) => each.lane === lane);
      return {
        lane,
        offset,
        arrivedUs,
        event,
        key,
        was: row ? { status: row.status, code: row.code ?? undefined } : RATED,
      };
    });
}

/** They stay in the job until their account is promoted. */
export async function saveVerdictChanges(tx: Sql, book: number, changes: readonly VerdictChange[]): Promise<void> {
  await insertRows(tx, "replay_verdicts", changes, {
    book: ["int", () => book],
    lane: ["int", ({ record }) => record.lane],
    offset: ["bigint", ({ record }) => record.offset],
    customer: ["text", ({ record }) => record.event.customer],
    source: ["text", ({ record }) => record.event.source],
    type: ["text", ({ record }) => record.event.type],
    id: ["text", ({ record }) => record.event.id],
    event_time: ["timestamptz", ({ record }) => formatInstant(record.event.timeUs)],
    was_status: ["text", ({ record }) => record.was.status],
    was_code: ["text", ({ record }) => record.was.code ?? null],
    status: ["text", ({ verdict }) => verdict.status],
    code: ["text", ({ verdict }) => verdict.code ?? null],
    message: ["text", ({ verdict }) => verdict.message ?? null],
    key: ["uuid", ({ record }) => identityKey(record.event)],
    checksum: ["int", ({ record }) => contentChecksum(record.event)],
    day: ["int", ({ record }) => Math.floor(Math.max(record.event.timeUs, record.arrivedUs) / DAY_US)],
  });
}

/** Under the accounts' locks. An account stays set aside while any of its events is unrated for that reason. */
export async function publishVerdicts(tx: Sql, book: number, customers: readonly string[]): Promise<void> {
  const changes = builder(tx)
    .selectFrom("replay_verdicts as v")
    .innerJoin("replay_accounts as r", (join) =>
      join.onRef("r.book", "=", "v.book").onRef("r.customer", "=", "v.customer"),
    )
    .select([
      "v.lane",
      "v.offset",
      "r.revision",
      "v.status",
      "v.code",
      "v.message",
      "v.customer",
      "v.type",
      "v.event_time",
      "v.was_status",
      "v.was_code",
    ])
    .where("v.book", "=", book)
    .where("v.customer", "=", anyOf(customers));
  await builder(tx)
    .insertInto("verdicts")
    .columns([
      "lane",
      "offset",
      "revision",
      "status",
      "code",
      "message",
      "customer",
      "type",
      "event_time",
      "was_status",
      "was_code",
    ])
    .expression(changes)
    .execute();
  await builder(tx)
    .updateTable("accounts as a")
    .from("replay_accounts as r")
    .set("revision", (eb) => eb.ref("r.revision"))
    .set(
      "set_aside",
      sql`case when a.set_aside is not null and exists (select ${SET_ASIDE_EVENTS}) then a.set_aside end`,
    )
    .where("r.book", "=", book)
    .whereRef("r.customer", "=", "a.customer")
    .where("a.customer", "=", anyOf(customers))
    .execute();
}
