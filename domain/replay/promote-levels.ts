import { isDeepStrictEqual } from "node:util";
import type { Account, Journal, Period } from "../accounts/index.js";
import { gaugesIn } from "../billing/index.js";
import type { Pin } from "../catalog/index.js";
import {
  adoptHolding,
  findHeldPeriods,
  followLevels,
  holdingsOf,
  type LevelBook,
  needsPeriod,
} from "../gauges/index.js";
import { blame } from "../pipeline/index.js";
import { type Promotion, promote } from "./promote.js";
import { pinningJournal } from "./shadow.js";
import { covers, type Span } from "./spans.js";

export interface LevelPromotion extends Promotion {
  readonly spans: readonly Span[];
  /** The version that the replay names, if it names one. */
  readonly pin: Pin | null;
}

/**
 * `promote`, where `book` has the replay's levels within its spans and the live ones outside them. The rebuilt periods
 * take the levels from before them, and pass their own on to those after.
 */
export async function promoteWithLevels(
  journal: Journal,
  account: Account,
  promotion: LevelPromotion,
  book: LevelBook,
): Promise<void> {
  const { spans } = promotion;
  const hasGauges = gaugesIn(journal.catalogs.versions).size > 0;
  const rebuilt = [...promotion.rebuilt, ...(hasGauges ? await silentPeriods(journal, account, promotion, book) : [])];
  rebuilt.sort((a, b) => a.startUs - b.startUs);
  for (const holding of hasGauges ? await holdingsOf(journal, rebuilt, book) : []) adoptHolding(journal, holding);
  blame(account.customer, () => promote(journal, account, { ...promotion, rebuilt }));
  if (!hasGauges) return;
  const ids = new Set(rebuilt.map(({ id }) => id));
  for (const period of account.periods) {
    const isReached = period.stored && period.endUs > (spans[0]?.[0] ?? 0);
    if (isReached && !ids.has(period.id)) journal.refitted.add(period);
  }
  await followLevels(journal, book);
}

/**
 * The selected cycles that have no event and no period, and bill a level under the named version. Only a period keeps a
 * pin, so the invoicer would look at them under their old prices. It is left those that a repricing pins for everyone.
 */
async function silentPeriods(
  { catalogs, nowUs }: Journal,
  account: Account,
  { pin, spans, subscriptions, rebuilt, revision }: LevelPromotion,
  book: LevelBook,
): Promise<Period[]> {
  const [first, last] = [spans[0], spans.at(-1)];
  if (pin === null || first === undefined || last === undefined) return [];
  const pinning = pinningJournal({ catalogs, pin }, { revision, periods: [] });
  const blank: Account = { ...account, subscriptions: [...subscriptions], periods: [] };
  const { candidates } = await findHeldPeriods(pinning, book, {
    from: new Map([[blank, first[0]]]),
    lastUs: Math.min(pin.atUs, nowUs, last[1] - 1),
    limit: Infinity,
  });
  const starts = new Set(rebuilt.map(({ startUs }) => startUs));
  const silent = candidates.filter(
    ({ startUs, endUs, pin: own }) =>
      !starts.has(startUs) &&
      [startUs, endUs - 1].every((us) => covers(spans, us)) &&
      !isDeepStrictEqual(own, catalogs.repricingOf(startUs, endUs)),
  );
  const holdings = await holdingsOf(pinning, silent, book);
  return holdings.filter(needsPeriod).map(({ period }) => Object.assign(period, { stored: true }));
}
