import { CALENDAR_ANCHOR_US, type Calendar } from "../calendar/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import type { Interval } from "../values/index.js";
import { type Subscription, type Tenure, trialEndOf } from "./subscription.js";

/** The time of one subscription within a cycle. The subscription is null under the default plan. */
export interface Spell extends Interval {
  readonly subscription: Subscription | null;
  readonly inTrial?: boolean;
}

/** Spells that follow each other with no gap, in one period length and currency, and so share their cycles. */
export interface Era {
  readonly calendar: Calendar;
  readonly currency: string;
  readonly spells: Spell[];
  readonly moves: { readonly atUs: number; readonly calendar: Calendar }[];
}

/** A tenure is cut where its trial ends. */
export function spellsOf({ subscription, startUs, endUs }: Tenure): Spell[] {
  const paidUs = Math.min(Math.max(trialEndOf(subscription), startUs), endUs);
  const spells: Spell[] = [
    { subscription, fromUs: startUs, toUs: paidUs, inTrial: true },
    { subscription, fromUs: paidUs, toUs: endUs },
  ];
  return spells.filter(({ fromUs, toUs }) => fromUs < toUs);
}

export function within(spells: readonly Spell[], { fromUs, toUs }: Interval): Spell[] {
  return spells
    .filter((spell) => spell.fromUs < toUs && spell.toUs > fromUs)
    .map((spell) => ({ ...spell, fromUs: Math.max(spell.fromUs, fromUs), toUs: Math.min(spell.toUs, toUs) }));
}

export function erasOf(
  tenures: readonly Tenure[],
  subscriptions: readonly Subscription[],
  catalogs: CatalogHistory,
): Era[] {
  const eras: Era[] = [];
  const all = tenures.flatMap((tenure, index) => spellsOf(tenure).map((spell) => ({ ...tenure, index, spell })));
  for (const { subscription, timezone, index, spell } of all) {
    const plan = catalogs.anyPlan(subscription.plan);
    if (plan === undefined) continue;
    const { currency, spec } = plan;
    const [startUs, before] = [spell.fromUs, eras.at(-1)?.spells.at(-1)];
    const last = before?.toUs === startUs ? eras.at(-1) : undefined;
    const endsTrial = before?.inTrial && !spell.inTrial;
    if (
      last &&
      !endsTrial &&
      !subscription.ownPeriod &&
      last.calendar.cadence === spec.period &&
      last.currency === currency
    ) {
      last.spells.push(spell);
      if (timezone === (last.moves.at(-1) ?? last).calendar.timezone) continue;
      last.moves.push({ atUs: startUs, calendar: { ...last.calendar, timezone, anchorZone: last.calendar.timezone } });
    } else {
      const anchorUs = last && !endsTrial && subscription.ownPeriod ? last.calendar.anchorUs : startUs;
      // A zone that is changed from the very start keeps the start's local date and time too.
      const amended = subscriptions.find((other) => other.id === subscription.amends && other.startUs === startUs);
      const anchorZone = amended ? (amended.timezone ?? (last && tenures[index - 1]?.timezone) ?? "UTC") : timezone;
      const calendar: Calendar = { anchorUs, timezone: anchorZone, cadence: spec.period };
      const moves = anchorZone === timezone ? [] : [{ atUs: startUs, calendar: { ...calendar, timezone, anchorZone } }];
      eras.push({ calendar, currency, spells: [spell], moves });
    }
  }
  return eras;
}

export function defaultEra(tenures: readonly Tenure[], catalogs: CatalogHistory, timeUs: number): Era | undefined {
  const plan = catalogs.anyPlan(null);
  if (plan === undefined) return undefined;
  const fromUs = tenures.findLast((tenure) => tenure.endUs <= timeUs)?.endUs ?? -Infinity;
  const toUs = tenures.find((tenure) => tenure.startUs > timeUs)?.startUs ?? Infinity;
  return {
    calendar: { anchorUs: CALENDAR_ANCHOR_US, timezone: "UTC", cadence: plan.spec.period },
    currency: plan.currency,
    spells: [{ subscription: null, fromUs, toUs }],
    moves: [],
  };
}
