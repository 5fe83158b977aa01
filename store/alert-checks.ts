import type { Journal } from "../domain/accounts/journal.js";
import type { Period } from "../domain/accounts/period.js";
import type { Sql } from "../infra/db/database.js";
import { insertRows } from "../infra/db/rows.js";

export type AlertCheck = readonly [periodId: string, customer: string, startUs: number];

const PERIODS_PER_ROW = 500;

/**
 * Notes the periods whose usage changed, so that alerts look at those alone. Rows are only appended: one kept per
 * period could be taken by the invoicer just before the change that found it there is committed.
 */
export async function queueAlertChecks(tx: Sql, journal: Journal): Promise<void> {
  if (!journal.catalogs.current?.catalog.spec.alerts.length) return;
  const periods = new Set<Period>();
  for (const line of journal.lines) if (line.tally.count > 0) periods.add(line.period);
  const checks = [...periods].map(({ id, account, startUs }): AlertCheck => [id, account.customer, startUs]);
  const rows: AlertCheck[][] = [];
  while (checks.length > 0) rows.push(checks.splice(0, PERIODS_PER_ROW));
  await insertRows(tx, "alert_checks", rows, { periods: ["json", (row) => JSON.stringify(row)] });
}

/** Removes the oldest rows that no other transaction has taken. */
export async function takeAlertChecks(tx: Sql, rowLimit: number): Promise<AlertCheck[][]> {
  const rows = await tx.query<{ periods: AlertCheck[] }>(
    `delete from alert_checks
     where id = any(array(select id from alert_checks order by id limit $1 for update skip locked)) returning periods`,
    [rowLimit],
  );
  return rows.map(({ periods }) => periods);
}
