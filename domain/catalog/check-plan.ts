import type { Path, Problem } from "../documents/index.js";
import type { Charge } from "./charge.js";
import { checkPrices } from "./check-prices.js";
import { overridePlan, type Plan, type PlanSetting } from "./plan.js";
import type { ChargeSpec } from "./plan-schema.js";
import type { Discount, Negotiated } from "./subscription-schema.js";

/** What a schema cannot see: names that lead nowhere, and terms that have no meaning together. */
export function* checkPlan(plan: Plan, setting: PlanSetting, path: Path): Generator<Problem> {
  for (const charge of plan.charges.values()) {
    yield* checkCharge(plan, charge, charge.spec, setting, [...path, "charges", charge.name]);
  }
  yield* checkChargeNames(plan, plan.spec.credit?.charges, [...path, "credit", "charges"]);
  yield* checkReach(plan, plan.spec.credit ?? {}, [...path, "credit", "where"]);
}

export function* checkNegotiated(
  plan: Plan,
  { overrides, discounts = [] }: Negotiated,
  setting: PlanSetting,
  path: Path,
): Generator<Problem> {
  const overridden = overridePlan(plan, { overrides }, setting);
  for (const [name, stated] of Object.entries(overrides?.charges ?? {})) {
    const place = [...path, "overrides", "charges", name];
    const charge = overridden.charges.get(name);
    if (charge) yield* checkCharge(plan, charge, stated, setting, place);
    else yield { path: place, message: `the plan ${plan.name} has no such charge` };
    if (charge && regroupsLevels(plan.charges.get(name) as Charge, charge)) {
      const message = `cannot change the groups of ${charge.meter?.name}, whose levels are kept by group: give the meter a resource`;
      yield { path: [...place, "groupBy"], message };
    }
  }
  for (const [index, discount] of discounts.entries()) {
    yield* checkChargeNames(plan, discount.charges, [...path, "discounts", index, "charges"]);
    yield* checkReach(overridden, discount, [...path, "discounts", index, "where"]);
  }
}

/** Levels are kept for the groups that plans name, and no subscription can add to those. */
function regroupsLevels(listed: Charge, { meter, groupBy }: Charge): boolean {
  if (meter?.sharing !== "held" || meter.spec.resource !== undefined || groupBy.length === 0) return false;
  return meter !== listed.meter || groupBy.toSorted().join() !== listed.groupBy.toSorted().join();
}

function* checkChargeNames(plan: Plan, names: readonly string[] | undefined, path: Path): Generator<Problem> {
  for (const [index, name] of (names ?? []).entries()) {
    if (!plan.charges.has(name))
      yield { path: [...path, index], message: `the plan ${plan.name} has no charge ${name}` };
  }
}

/** A `where` that can match no group is a mistake, and would give nothing in silence. */
function* checkReach(
  plan: Plan,
  { charges: names, where = {} }: Pick<Discount, "charges" | "where">,
  path: Path,
): Generator<Problem> {
  const keys = Object.keys(where);
  const lacks = ({ groupBy }: Charge): boolean => keys.some((key) => !groupBy.includes(key));
  for (const charge of (names ?? []).flatMap((name) => plan.charges.get(name) ?? []).filter(lacks)) {
    yield { path, message: `the charge ${charge.name} does not have ${keys.join(" and ")} in its groupBy` };
  }
  if (names === undefined && keys.length > 0 && [...plan.charges.values()].every(lacks)) {
    yield { path, message: `no charge of the plan ${plan.name} has ${keys.join(" and ")} in its groupBy` };
  }
}

function* checkCharge(
  { currency }: Plan,
  { name, spec, meter, groupBy, list, cost }: Charge,
  stated: ChargeSpec,
  { tables }: PlanSetting,
  path: Path,
): Generator<Problem> {
  const at = (field: Path, message: string): Problem => ({ path: [...path, ...field], message });
  if (spec.minimum !== undefined && spec.maximum !== undefined && spec.minimum > spec.maximum) {
    yield at(["maximum"], "must not be below the minimum");
  }
  if (meter === undefined) {
    const isFlat = ({ price, prices, table, factors }: ChargeSpec): boolean =>
      price?.model === "flat" && !prices?.length && !table && !factors?.length;
    const plainFlat = isFlat(spec) && !spec.meter && groupBy.length === 0;
    if (!plainFlat) yield at(["meter"], `there is no meter ${spec.meter ?? name}; only a flat price needs none`);
    else if (spec.cost && !isFlat(spec.cost)) yield at(["cost"], "must be a flat price, since the charge has no meter");
    return;
  }
  if (new Set(groupBy).size < groupBy.length) yield at(["groupBy"], "names a key twice");
  const setting = { meter, groupBy, currency, tables };
  yield* checkPrices(stated, list, setting, path);
  if (stated.cost) yield* checkPrices(stated.cost, cost, setting, [...path, "cost"]);
  if (list.pricesEvents && spec.allowance) {
    yield at(["allowance"], "cannot go with a percentage: arrival order would decide what is free");
  }
}
