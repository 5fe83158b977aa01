import type { Alert, CatalogHistory } from "../../domain/catalog/index.js";
import { type AlertReading, AlertWatch, type Crossing } from "../../domain/notifications/index.js";
import { formatOptionalInstant, textOf } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts } from "../../store/accounts/index.js";
import type { Needs } from "../../store/needs.js";
import {
  type AlertCheck,
  type AlertCursor,
  checkRunningPeriods,
  loadCrossings,
  lockAlertCursor,
  type Notification,
  queueWebhooks,
  saveAlertCursor,
  saveCrossings,
  takeAlertChecks,
  takeAlertReadings,
} from "../../store/notifications/index.js";
import { readExpiries } from "./read-expiries.js";

const ROWS_PER_STEP = 50;

/** Fires the alerts that usage, an expiry or a new catalog has reached. True when there may be more to do. */
export async function fireAlerts({ db, catalogs, clock }: Needs<"catalogs" | "clock" | "db">): Promise<boolean> {
  if (!(await catalogs.load(db)).current?.catalog.spec.alerts.length) return false;
  return db.transaction(async (tx) => {
    const stored = await lockAlertCursor(tx);
    if (stored === undefined) return false;
    const history = await catalogs.load(tx);
    const alerts = history.current?.catalog.spec.alerts ?? [];
    const nowUs = clock.nowUs();
    let cursor = await followCatalog(tx, history, stored, nowUs);
    const rows = await takeAlertReadings(tx, ROWS_PER_STEP);
    let more = rows.length === ROWS_PER_STEP;
    const readings: (readonly AlertReading[])[] = rows;
    if (!more) {
      const balances = alerts.filter(({ on }) => on === "balance");
      const expiries = balances.length > 0 ? await readExpiries(tx, history, balances, cursor, nowUs) : undefined;
      const checks = await takeAlertChecks(tx);
      readings.push(expiries?.readings ?? [], await readPeriods(tx, history, alerts, checks, nowUs));
      cursor = expiries?.cursor ?? cursor;
      more = expiries?.more || checks.length > 0;
    }
    if (cursor !== stored) await saveAlertCursor(tx, cursor);
    // An expiry that is found now may be older than readings in the queue. The sort keeps the order of a tie.
    await judge(
      tx,
      history,
      readings.flat().sort((a, b) => a.atUs - b.atUs),
      nowUs,
    );
    return more;
  });
}

/** Alerts that a catalog adds or changes look at every running period. Expiries count from when there are alerts on them. */
async function followCatalog(
  tx: Sql,
  history: CatalogHistory,
  cursor: AlertCursor,
  nowUs: number,
): Promise<AlertCursor> {
  const { catalogVersion: known } = cursor;
  const catalogVersion = history.current?.version ?? null;
  if (known === catalogVersion) return cursor;
  const since = history.versions.filter(({ version, effectiveUs }) => effectiveUs !== null && version >= (known ?? 0));
  const texts = new Set(since.map(({ catalog }) => textOf(catalog.document.alerts)));
  if (known === null || texts.size > 1) await checkRunningPeriods(tx, nowUs);
  const unwatched = since.findLastIndex(({ catalog }) => catalog.spec.alerts.every(({ on }) => on !== "balance"));
  const { effectiveUs, createdUs = nowUs } = since[unwatched + 1] ?? {};
  // Alerts hold from when their version was applied, whatever its date.
  const watchedFromUs = unwatched < 0 || effectiveUs === 0 ? 0 : createdUs;
  return watchedFromUs > cursor.expiredUs
    ? { catalogVersion, expiredUs: watchedFromUs, customer: "" }
    : { ...cursor, catalogVersion };
}

async function readPeriods(
  tx: Sql,
  history: CatalogHistory,
  alerts: readonly Alert[],
  checks: readonly AlertCheck[],
  nowUs: number,
): Promise<AlertReading[]> {
  const periodIds = new Set(checks.map(([id]) => id));
  const needs = new Map<string, number>();
  for (const [, customer, startUs] of checks) needs.set(customer, Math.min(startUs, needs.get(customer) ?? nowUs));
  const watch = new AlertWatch(history, alerts, nowUs);
  for (const { periods, setAside } of (await loadAccounts(tx, needs)).values()) {
    for (const period of periods) if (periodIds.has(period.id) && setAside === null) watch.look(period, false);
  }
  return watch.readings;
}

async function judge(
  tx: Sql,
  history: CatalogHistory,
  readings: readonly AlertReading[],
  nowUs: number,
): Promise<void> {
  if (readings.length === 0) return;
  const alerts = new Map(history.current?.catalog.spec.alerts.map((alert) => [alert.id, alert]));
  const crossings = await loadCrossings(tx, readings);
  for (const reading of readings) {
    const alert = alerts.get(reading.alert);
    if (alert?.on === reading.on && alert.meter === reading.meter) crossings.take(reading, alert);
  }
  await saveCrossings(tx, crossings, nowUs);
  await queueWebhooks(tx, history, crossings.found.map(notificationOf), nowUs);
}

export function notificationOf({ key, threshold, reading }: Crossing): Notification {
  const { alert, on, meter = null, value, currency, customer, period } = reading;
  return {
    type: "alert.triggered",
    key,
    data: {
      alert,
      on,
      meter,
      threshold,
      value,
      currency: on === "quantity" ? null : currency,
      customer,
      invoiceId: period?.id ?? null,
      periodStart: formatOptionalInstant(period?.startUs ?? null),
      periodEnd: formatOptionalInstant(period?.endUs ?? null),
    },
  };
}
