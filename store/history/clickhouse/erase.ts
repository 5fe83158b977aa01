import { anyOf, type ClickHouse, literal } from "../../../infra/clickhouse/clickhouse.js";
import type { Database, Sql } from "../../../infra/db/database.js";
import { isCopying, isInClickHouse } from "../choose-history.js";
import { ERASED_MESSAGE, type RecordPlace } from "../events.js";
import { eraseMessagesAt, recoveredPlaces } from "../postgres/erase.js";
import { verdictsAt } from "../postgres/read-verdicts.js";
import { atPlaces, keyOf } from "./extent.js";
import { configuredClickHouse, hasLostHistory, wholeClickHouse } from "./progress.js";

const PLACES_PER_CHANGE = 50_000;
const HAS_BYTES = "properties is null and (payload is not null or headers is not null)";

/**
 * Does to ClickHouse what `EventHistory.erase` has done to Postgres, and committed. It takes every row, whether repeated,
 * uncommitted or a migration's copy. It rewrites parts, which can outlast a transaction. It is safe to repeat.
 */
export async function eraseInClickHouse(db: Database, customer: string, beforeUs: number): Promise<void> {
  const clickhouse = await holderOfRows(db);
  if (clickhouse === undefined) return;
  const own = `customer = ${literal(customer)}`;
  const message = `message = ${literal(ERASED_MESSAGE)}`;
  const noBytes = "payload = null, headers = null";
  const nameless = await namelessRecords(db, clickhouse, customer, beforeUs);
  // The bytes go last, since a second try finds the records by them.
  for (let start = 0; start < nameless.length; start += PLACES_PER_CHANGE) {
    const places = nameless.slice(start, start + PLACES_PER_CHANGE);
    await eraseMessagesAt(db, places);
    await change(clickhouse, "verdicts", message, `${atPlaces(places)} and not ${message}`);
    await change(clickhouse, "events", noBytes, `${atPlaces(places)} and ${HAS_BYTES}`);
  }
  const quoting = "status = 'rejected' and code != 'conflict'";
  await change(clickhouse, "verdicts", message, `${own} and ${quoting} and not ${message}`);
  const unerased = anyOf([HAS_BYTES, withProperties(beforeUs)]);
  const noProperties = "properties = if(properties is null, null, '{}')";
  await change(clickhouse, "events", `${noProperties}, ${noBytes}`, `${own} and ${unerased}`);
}

/** An insert that was given up on can still arrive, and repeat a row as it was before the erasure. */
export async function hasUnerasedRepeats(db: Database, customer: string, beforeUs: number): Promise<boolean> {
  if (db.clickhouse === undefined || !(await isInClickHouse(db))) return false;
  const own = `customer = ${literal(customer)}`;
  const rows = await (await wholeClickHouse(db)).query(
    `(select 1 from events where ${own} and ${withProperties(beforeUs)} limit 1) union all
     (select 1 from events where (${own} or customer = '') and properties is null
      group by lane, offset having uniqExact(${HAS_BYTES}) > 1 limit 1) union all
     (select 1 from (${partlyErasedVerdicts(`(${own} or customer = '')`)}) limit 1)`,
  );
  return rows.length > 0;
}

function partlyErasedVerdicts(condition: string): string {
  return `select lane, offset from verdicts where ${condition} and status = 'rejected'
    group by lane, offset having uniqExact(message = ${literal(ERASED_MESSAGE)}) > 1`;
}

function withProperties(beforeUs: number): string {
  return `time_us < ${beforeUs} and properties != '{}'`;
}

/** A copy that was found to differ has no cursors, and still has its rows. */
async function holderOfRows(db: Sql): Promise<ClickHouse | undefined> {
  if (await isInClickHouse(db)) return wholeClickHouse(db);
  if (db.clickhouse === undefined && !(await isCopying(db))) return undefined;
  // It throws for another installation's database. A copy may lack rows.
  await hasLostHistory(db);
  return configuredClickHouse(db);
}

/**
 * Refused records with no customer: those that quote its id and have no schema to wait for, those that have since been
 * read as its events, and those whose erased verdict has been repeated.
 */
async function namelessRecords(
  db: Sql,
  clickhouse: ClickHouse,
  customer: string,
  beforeUs: number,
): Promise<RecordPlace[]> {
  const find = (condition: string): Promise<RecordPlace[]> =>
    clickhouse.query(`select distinct lane, offset from events where ${condition} settings apply_deleted_mask = 0`);
  const quoting = await find(
    `customer = '' and position(tryBase64Decode(payload), ${literal(JSON.stringify(customer))}) > 0`,
  );
  const unread = new Set((await verdictsAt(db, quoting)).filter(({ code }) => code === "unknownSchema").map(keyOf));
  return [
    ...quoting.filter((place) => !unread.has(keyOf(place))),
    ...(await find(`customer = ${literal(customer)} and recovered and time_us < ${beforeUs}`)),
    ...(await recoveredPlaces(db, customer, beforeUs)),
    ...(await clickhouse.query<RecordPlace>(partlyErasedVerdicts("customer = ''"))),
  ];
}

/** A `delete` only hides rows, and an update passes over a part in which all that match are hidden. */
async function change(clickhouse: ClickHouse, table: string, assignments: string, condition: string): Promise<void> {
  const hasAny = async (): Promise<boolean> =>
    (await clickhouse.query(`select 1 from ${table} where ${condition} limit 1 settings apply_deleted_mask = 0`))
      .length > 0;
  if (!(await hasAny())) return;
  await clickhouse.command(`alter table ${table} update ${assignments} where ${condition}`);
  if (await hasAny()) await clickhouse.command(`alter table ${table} apply deleted mask`);
}
