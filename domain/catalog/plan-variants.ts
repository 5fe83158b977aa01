import { type Decimal, multiply, ONE } from "../values/index.js";
import { Charge } from "./charge.js";
import { type Plan, withCharges } from "./plan.js";
import type { ChargeSpec } from "./plan-schema.js";

const trials = new WeakMap<Plan, Plan>();

/** The plan with nothing due. What it blocks stays blocked, and the rest is unlimited. */
export function inTrial(plan: Plan): Plan {
  let free = trials.get(plan);
  if (free === undefined) {
    const { fee, minimum, credit, ...rest } = plan.spec;
    const charges = [...plan.charges.values()]
      .filter(({ meter }) => meter !== undefined)
      .map(({ name, spec, meter, overage, cost }) => {
        const { enabled, groupBy, allowance, unlimited } = spec;
        const limit: ChargeSpec = overage === "block" ? { overage, allowance, unlimited } : { unlimited: true };
        return new Charge(name, { meter: spec.meter, enabled, groupBy, cost: spec.cost, ...limit }, meter, { cost });
      });
    free = withCharges({ ...plan, spec: rest }, charges);
    trials.set(plan, free);
  }
  return free;
}

/** So many of the plan. What it sells by the period is multiplied, and the price of a unit stays. */
export function timesQuantity(plan: Plan, quantity: Decimal): Plan {
  if (quantity === ONE) return plan;
  const times = (amount: Decimal | undefined): Decimal | undefined => amount && multiply(amount, quantity);
  const charges = [...plan.charges.values()].map((charge) => {
    const { name, spec, meter, list, cost, additions } = charge;
    const { allowance, minimum, maximum } = spec;
    const own = { ...spec, allowance: times(allowance), minimum: times(minimum), maximum: times(maximum) };
    const percent = multiply(100n * ONE + list.markupPercent, quantity) - 100n * ONE;
    return new Charge(name, own, meter, { list: meter ? list : list.markedUp(percent), cost, additions });
  });
  const { fee, minimum, credit } = plan.spec;
  const scaled = { fee: times(fee), minimum: times(minimum) };
  const spec = { ...plan.spec, ...scaled, credit: credit && { ...credit, amount: multiply(credit.amount, quantity) } };
  return withCharges({ ...plan, spec }, charges);
}
