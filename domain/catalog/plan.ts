import type { Meter } from "../metering/meter.js";
import { Charge } from "./charge.js";
import type { PlanSpec } from "./plan-schema.js";
import type { Negotiated } from "./subscription-schema.js";

export interface Plan {
  readonly name: string;
  readonly currency: string;
  readonly spec: PlanSpec;
  readonly charges: ReadonlyMap<string, Charge>;
  /** The enabled charges on each meter, by the meter's name. */
  readonly chargesByMeter: ReadonlyMap<string, readonly Charge[]>;
}

export function compilePlan(name: string, currency: string, spec: PlanSpec, meters: ReadonlyMap<string, Meter>): Plan {
  const charges = new Map<string, Charge>();
  const chargesByMeter = new Map<string, Charge[]>();
  for (const [chargeName, chargeSpec] of Object.entries(spec.charges)) {
    const charge = new Charge(chargeName, chargeSpec, meters.get(chargeSpec.meter ?? chargeName));
    charges.set(chargeName, charge);
    if (charge.enabled && charge.meter) {
      chargesByMeter.set(charge.meter.name, [...(chargesByMeter.get(charge.meter.name) ?? []), charge]);
    }
  }
  return { name, currency, spec, charges, chargesByMeter };
}

/** Replaces the fields that the overrides name. */
export function overridePlan(plan: Plan, overrides: Negotiated["overrides"], meters: ReadonlyMap<string, Meter>): Plan {
  if (overrides === undefined) return plan;
  const { charges: changes = {}, ...fields } = overrides;
  const charges = Object.entries(plan.spec.charges).map(([name, spec]) => [name, { ...spec, ...changes[name] }]);
  return compilePlan(
    plan.name,
    plan.currency,
    { ...plan.spec, ...fields, charges: Object.fromEntries(charges) },
    meters,
  );
}
