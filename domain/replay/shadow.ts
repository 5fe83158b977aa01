import { isDeepStrictEqual } from "node:util";
import { type Account, Journal, type Period, periodAt } from "../accounts/index.js";
import { type CatalogHistory, type Pin, planIn } from "../catalog/index.js";
import type { Subscription } from "../cycles/index.js";
import { byClaim } from "../invoicing/index.js";
import { type Json, textOf } from "../values/index.js";
import { covers, type Span } from "./spans.js";

/** What a replay assumes of an account. It is fixed when the account is selected, and checked at promotion. */
export interface Basis {
  /** Whole periods, in order. Every event in them is replayed, and no other. */
  readonly spans: readonly Span[];
  readonly subscriptions: readonly Subscription[];
  /** The live periods that start in the spans. */
  readonly periods: readonly LivePeriod[];
  /** The account's, where it has been erased. */
  readonly erasedBeforeUs?: number;
}

export type LivePeriod = Pick<Period, "id" | "startUs" | "currency" | "retired" | "pin">;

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

/** How a job prices the periods that it rebuilds. */
export interface Pricing {
  readonly catalogs: CatalogHistory;
  /** Null keeps each period's prices. */
  readonly pin: Pin | null;
}

/** The journal under which the shadow's new periods get their revision, their id and their pin. */
export function pinningJournal({ catalogs, pin }: Pricing, shadow: Pick<Shadow, "revision" | "periods">): Journal {
  return new Journal(catalogs, 0, {
    revision: shadow.revision,
    place({ startUs, endUs, currency, spells }) {
      const [live] = byClaim(shadow.periods.filter((each) => each.startUs === startUs && each.currency === currency));
      const reprices =
        pin !== null &&
        startUs <= pin.atUs &&
        spells.some(({ subscription }) => planIn(catalogs.get(pin.version), subscription?.plan ?? null));
      return { id: live?.id, pin: reprices ? pin : live ? live.pin : catalogs.repricingOf(startUs, endUs) };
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
  if (live.erasedBeforeUs !== shadow.account.erasedBeforeUs) return undefined;
  if (textOf(subscriptions as unknown as Json) !== textOf(shadow.subscriptions as unknown as Json)) return undefined;

  const cycles = live.periods.filter(({ planId }) => planId !== null);
  const journal = pinningJournal(pricing, { revision: shadow.revision, periods: cycles });
  const blank: Account = { ...shadow.account, periods: [] };
  const periods = new Map<string, Period>();
  for (const { startUs } of cycles) {
    const period = covers(shadow.spans, startUs) ? periodAt(journal, blank, startUs) : undefined;
    if (period) periods.set(period.id, period);
  }
  for (const period of shadow.account.periods.filter(({ stored }) => stored)) {
    const due = periodAt(journal, blank, period.startUs);
    const fits = due?.id === period.id && due.endUs === period.endUs && isDeepStrictEqual(due.pin, period.pin);
    if (!fits) return undefined;
    periods.set(period.id, period);
  }
  // A default plan that has appeared since the selection can put a period across the edge of a span.
  const isWhole = ({ startUs, endUs }: Period): boolean =>
    shadow.spans.some(([fromUs, toUs]) => fromUs <= Math.max(startUs, 0) && endUs <= toUs);
  const all = [...periods.values()].sort((a, b) => a.startUs - b.startUs);
  return all.every(isWhole) ? all : undefined;
}
