import { sql } from "kysely";
import type { Journal, Period } from "../../domain/accounts/index.js";
import { isFed } from "../../domain/metering/index.js";
import { type AlertReading, alertWatchOf } from "../../domain/notifications/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import { followDraws } from "./top-ups.js";

/** A period that alerts are to look at as it stands. */
export type AlertCheck = readonly [periodId: string, customer: string, startUs: number];

const ENTRIES_PER_ROW = 500;

/** Stores what the transaction did to the values that alerts and top-up rules watch. Under the account's lock, rows keep their order. */
export async function queueAlertChecks(tx: Sql, journal: Journal): Promise<void> {
  await followDraws(tx, journal);
  const { lines, periods } = journal;
  const alerts = alertWatchOf(journal);
  if (alerts === undefined) return;
  const used = new Set<Period>();
  for (const line of lines) if (isFed(line.tally)) used.add(line.period);
  for (const period of used) alerts.look(period, false);
  for (const period of periods) if (!used.has(period) && period.closedUs === null) alerts.look(period, true);
  const rows: AlertReading[][] = [];
  while (alerts.readings.length > 0) rows.push(alerts.readings.splice(0, ENTRIES_PER_ROW));
  await insertRows(tx, "alert_readings", rows, { readings: ["json", (row) => JSON.stringify(row)] });
}

/** For alerts that are new. */
export async function checkRunningPeriods(tx: Sql, nowUs: number): Promise<void> {
  const running = builder(tx)
    .selectFrom("periods")
    .select(["id", "customer", "start_at", sql<number>`row_number() over ()`.as("place")])
    .where(sql<boolean>`book = 0 and closed_at is null and not retired`)
    .where("end_at", ">", instant(nowUs));
  const check = sql`json_build_array(id, customer, (extract(epoch from start_at) * 1000000)::bigint)`;
  const rows = builder(tx)
    .selectFrom(running.as("running"))
    .select(sql`json_agg(${check})`.as("periods"))
    .groupBy(sql`place / ${sql.lit(ENTRIES_PER_ROW)}`);
  await builder(tx).insertInto("alert_checks").columns(["periods"]).expression(rows).execute();
}

/** Removes the oldest rows. */
export async function takeAlertReadings(tx: Sql, rowLimit: number): Promise<AlertReading[][]> {
  const oldest = builder(tx).selectFrom("alert_readings").select("id").orderBy("id").limit(rowLimit);
  const rows = await builder(tx)
    .deleteFrom("alert_readings")
    .where("id", "=", sql<number>`any(array${oldest})`)
    .returningAll()
    .execute();
  return rows.sort((a, b) => a.id - b.id).map(({ readings }) => readings as AlertReading[]);
}

export async function takeAlertChecks(tx: Sql): Promise<AlertCheck[]> {
  const oldest = builder(tx).selectFrom("alert_checks").select("id").orderBy("id").limit(1);
  const [row] = await builder(tx).deleteFrom("alert_checks").where("id", "=", oldest).returningAll().execute();
  return (row?.periods ?? []) as AlertCheck[];
}
