import type { Period } from "../../domain/accounts/index.js";
import {
  type Accrual,
  accrualsOf,
  type Invoiced,
  invoicedInDraft,
  invoicedInFacts,
} from "../../domain/overview/index.js";
import {
  compareText,
  decimal,
  formatDecimal,
  formatInstant,
  grouped,
  type Interval,
} from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { upsertRows } from "../../infra/db/rows.js";
import { loadForBills } from "../accounts/index.js";
import { historyIn, type RatedDayText, type StalePeriod } from "../history/index.js";
import { buildDrafts } from "../invoicing/index.js";
import type { Needs } from "../needs.js";

const PERIODS_PER_READ = 250;
const PERIODS_PER_REQUEST = 2000;

type Texts<Row, Field extends keyof Row> = Omit<Row, Field> & Record<Field, string>;

interface Fresh extends Omit<StalePeriod, "replayed"> {
  readonly currency: string;
  readonly replayed: readonly RatedDayText[];
  readonly accruals: readonly Accrual[];
}

/** Reckons anew the span's periods that have changed, those that have waited longest first. Returns how many are left. */
export async function refreshAccruals(runtime: Needs<"catalogs" | "clock" | "db">, span: Interval): Promise<number> {
  const { db, clock } = runtime;
  const version = (await runtime.catalogs.load(db)).current?.version ?? 0;
  const stale = await historyIn(db).totals.stalePeriods(span, version, PERIODS_PER_REQUEST);
  const reckonedAt = formatInstant(clock.nowUs());
  for (let start = 0; start < stale.length; start += PERIODS_PER_READ) {
    const some = stale.slice(start, start + PERIODS_PER_READ);
    const fresh = await db.transaction((tx) => reckonAll(runtime, tx, some), { snapshot: true });
    await upsertRows(
      db,
      "overview_periods",
      // In one order, so that two requests cannot deadlock.
      fresh.sort((a, b) => compareText(a.id, b.id)),
      { id: ["uuid", ({ id }) => id] },
      {
        currency: ["text", ({ currency }) => currency],
        from_at: [
          "timestamptz",
          ({ accruals, startUs }) => formatInstant(accruals.reduce((us, each) => Math.min(us, each.fromUs), startUs)),
        ],
        to_at: [
          "timestamptz",
          ({ accruals, startUs }) => formatInstant(accruals.reduce((us, each) => Math.max(us, each.toUs), startUs)),
        ],
        stamp: ["text", ({ stamp }) => stamp],
        revision: ["int", ({ revision }) => revision],
        replaced_facts: ["bigint", ({ replacedFacts }) => replacedFacts],
        replayed: ["json", ({ replayed }) => JSON.stringify(replayed)],
        accruals: [
          "json",
          ({ accruals }) =>
            JSON.stringify(accruals, (_, each) => (typeof each === "bigint" ? formatDecimal(each) : each)),
        ],
        reckoned_at: ["timestamptz", () => reckonedAt],
      },
    );
  }
  return (stale[0]?.total ?? 0) - stale.length;
}

async function reckonAll(runtime: Needs<"catalogs">, tx: Sql, stale: readonly StalePeriod[]): Promise<Fresh[]> {
  const { accounts } = await loadForBills(tx, stale);
  const periods = new Map([...accounts.values()].flatMap((account) => account.periods.map((each) => [each.id, each])));
  const found = stale.filter(({ id }) => periods.has(id));
  const isDraft = ({ closedUs, retired, account }: Period): boolean =>
    closedUs === null && !retired && account.setAside === null;
  const drafts = await buildDrafts(
    runtime,
    tx,
    found.filter(({ id }) => isDraft(periods.get(id) as Period)),
    { alone: true },
  );
  const history = historyIn(tx);
  const totals = grouped(
    await history.totals.of({ customers: [...accounts.keys()], periodIds: found.map(({ id }) => id) }),
    ({ scope }) => scope.periodId,
  );
  const meters = (await runtime.catalogs.load(tx)).current?.catalog.meters;
  const isGauge = (meter: string): boolean => meters?.get(meter)?.spec.aggregation === "timeWeighted";
  const fresh: Fresh[] = [];
  for (const entry of found) {
    const [period, draft] = [periods.get(entry.id) as Period, drafts.get(entry.id)];
    const { currency } = period;
    const own = totals.get(entry.id) ?? [];
    const isAhead = period.kind === "advance" || period.kind === "threshold";
    const invoiced = isAhead ? [] : draft ? invoicedInDraft(draft) : invoicedInFacts(own, currency);
    const ofEvents = own
      .filter(({ caused }) => caused)
      .map(({ scope, cost }): Invoiced => {
        return { id: scope.lineId as string, kind: scope.lineKind, meter: scope.meter, amount: cost };
      });
    // The one read of single facts: once for each period and replay.
    const replayed =
      entry.replayed ??
      (entry.revision === 0 ? [] : await history.facts.replayedDays(entry.customer, entry.id, entry.revision));
    const days = replayed.map((day) => ({ ...day, cost: decimal(day.cost), quantity: decimal(day.quantity) }));
    fresh.push({
      ...entry,
      currency,
      replayed,
      accruals: accrualsOf(period, invoiced, ofEvents, days, isGauge),
    });
  }
  return fresh;
}

/** Those that reach into the span, added up where they have the same time. */
export async function readAccruals(tx: Sql, { fromUs, toUs }: Interval): Promise<(Accrual & { currency: string })[]> {
  const rows = await tx.query<Texts<Accrual, "cost" | "credit" | "quantity"> & { currency: string }>(
    `select currency, meter, "fromUs", "toUs", sum(cost) as cost, sum(credit) as credit, sum(quantity) as quantity
     from overview_periods, json_to_recordset(accruals)
       as accrual(meter text, "fromUs" bigint, "toUs" bigint, cost numeric, credit numeric, quantity numeric)
     where to_at > $1 and from_at < $2 and "toUs" > $3 and "fromUs" < $4 group by 1, 2, 3, 4`,
    [formatInstant(fromUs), formatInstant(toUs), fromUs, toUs],
  );
  return rows.map((row) => ({
    ...row,
    cost: decimal(row.cost),
    credit: decimal(row.credit),
    quantity: decimal(row.quantity),
  }));
}
