import { CALENDAR_ANCHOR_US, type Calendar } from "../calendar/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import { type Interval, type Json, LATEST_US } from "../values/index.js";
import { type Era, erasOf, type Spell, within } from "./eras.js";
import { MEMBERSHIPS, type Subscription, tenuresOf } from "./subscription.js";

/**
 * A customer's time in an account tree. It is kept among the subscriptions, in `negotiated.member`, since it places
 * cycles as they do: a change to it is replayed, restored and previewed like any other.
 */
export interface Member {
  readonly payer: string;
  /** Of the payer's subscribed time, so that a member is rated without the payer's account. */
  readonly calendars: readonly PayerCalendar[];
}

type PayerCalendar = Interval & Pick<Era, "calendar" | "moves">;

export function memberOf({ negotiated }: Subscription): Member {
  return negotiated.member as unknown as Member;
}

export function withMember(subscription: Omit<Subscription, "negotiated">, member: Member): Subscription {
  return { ...subscription, negotiated: { member: member as unknown as Json } };
}

export function newMembership(id: string, member: Member, startUs: number, createdUs: number): Subscription {
  const unused = { plan: "", timezone: null, amends: null, named: [], ownPeriod: false };
  return withMember({ id, startUs, endUs: null, createdUs, ...unused }, member);
}

export function calendarsOf(subscriptions: readonly Subscription[], catalogs: CatalogHistory): PayerCalendar[] {
  return erasOf(tenuresOf(subscriptions), subscriptions, catalogs).map(({ spells, calendar, moves }) => {
    return {
      fromUs: (spells[0] as Spell).fromUs,
      toUs: Math.min((spells.at(-1) as Spell).toUs, LATEST_US),
      calendar,
      moves,
    };
  });
}

/** The part of an era that holds this time. A member keeps its own period length, counted from the payer's anchor. */
export function inTree(
  era: Era,
  subscriptions: readonly Subscription[],
  timeUs: number,
): { era: Era; payer: string | null } {
  const memberships = tenuresOf(subscriptions, MEMBERSHIPS).map((each) => ({
    ...each,
    fromUs: each.startUs,
    toUs: each.endUs,
  }));
  if (memberships.length === 0) return { era, payer: null };
  const [membership, time] = around(memberships, timeUs);
  const spells = within(era.spells, time);
  if (membership === undefined) return { era: { ...era, spells }, payer: null };

  const { payer, calendars } = memberOf(membership.subscription);
  const [followed, followedTime] = around(calendars, timeUs);
  const { cadence } = era.calendar;
  const calendar: Calendar = { anchorUs: CALENDAR_ANCHOR_US, timezone: "UTC", ...followed?.calendar, cadence };
  const moves = (followed?.moves ?? []).map((move) => ({ ...move, calendar: { ...move.calendar, cadence } }));
  return { era: { ...era, calendar, moves, spells: within(spells, followedTime) }, payer };
}

/** The interval that holds the time, twice, or else the gap that does. */
function around<Each extends Interval>(inOrder: readonly Each[], timeUs: number): [Each | undefined, Interval] {
  const last = inOrder.findLast(({ fromUs }) => fromUs <= timeUs);
  if (last && timeUs < last.toUs) return [last, last];
  const toUs = inOrder.find(({ fromUs }) => fromUs > timeUs)?.fromUs ?? Infinity;
  return [undefined, { fromUs: last?.toUs ?? -Infinity, toUs }];
}
