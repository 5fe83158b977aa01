import { InvalidDocument, type Path, type Problem, readDocument } from "../documents/index.js";
import { compileMeter, type Meter } from "../metering/index.js";
import type { Json, JsonObject } from "../values/index.js";
import { type CatalogSpec, catalogSchema } from "./catalog-schema.js";
import { checkNegotiated, checkPlan } from "./check-plan.js";
import { compilePlan, type Plan, type PlanSetting } from "./plan.js";
import { PriceTable } from "./price-table.js";
import type { SubscriptionSpec } from "./subscription-schema.js";

export interface Catalog extends PlanSetting {
  /** As the user wrote it. */
  readonly document: JsonObject;
  readonly spec: CatalogSpec;
  readonly metersByEvent: ReadonlyMap<string, readonly Meter[]>;
  readonly plans: ReadonlyMap<string, Plan>;
  readonly defaultPlan: Plan | undefined;
}

/** Checks and compiles a catalog document, or throws an `InvalidDocument` that names the place of every fault. */
export function compileCatalog(written: Json): Catalog {
  const { document, spec } = readDocument(catalogSchema, written, "invalidCatalog");
  const problems: Problem[] = [];

  const meters = new Map<string, Meter>();
  const metersByEvent = new Map<string, Meter[]>();
  for (const [name, meterSpec] of Object.entries(spec.meters)) {
    const meter = compileMeter(name, meterSpec);
    meters.set(name, meter);
    metersByEvent.set(meterSpec.event, [...(metersByEvent.get(meterSpec.event) ?? []), meter]);
  }

  const tables = new Map(
    Object.entries(spec.priceTables).map(([name, table]) => [
      name,
      new PriceTable(table, table.currency ?? spec.currency),
    ]),
  );
  const plans = new Map<string, Plan>();
  for (const [name, planSpec] of Object.entries(spec.plans)) {
    const currency = planSpec.currency ?? spec.currency;
    if (currency === undefined) problems.push({ path: ["currency"], message: `is required: ${name} names none` });
    const plan = compilePlan(name, currency ?? "", planSpec, { meters, tables });
    for (const problem of checkPlan(plan, { meters, tables }, ["plans", name])) problems.push(problem);
    plans.set(name, plan);
  }
  const defaultPlan = spec.defaultPlan === undefined ? undefined : plans.get(spec.defaultPlan);
  if (spec.defaultPlan !== undefined && !defaultPlan) {
    problems.push({ path: ["defaultPlan"], message: `there is no plan ${spec.defaultPlan}` });
  }
  for (const [index, { meter }] of spec.alerts.entries()) {
    if (meter === undefined || meters.has(meter)) continue;
    problems.push({ path: ["alerts", index, "meter"], message: `there is no meter ${meter}` });
  }

  const catalog = { document, spec, meters, metersByEvent, tables, plans, defaultPlan };
  for (const [index, subscription] of spec.subscriptions.entries()) {
    problems.push(...checkSubscription(catalog, subscription, ["subscriptions", index]));
  }
  if (problems.length > 0) throw new InvalidDocument("invalidCatalog", problems);
  return catalog;
}

export function* checkSubscription(catalog: Catalog, spec: SubscriptionSpec, path: Path): Generator<Problem> {
  if (spec.end !== undefined && spec.end <= spec.start)
    yield { path: [...path, "end"], message: "must be after start" };
  for (const field of spec.addOn ? (["spendLimit", "invoiceThreshold", "timezone"] as const) : []) {
    if (spec[field] !== undefined) yield { path: [...path, field], message: "is the main subscription's to set" };
  }
  if (spec.quantity !== undefined && !spec.addOn)
    yield { path: [...path, "quantity"], message: "has a meaning only with addOn: true" };
  const plan = catalog.plans.get(spec.plan);
  if (plan) yield* checkNegotiated(plan, spec, catalog, path);
  else yield { path: [...path, "plan"], message: `there is no plan ${spec.plan}` };
}

/** The names of the properties that the catalog reads. */
export function propertyNames(catalog: Catalog): string[] {
  const ofMeters = [...catalog.meters.values()].flatMap(({ spec }) => {
    return [spec.value, spec.unique, spec.weight, spec.resource, ...Object.keys(spec.where ?? {})];
  });
  const charges = [...catalog.plans.values()].flatMap((plan) => [...plan.charges.values()]);
  return [...new Set([...ofMeters, ...charges.flatMap((charge) => charge.groupBy)])].filter(
    (name) => name !== undefined,
  );
}

/** The names of the properties that meters read as numbers. */
export function numberNames(catalog: Catalog): string[] {
  const names = [...catalog.meters.values()].flatMap(({ spec }) => [spec.value, spec.weight]);
  return [...new Set(names)].filter((name) => name !== undefined);
}
