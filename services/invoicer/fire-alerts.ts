import type { Alert } from "../../domain/notifications/alert-schema.js";
import { type Reached, reachedThresholds } from "../../domain/notifications/reached-thresholds.js";
import { formatDecimal } from "../../domain/values/decimal.js";
import { formatInstant } from "../../domain/values/instant.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import { loadAccounts } from "../../store/account-rows.js";
import { type AlertCheck, takeAlertChecks } from "../../store/alert-checks.js";
import type { Runtime } from "../../store/runtime.js";
import { type Notification, queueWebhooks } from "../../store/webhook-deliveries.js";

const ROWS_PER_STEP = 200;
const ACCOUNTS_PER_READ = 500;

/** Fires the alerts of the periods whose usage has changed. True when there may be more to do. */
export async function fireAlerts({ db, catalogs, clock }: Runtime): Promise<boolean> {
  if ((await db.query("select 1 from alert_checks limit 1")).length === 0) return false;
  return db.transaction(async (tx) => {
    const rows = await takeAlertChecks(tx, ROWS_PER_STEP);
    const history = await catalogs.load(tx);
    const nowUs = clock.nowUs();
    const reached = await findReached(tx, history.current?.catalog.spec.alerts ?? [], rows.flat(), nowUs);
    const fired = await insertRows<Reached, { period_id: string; alert: string; threshold: string }>(
      tx,
      "fired_alerts",
      reached,
      {
        period_id: ["uuid", ({ period }) => period.id],
        alert: ["text", ({ alert }) => alert.id],
        threshold: ["numeric", ({ threshold }) => formatDecimal(threshold)],
        fired_at: ["timestamptz", () => formatInstant(nowUs)],
      },
      // In one order, so that two invoicers cannot deadlock.
      "order by 1, 2, 3 on conflict do nothing returning period_id, alert, threshold",
    );
    const firstTime = new Set(fired.map((row) => keyOf(row.period_id, row.alert, row.threshold)));
    const notifications = reached.map(notificationOf).filter(({ key }) => firstTime.has(key));
    await queueWebhooks(tx, history, notifications, nowUs);
    return rows.length === ROWS_PER_STEP;
  });
}

async function findReached(
  tx: Sql,
  alerts: readonly Alert[],
  checks: readonly AlertCheck[],
  nowUs: number,
): Promise<Reached[]> {
  const periodIds = new Set(checks.map(([id]) => id));
  const needs = new Map<string, number>();
  for (const [, customer, startUs] of checks) needs.set(customer, Math.min(startUs, needs.get(customer) ?? nowUs));
  const reached: Reached[] = [];
  for (const rest = [...needs]; rest.length > 0; ) {
    const accounts = await loadAccounts(tx, new Map(rest.splice(0, ACCOUNTS_PER_READ)));
    for (const period of [...accounts.values()].flatMap(({ periods }) => periods)) {
      if (periodIds.has(period.id)) reached.push(...alerts.flatMap((alert) => reachedThresholds(alert, period, nowUs)));
    }
  }
  return reached;
}

function keyOf(periodId: string, alertId: string, threshold: string): string {
  return `${periodId} ${threshold} ${alertId}`;
}

function notificationOf({ period, alert, threshold, value }: Reached): Notification {
  return {
    type: "alert.triggered",
    key: keyOf(period.id, alert.id, formatDecimal(threshold)),
    data: {
      alert: alert.id,
      on: alert.on,
      meter: alert.meter ?? null,
      threshold: formatDecimal(threshold),
      value: formatDecimal(value),
      currency: alert.on === "quantity" ? null : period.currency,
      customer: period.account.customer,
      invoiceId: period.id,
      periodStart: formatInstant(period.startUs),
      periodEnd: formatInstant(period.endUs),
    },
  };
}
