import { isDeepStrictEqual } from "node:util";
import {
  type CatalogHistory,
  type Discount,
  inTrial,
  type Metering,
  meteringOf,
  type Negotiated,
  overridePlan,
  type Pin,
  type Plan,
  planIn,
  withAddedCharges,
  withAddedMeters,
} from "../catalog/index.js";
import { type Cycle, lineageOf, negotiatedOf, type Spell, type Subscription } from "../cycles/index.js";
import { type Decimal, grouped } from "../values/index.js";
import { type AddOn, withAddOns } from "./add-ons.js";

/** A time within a cycle in which nothing that was agreed changes. */
export interface Stretch extends Spell {
  readonly catalogVersion: number;
  readonly metering: Metering;
  /** With the subscription's overrides and markup, and what later versions have added. */
  readonly plan: Plan;
  readonly discounts: readonly Discount[];
  readonly spendLimit: Decimal | undefined;
  readonly invoiceThreshold: Decimal | undefined;
  /** Their charges are in `plan` too. */
  readonly addOns: readonly AddOn[];
}

/** Whether its plan is never invoiced. */
export function isFree({ plan }: Stretch): boolean {
  return plan.spec.invoice === false;
}

/** In order, and covering the cycle. Undefined where no version of the catalog has a plan for it. */
export function stretchesOf(cycle: Cycle, catalogs: CatalogHistory, pin: Pin | null): Stretch[] | undefined {
  const main = stretchesIn(cycle.spells, catalogs, pin);
  if (main === undefined || cycle.addOns.length === 0) return main;
  const lineages = grouped(cycle.addOns, ({ subscription }) => lineageOf(subscription as Subscription));
  return withAddOns(
    main,
    [...lineages.values()].flatMap((spells) => stretchesIn(spells, catalogs, pin) ?? []),
  );
}

function stretchesIn(spells: readonly Spell[], catalogs: CatalogHistory, pin: Pin | null): Stretch[] | undefined {
  const stretches: Stretch[] = [];
  let takenUpUs = (spells[0] as Spell).fromUs;
  for (const [index, spell] of spells.entries()) {
    const name = spell.subscription?.plan ?? null;
    if (name !== (spells[index - 1]?.subscription?.plan ?? null)) takenUpUs = spell.fromUs;
    const chosen = versionOf(catalogs, name, takenUpUs, pin);
    if (chosen === undefined) return undefined;
    const negotiated = spell.subscription ? negotiatedOf(spell.subscription) : NONE;
    const { discounts = [], spendLimit, invoiceThreshold } = negotiated;
    // A discount that is in force when its `until` comes lasts to the cycle's end.
    const held = stretches.at(-1)?.discounts ?? [];
    const catalog = catalogs.get(chosen.version);
    let stretch: Stretch = {
      ...spell,
      catalogVersion: chosen.version,
      metering: meteringOf(catalog),
      plan: overridePlan(planIn(catalog, name) as Plan, negotiated, catalog),
      discounts: discounts.filter(
        (discount) =>
          spell.fromUs < (discount.until ?? Infinity) || held.some((each) => isDeepStrictEqual(each, discount)),
      ),
      spendLimit,
      invoiceThreshold,
      addOns: [],
    };
    for (const later of catalogs.after(Math.max(takenUpUs, chosen.atUs))) {
      const fromUs = Math.max(later.effectiveUs as number, stretch.fromUs);
      if (fromUs >= spell.toUs) break;
      const metering = withAddedMeters(stretch.metering, later.catalog);
      const next = later.catalog.plans.get(stretch.plan.name);
      const plan = next
        ? withAddedCharges(stretch.plan, overridePlan(next, negotiated, later.catalog), metering.meters)
        : stretch.plan;
      if (metering === stretch.metering && plan === stretch.plan) continue;
      if (fromUs > stretch.fromUs) stretches.push({ ...stretch, toUs: fromUs });
      stretch = { ...stretch, fromUs, metering, plan };
    }
    stretches.push(stretch);
  }
  return stretches.map((each) => (each.inTrial ? { ...each, plan: inTrial(each.plan) } : each));
}

const NONE: Negotiated = {};

/** The version for a plan that is taken up at this time, and the time after which others add to it. */
function versionOf(catalogs: CatalogHistory, plan: string | null, takenUpUs: number, pin: Pin | null): Pin | undefined {
  if (pin && takenUpUs <= pin.atUs && planIn(catalogs.get(pin.version), plan)) return pin;
  const entry = catalogs.versionFor(plan, takenUpUs);
  return entry && { version: entry.version, atUs: entry.effectiveUs as number };
}
