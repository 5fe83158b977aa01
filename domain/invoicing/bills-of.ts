import { type Account, type Period, termsOf } from "../accounts/index.js";
import { type Bill, bill, type CycleEvents, type Fund, NO_BILL, type Payment } from "../billing/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import { drawsOf, Purse } from "../wallet/index.js";

/** By period id: what grants paid as its usage went by in order of time. */
export type PaidInOrder = ReadonlyMap<string, readonly Payment[]>;

/**
 * The periods whose bills decide the invoices of these, in order: those of them that are open, the closed ones that
 * they carry corrections for, the invoices that they deduct, and, where money is shared, the open ones before them.
 */
export function involvedIn({ periods, grants, settles }: Account, wanted: readonly Period[]): Period[] {
  const open = new Set(wanted.filter(({ closedUs }) => closedUs === null));
  if (settles || grants.some(({ periodId }) => periodId === null)) {
    const cycles = [...open].filter(({ kind }) => kind === "cycle");
    const lastUs = cycles.reduce((latest, { startUs }) => Math.max(latest, startUs), -Infinity);
    for (const period of periods)
      if (period.stored && period.kind === "cycle" && period.closedUs === null && period.startUs < lastUs)
        open.add(period);
  }
  const ids = new Set<string | null>([...open].map(({ id }) => id));
  const related = periods.filter(({ billedIn, cycleId, erased }) => (ids.has(billedIn) && !erased) || ids.has(cycleId));
  return [...new Set([...open, ...related])].sort((a, b) => a.startUs - b.startUs);
}

/** What these periods of one account, which are in order, would come to if they were closed now. */
export function billsOf(
  catalogs: CatalogHistory,
  account: Account,
  periods: readonly Period[],
  paid: PaidInOrder = new Map(),
): Map<Period, Bill> {
  const purse = purseOf(catalogs, account);
  return new Map(
    periods.map((period) => {
      const due = billOf(catalogs, period, purse.fundsFor(period), paid.get(period.id));
      purse.spend(due.payments);
      return [period, due];
    }),
  );
}

/** For `billsOf`. It reads the events only of those periods in which the order of payment alters the total. */
export async function payInOrder(
  catalogs: CatalogHistory,
  account: Account,
  periods: readonly Period[],
  eventsOf: (period: Period) => CycleEvents | undefined,
): Promise<PaidInOrder> {
  const paid = new Map<string, readonly Payment[]>();
  const isPartlyFree = (period: Period): boolean => !period.retired && termsOf(catalogs, period).isPartlyFree;
  if (account.grants.every(({ periodId }) => periodId !== null) && !periods.some(isPartlyFree)) return paid;
  const purse = purseOf(catalogs, account);
  for (const period of periods) {
    const funds = purse.fundsFor(period);
    const events = billOf(catalogs, period, funds).dependsOnOrder ? eventsOf(period) : undefined;
    if (events) paid.set(period.id, await events.payInOrder(period.lines, funds));
    purse.spend(billOf(catalogs, period, funds, paid.get(period.id)).payments);
  }
  return paid;
}

/**
 * Without `paidInOrder`, the draws that were made as the events arrived take its place. Those of a period that was
 * closed under earlier rules always stand.
 */
export function billOf(
  catalogs: CatalogHistory,
  period: Period,
  funds: readonly Fund[],
  paidInOrder: readonly Payment[] | "asDrawn" | undefined = undefined,
): Bill {
  if (period.retired) return NO_BILL;
  const stands = paidInOrder === "asDrawn" || period.variance !== null;
  const paid = stands || paidInOrder === undefined ? drawsOf(period) : paidInOrder;
  return bill(termsOf(catalogs, period), period.lines, funds, paid, stands);
}

function purseOf(catalogs: CatalogHistory, account: Account): Purse {
  return new Purse(catalogs, account, new Set(account.periods.filter(({ closedUs }) => closedUs === null)));
}
