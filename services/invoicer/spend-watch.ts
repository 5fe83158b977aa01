import { type AlertReading, Crossings } from "../../domain/notifications/index.js";
import { decimal, formatDecimal, grouped, sumOf } from "../../domain/values/index.js";
import { historyIn } from "../../store/history/index.js";
import type { Needs } from "../../store/needs.js";
import { queueWebhooks, SPEND_ALERT, saveCrossings, watchedCycles } from "../../store/notifications/index.js";
import { notificationOf } from "./fire-alerts.js";

const CYCLES_PER_STEP = 500;
const FIRST = { customer: "", startUs: 0 };

/** Goes round the alerts that customers have set. Two invoicers may find the same, and then queue the same webhook once. */
export class SpendWatch {
  #after = FIRST;

  constructor(private readonly runtime: Needs<"catalogs" | "clock" | "db">) {}

  /** True until a round has ended. */
  async step(): Promise<boolean> {
    const { db, catalogs, clock } = this.runtime;
    const nowUs = clock.nowUs();
    const cycles = await watchedCycles(db, this.#after, nowUs, CYCLES_PER_STEP);
    this.#after = cycles[CYCLES_PER_STEP - 1] ?? FIRST;
    if (cycles.length === 0) return false;
    const periods = cycles.flatMap((cycle) => [cycle, ...cycle.members]);
    const wanted = {
      customers: [...new Set(periods.map(({ customer }) => customer))],
      periodIds: [...new Set(periods.map(({ id }) => id))],
    };
    const metered = (await historyIn(db).totals.of(wanted)).filter(({ scope }) => scope.meter !== null);
    const totals = grouped(metered, ({ scope }) => scope.periodId);
    const crossings = new Crossings([], []);
    for (const { customer, currency, amount, members, ...period } of cycles) {
      const lines = [period, ...members].flatMap(({ id }) => totals.get(id) ?? []);
      const value = formatDecimal(sumOf(lines, ({ cost }) => cost));
      const reading: AlertReading = { alert: SPEND_ALERT, on: "spend", customer, currency, period, value, atUs: nowUs };
      crossings.take(reading, { id: SPEND_ALERT, on: "spend", thresholds: [decimal(amount)] });
    }
    if (crossings.found.length > 0) {
      await db.transaction(async (tx) => {
        await saveCrossings(tx, crossings, nowUs);
        await queueWebhooks(tx, await catalogs.load(tx), crossings.found.map(notificationOf), nowUs);
      });
    }
    return this.#after !== FIRST;
  }
}
