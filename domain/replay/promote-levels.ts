import type { Account, Journal } from "../accounts/index.js";
import { gaugesIn } from "../billing/index.js";
import { adoptHolding, followLevels, holdingsOf, type LevelBook } from "../gauges/index.js";
import { blame } from "../pipeline/index.js";
import { type Promotion, promote } from "./promote.js";
import type { Span } from "./spans.js";

/**
 * `promote`, where `book` has the replay's levels within its spans and the live ones outside them. The rebuilt periods
 * take the levels from before them, and pass their own on to those after.
 */
export async function promoteWithLevels(
  journal: Journal,
  account: Account,
  promotion: Promotion & { readonly spans: readonly Span[] },
  book: LevelBook,
): Promise<void> {
  const { rebuilt, spans } = promotion;
  const hasGauges = gaugesIn(journal.catalogs.versions).size > 0;
  for (const holding of hasGauges ? await holdingsOf(journal, rebuilt, book) : []) adoptHolding(journal, holding);
  blame(account.customer, () => promote(journal, account, promotion));
  if (!hasGauges) return;
  const ids = new Set(rebuilt.map(({ id }) => id));
  for (const period of account.periods) {
    const isReached = period.stored && period.endUs > (spans[0]?.[0] ?? 0);
    if (isReached && !ids.has(period.id)) journal.refitted.add(period);
  }
  await followLevels(journal, book);
}
