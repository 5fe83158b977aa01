import type { Account } from "../accounts/account.js";
import { Journal } from "../accounts/journal.js";
import type { Period } from "../accounts/period.js";
import { type CatalogHistory, planIn } from "../catalog/catalog-history.js";
import { periodAt } from "../periods/period-at.js";
import type { Subscription } from "../periods/subscription.js";
import { type Json, textOf } from "../values/json.js";
import { covers, type Span } from "./spans.js";

/** What a replay assumes of an account. It is fixed when the account is selected, and checked at promotion. */
export interface Basis {
  /** Whole periods, in order. Every event in them is replayed, and no other. */
  readonly spans: readonly Span[];
  readonly subscriptions: readonly Subscription[];
  /** Period id → the catalog version that the live period had. */
  readonly pins: Readonly<Record<string, number>>;
}

/** Lane → the next offset. A lane that is not named is at its beginning. */
export type Positions = Readonly<Record<number, number>>;

/** A replay's copy of an account. It has the selected periods only, and no wallet. */
export interface Shadow extends Basis {
  readonly account: Account;
  readonly revision: number;
  /** The live account's revision when this copy was begun. */
  readonly baseRevision: number;
  /** It has been given every record of the account before these. */
  positions: Positions;
}

/** How a job pins the periods that it rebuilds. */
export interface Pricing {
  readonly catalogs: CatalogHistory;
  /** Null keeps each period's pin. */
  readonly catalogVersion: number | null;
  readonly requestedUs: number;
}

/** The journal under which the shadow's new periods get their revision and their pin. */
export function pinningJournal(pricing: Pricing, { revision, pins }: Pick<Shadow, "revision" | "pins">): Journal {
  const { catalogs, catalogVersion, requestedUs } = pricing;
  return new Journal(catalogs, requestedUs, {
    revision,
    versionFor(periodId, startUs, plan) {
      // A period that began under a version applied after the request is not what the request meant to reprice.
      const superseded = (catalogs.at(startUs)?.effectiveUs ?? 0) > requestedUs;
      const reprices = catalogVersion !== null && !superseded && planIn(catalogs.get(catalogVersion), plan);
      return reprices ? catalogVersion : pins[periodId];
    },
  });
}

/**
 * The periods to promote: those that were rebuilt, and an empty one for each selected live period that has no rated
 * event left. Undefined when the live account is no longer the one that they were rebuilt from. `subscriptions` are
 * those that it is to have.
 */
export function rebuiltPeriods(
  pricing: Pricing,
  shadow: Shadow,
  live: Account,
  subscriptions: readonly Subscription[],
): Period[] | undefined {
  // Verdicts and unique values go by the highest revision, so a revision must also be above the account's.
  if (live.revision !== shadow.baseRevision || live.revision >= shadow.revision) return undefined;
  if (textOf(subscriptions as unknown as Json) !== textOf(shadow.subscriptions as unknown as Json)) return undefined;

  const pins = Object.fromEntries(live.periods.map((period) => [period.id, period.catalogVersion]));
  const journal = pinningJournal(pricing, { revision: shadow.revision, pins });
  const blank: Account = { ...shadow.account, periods: [] };
  const periods = new Map<string, Period>();
  for (const { planId, startUs } of live.periods) {
    const period = planId !== null && covers(shadow.spans, startUs) ? periodAt(journal, blank, startUs) : undefined;
    if (period) periods.set(period.id, period);
  }
  for (const period of shadow.account.periods.filter(({ stored }) => stored)) {
    const due = periodAt(journal, blank, period.startUs);
    const fits = due?.id === period.id && due.endUs === period.endUs && due.catalogVersion === period.catalogVersion;
    if (!fits) return undefined;
    periods.set(period.id, period);
  }
  // A default plan that has appeared since the selection can put a period across the edge of a span.
  const isWhole = ({ startUs, endUs }: Period): boolean =>
    shadow.spans.some(([fromUs, toUs]) => fromUs <= Math.max(startUs, 0) && endUs <= toUs);
  const all = [...periods.values()].sort((a, b) => a.startUs - b.startUs);
  return all.every(isWhole) ? all : undefined;
}
