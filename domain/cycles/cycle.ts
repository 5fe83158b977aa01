import { boundary, indexAt } from "../calendar/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import type { Interval } from "../values/index.js";
import { defaultEra, type Era, erasOf, type Spell, spellsOf, within } from "./eras.js";
import { inTree } from "./membership.js";
import { addOnTenures, isAddOn, type Subscription, tenuresOf } from "./subscription.js";

/** One billing period, as a customer's subscriptions place it. */
export interface Cycle {
  readonly startUs: number;
  readonly endUs: number;
  /** The length that it would have if it began and ended on its boundaries. */
  readonly wholeUs: number;
  /** The zone at its start, and the whole cycle by that zone's calendar. Windows are counted by these. */
  readonly timezone: string;
  readonly nominal: Interval;
  readonly currency: string;
  readonly spells: readonly Spell[];
  /** By add-on, then in order. */
  readonly addOns: readonly Spell[];
  /** The root of the customer's account tree, where that is another customer. */
  readonly payer: string | null;
}

/** The default plan fills the time between subscriptions with calendar cycles. Undefined where no plan covers it. */
export function cycleAt(
  subscriptions: readonly Subscription[],
  catalogs: CatalogHistory,
  timeUs: number,
): Cycle | undefined {
  const tenures = tenuresOf(subscriptions);
  const isSubscribed = tenures.some(({ startUs, endUs }) => startUs <= timeUs && timeUs < endUs);
  const own = isSubscribed
    ? erasOf(tenures, subscriptions, catalogs).find(({ spells }) =>
        spells.some(({ fromUs, toUs }) => fromUs <= timeUs && timeUs < toUs),
      )
    : defaultEra(tenures, catalogs, timeUs);
  if (own === undefined) return undefined;
  const { era, payer } = inTree(own, subscriptions, timeUs);

  let index = indexAt(era.calendar, timeUs);
  while (boundaryOf(era, index) > timeUs) index--;
  while (boundaryOf(era, index + 1) <= timeUs) index++;
  const [wholeFromUs, wholeToUs] = [boundaryOf(era, index), boundaryOf(era, index + 1)];
  const spells = within(era.spells, { fromUs: wholeFromUs, toUs: wholeToUs });
  const [startUs, endUs] = [(spells[0] as Spell).fromUs, (spells.at(-1) as Spell).toUs];
  const addOns = isSubscribed && subscriptions.some(isAddOn) ? addOnsOf(era, subscriptions, catalogs) : [];
  const { calendar } = era.moves.findLast(({ atUs }) => atUs <= startUs) ?? era;
  return {
    startUs,
    endUs,
    wholeUs: wholeToUs - wholeFromUs,
    timezone: calendar.timezone,
    nominal: { fromUs: boundary(calendar, index), toUs: boundary(calendar, index + 1) },
    currency: era.currency,
    spells,
    addOns: within(addOns, { fromUs: startUs, toUs: endUs }),
    payer,
  };
}

/** One in another period length or currency lies idle. */
function addOnsOf(
  { calendar, currency }: Era,
  subscriptions: readonly Subscription[],
  catalogs: CatalogHistory,
): Spell[] {
  return addOnTenures(subscriptions).flatMap((tenure) => {
    const plan = catalogs.anyPlan(tenure.subscription.plan);
    return plan?.spec.period === calendar.cadence && plan.currency === currency ? spellsOf(tenure) : [];
  });
}

/** A change of zone moves the boundaries that are still to come, and none of them to before itself. */
function boundaryOf(era: Era, index: number): number {
  let us = boundary(era.calendar, index);
  for (const { atUs, calendar } of era.moves) if (atUs < us) us = Math.max(boundary(calendar, index), atUs);
  return us;
}
