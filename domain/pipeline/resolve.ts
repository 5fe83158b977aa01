import type { Account } from "../accounts/account.js";
import type { Journal } from "../accounts/journal.js";
import { groupKeyOf, type Line, lineOf, NO_GROUP, usageKey } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import { termsOf } from "../accounts/terms.js";
import type { Charge, DatedPrice } from "../catalog/charge.js";
import type { UsageEvent } from "../events/event.js";
import { Rejection, unrated, type Verdict } from "../events/verdict.js";
import type { Group } from "../facts/fact.js";
import { propertyOf, type Reading, readMeter } from "../metering/meter.js";
import { periodAt } from "../periods/period-at.js";
import { textOf } from "../values/json.js";

/** One charge that an event feeds. */
export interface Target {
  readonly period: Period;
  readonly charge: Charge;
  readonly reading: Reading;
  readonly group: Group;
  readonly groupKey: string;
  /** The group's prices, and the one that holds at the event's time. */
  readonly prices: readonly DatedPrice[];
  readonly dated: DatedPrice;
}

const NO_CATALOG = unrated("noCatalog", "No catalog has been applied");
const NO_PLAN = unrated("noPlan", "The customer has no subscription at this time, and there is no default plan");
const NO_METER = unrated("noMeter", "No meter matches the event");
const NO_CHARGE = unrated("noCharge", "The plan has no enabled charge with a price for the event's meters and group");

/** Step 2. Finds the subscription, period, meters and charges, or the verdict of an event that has none. */
export function resolve(journal: Journal, account: Account, event: UsageEvent): readonly Target[] | Verdict {
  if (account.setAside !== null) return unrated("setAside", `The account is set aside: ${account.setAside}`);
  const period = periodAt(journal, account, event.timeUs);
  const terms = period && termsOf(journal.catalogs, period);
  const catalog = terms?.catalog ?? journal.catalogs.at(event.timeUs)?.catalog;
  if (catalog === undefined) return NO_CATALOG;

  const targets: Target[] = [];
  let metered = false;
  for (const meter of catalog.metersByEvent.get(event.type) ?? []) {
    const reading = readMeter(meter, event);
    if (reading instanceof Rejection) return reading;
    if (reading === undefined || period === undefined) continue;
    metered = true;
    for (const charge of terms?.plan.chargesByMeter.get(meter.name) ?? []) {
      const group = groupOf(charge, event);
      const groupKey = group === NO_GROUP ? "" : groupKeyOf(group);
      const prices = charge.pricesFor(group, groupKey);
      const dated = prices.findLast(({ fromUs }) => fromUs === null || fromUs <= event.timeUs);
      if (dated) targets.push({ period, charge, reading, group, groupKey, prices, dated });
    }
  }
  if (targets.length > 0) return targets;
  if (period === undefined) return NO_PLAN;
  return metered ? NO_CHARGE : NO_METER;
}

function groupOf({ groupBy }: Charge, event: UsageEvent): Group {
  if (groupBy.length === 0) return NO_GROUP;
  return Object.fromEntries(groupBy.map((name) => [name, textOf(propertyOf(event, name))]));
}

export function lineFor({ period, charge, reading, group, groupKey, dated }: Target): Line {
  const key = usageKey(charge.name, groupKey, dated.fromUs);
  return (
    period.lines.get(key) ??
    lineOf(period, {
      key,
      kind: "usage",
      charge: charge.name,
      meter: reading.meter.name,
      group,
      priceFromUs: dated.fromUs,
    })
  );
}
