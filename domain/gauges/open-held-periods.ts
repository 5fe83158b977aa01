import { type Account, type Journal, type Period, periodAt } from "../accounts/index.js";
import { gaugesIn } from "../billing/index.js";
import { cycleAt, tenuresOf } from "../cycles/index.js";
import type { LevelBook } from "./level-book.js";
import { billHolding, type Holding, holdingsOf } from "./measure-levels.js";

export interface HeldSearch {
  /** Where to begin for each account. */
  readonly from: ReadonlyMap<Account, number>;
  /** The cycles that begin after this are left. */
  readonly lastUs: number;
  /** How many cycles of each account to look at. */
  readonly limit: number;
}

/**
 * Opens the cycles that bill a level, though no event or subscription opens them. Returns, for each account that holds
 * a level beyond those, the time to go on from.
 */
export async function openHeldPeriods(
  journal: Journal,
  book: LevelBook,
  search: HeldSearch,
): Promise<Map<Account, number>> {
  if (gaugesIn(journal.catalogs.versions).size === 0) return new Map();
  const { candidates, next } = await findHeldPeriods(journal, book, search);
  for (const holding of await holdingsOf(journal, candidates, book)) {
    if (needsPeriod(holding)) billHolding(journal, holding);
  }
  return next;
}

/** Whether the levels bill something in the cycle, or hold its invoice. */
export function needsPeriod({ held, lines }: Holding): boolean {
  return held !== null || lines.size > 0;
}

/** The periods that are not open and in which a level may hold, and the times to go on from. It opens none. */
export async function findHeldPeriods(
  journal: Journal,
  book: LevelBook,
  { from, lastUs, limit }: HeldSearch,
): Promise<{ readonly candidates: Period[]; readonly next: Map<Account, number> }> {
  const next = new Map<Account, number>();
  const extents = await book.extents(new Map([...from].map(([{ customer }, us]) => [customer, us])));
  const candidates: Period[] = [];
  for (const account of from.keys()) {
    const { fromUs = 0, toUs = 0 } = extents.get(account.customer) ?? {};
    let timeUs = fromUs;
    for (let count = 0; timeUs < toUs && timeUs <= lastUs && count < limit; count++) {
      const period = periodAt(journal, account, timeUs);
      if (period && !period.stored && !journal.periods.has(period)) candidates.push(period);
      timeUs = period?.endUs ?? nextPlanUs(journal, account, timeUs);
    }
    if (timeUs < toUs) next.set(account, timeUs);
  }
  return { candidates, next };
}

/** From a time that no plan covers: the earliest at which one may. */
function nextPlanUs({ catalogs }: Journal, { subscriptions }: Account, timeUs: number): number {
  const starts = tenuresOf(subscriptions).map(({ startUs }) => startUs);
  const version = catalogs.after(timeUs).find(({ catalog }) => catalog.defaultPlan);
  const cycleEndUs = cycleAt(subscriptions, catalogs, timeUs)?.endUs ?? Infinity;
  const byDefaultUs = catalogs.at(timeUs)?.catalog.defaultPlan ? cycleEndUs : (version?.effectiveUs ?? Infinity);
  return Math.min(byDefaultUs, ...starts.filter((us) => us > timeUs));
}
