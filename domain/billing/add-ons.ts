import {
  Charge,
  type Discount,
  inTrial,
  type Metering,
  type Plan,
  timesQuantity,
  withCharges,
} from "../catalog/index.js";
import { lineageOf, negotiatedOf, type Subscription } from "../cycles/index.js";
import { type Decimal, grouped, ONE } from "../values/index.js";
import type { Stretch } from "./stretches.js";

export interface AddOn {
  readonly id: string;
  readonly subscription: Subscription;
  readonly quantity: Decimal;
  /** Multiplied by the quantity. */
  readonly plan: Plan;
}

/** Cuts the main plan's stretches where an add-on's begins or ends, and gives each the add-ons that run in it. */
export function withAddOns(main: readonly Stretch[], addOns: readonly Stretch[]): Stretch[] {
  const cuts = [...new Set(addOns.flatMap(({ fromUs, toUs }) => [fromUs, toUs]))].sort((a, b) => a - b);
  return main.flatMap((stretch) => {
    const starts = [stretch.fromUs, ...cuts.filter((us) => stretch.fromUs < us && us < stretch.toUs)];
    return starts.map((fromUs, index) =>
      addOns
        .filter((addOn) => addOn.fromUs <= fromUs && fromUs < addOn.toUs)
        .reduce(withAddOn, { ...stretch, fromUs, toUs: starts[index + 1] ?? stretch.toUs }),
    );
  });
}

/** Where a later catalog has given both a charge of one name, the earlier plan's stands, so nothing is billed twice. */
function withAddOn(stretch: Stretch, addOn: Stretch): Stretch {
  const subscription = addOn.subscription as Subscription;
  const { quantity = ONE } = negotiatedOf(subscription);
  const whole = timesQuantity(stretch.inTrial ? inTrial(addOn.plan) : addOn.plan, quantity);
  const metering = withMeters(stretch.metering, addOn.metering);
  const charges = [...whole.charges.values()]
    .filter(({ name }) => !stretch.plan.charges.get(name)?.enabled)
    .map((own) => new Charge(own.name, own.spec, own.meter && metering.meters.get(own.meter.name), own));
  const names = charges.map(({ name }) => name);
  const discounts = addOn.discounts.map((each): Discount => ({ ...each, charges: each.charges ?? names }));
  const others = [...stretch.plan.charges.values()].filter(({ name }) => !names.includes(name));
  return {
    ...stretch,
    metering,
    plan: withCharges(stretch.plan, [...others, ...charges]),
    discounts: [...stretch.discounts, ...discounts],
    addOns: [
      ...stretch.addOns,
      { id: lineageOf(subscription), subscription, quantity, plan: withCharges(whole, charges) },
    ],
  };
}

function withMeters(known: Metering, more: Metering): Metering {
  const meters = new Map([...more.meters, ...known.meters]);
  if (meters.size === known.meters.size) return known;
  const metersByEvent = grouped(meters.values(), ({ spec }) => spec.event);
  return { meters, metersByEvent, definitions: { ...more.definitions, ...known.definitions } };
}
