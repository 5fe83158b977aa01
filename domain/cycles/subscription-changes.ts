import { indexAt } from "../calendar/index.js";
import { type Catalog, type CatalogHistory, checkSubscription, negotiableSchema } from "../catalog/index.js";
import {
  InvalidDocument,
  nameSchema,
  readDocument,
  timezoneSchema,
  type WrittenTime,
  writtenTimeSchema,
} from "../documents/index.js";
import { formatInstant, grouped, type JsonObject } from "../values/index.js";
import { cycleAt } from "./cycle.js";
import { customerInstant, customerZone, instantIn, NEGOTIATED_FIELDS, withLocalDates } from "./read-subscription.js";
import {
  addOnTenures,
  affectedFromUs,
  everRuns,
  isAddOn,
  lineageOf,
  MAIN,
  negotiatedOf,
  type Subscription,
  tenureAt,
  tenuresOf,
  trialEndOf,
  withSubscriptions,
} from "./subscription.js";

const MAX_CYCLES_BACK = 10_000;

/** A customer's subscriptions as they are asked to be, at the moment of a request. */
export interface Standing {
  readonly catalogs: CatalogHistory;
  readonly subscriptions: readonly Subscription[];
  readonly nowUs: number;
}

export interface SubscriptionChange {
  /** The id of the one to answer with. */
  readonly id: string;
  /** Those to store. */
  readonly changed: readonly Subscription[];
  /** The changes that will now never begin, as they were. */
  readonly dropped: readonly Subscription[];
}

/** The fields that an amendment sets. One that it clears is null in the request, and left out here. */
export const amendmentSchema = negotiableSchema.extend({
  at: writtenTimeSchema.optional().describe("By default now"),
  plan: nameSchema.optional(),
  timezone: timezoneSchema.optional(),
});

/** The catalog that a subscription from this time is checked against. */
export function catalogFor({ catalogs, nowUs }: Standing, fromUs: number): Catalog | undefined {
  return catalogs.inEffect(Math.max(nowUs, fromUs))?.catalog;
}

export function subscribing(standing: Standing, next: Subscription): SubscriptionChange {
  checkStart(standing, next);
  const plan = tenureAt(standing.subscriptions, next.startUs, lineageOf(next))?.subscription.plan ?? next.plan;
  const dropped = plan === next.plan ? [] : scheduled(standing, next, next.startUs, next.endUs);
  return changeOf(standing, next.id, [next], dropped);
}

/** Every cycle since the start gets a draft, so a year typed wrongly would make tens of thousands. */
export function checkStart(
  { catalogs, nowUs }: Omit<Standing, "subscriptions">,
  { plan, startUs, endUs }: Subscription,
): void {
  const cadence = catalogs.anyPlan(plan)?.spec.period ?? "month";
  const cycles = indexAt({ anchorUs: startUs, timezone: "UTC", cadence }, Math.min(nowUs, endUs ?? nowUs));
  if (cycles <= MAX_CYCLES_BACK) return;
  refuse("start", `${formatInstant(startUs)} is ${cycles} cycles of ${plan} back, and the limit is ${MAX_CYCLES_BACK}`);
}

/** `request` has the fields of `amendmentSchema`. The amendment is a subscription with the id `newId`. */
export function amending(
  standing: Standing,
  target: Subscription,
  request: JsonObject,
  newId: string,
): SubscriptionChange {
  const { subscriptions, nowUs } = standing;
  if (request.plan === null) refuse("plan", "cannot be cleared: cancel the subscription instead");
  const { document, spec } = readDocument(amendmentSchema, withoutNulls(request), "invalidSubscription");
  const named = Object.keys(request).filter((field) => field !== "at");
  const unknown = named.find((field) => !Object.hasOwn(amendmentSchema.shape, field));
  if (unknown !== undefined) refuse(unknown, "unknown key");
  const others = [...Object.keys(negotiableSchema.shape), "timezone"];
  if (named.length === 0) refuse("plan", `or one of ${others.join(", ")} is required`);
  if (isAddOn(target) && named.includes("timezone")) refuse("timezone", "is the main subscription's to set");

  const newZone = named.includes("timezone") ? (spec.timezone ?? "UTC") : null;
  // One that has not begun is changed from its start. So is one whose first day has begun sooner in the new zone.
  const firstUs = startOf(subscriptions, target);
  let atUs = spec.at ? customerInstant(subscriptions, spec.at) : Math.max(nowUs, firstUs);
  if (spec.at && newZone !== null && atUs !== firstUs) atUs = instantIn(spec.at, newZone);
  const tenure = tenureAt(subscriptions, atUs, lineageOf(target));
  if (tenure === undefined || rootOf(tenure.subscription) !== rootOf(target)) {
    refuse("at", `the subscription is not in force at ${formatInstant(atUs)}`);
  }
  const inForce = tenure.subscription;
  const plan = spec.plan ?? inForce.plan;
  if (plan !== inForce.plan && inForce.negotiated.overrides !== undefined && !named.includes("overrides")) {
    refuse("overrides", "is required with a change of plan while overrides are in force: restate them, or send null");
  }
  const amendment = following(inForce, {
    ...inForce,
    id: newId,
    plan,
    startUs: atUs,
    timezone: newZone,
    negotiated: withLocalDates(document, newZone ?? customerZone(subscriptions, { us: atUs, isDate: false })),
    amends: rootOf(target),
    named,
  });
  if (named.includes("trialEnd") && spec.trialEnd !== undefined && trialEndOf(amendment) < atUs) {
    refuse("trialEnd", `is before ${formatInstant(atUs)}, when the change takes effect: give an earlier "at"`);
  }
  checkAmendment(catalogFor(standing, atUs) as Catalog, amendment, plan !== inForce.plan);
  if (plan !== inForce.plan) checkStart(standing, amendment);
  return changeOf(standing, newId, [amendment], plan === inForce.plan ? [] : scheduled(standing, target, atUs, null));
}

/** It ends the subscription with all its amendments, and never makes it longer. One that is cancelled before its start never runs. */
export function cancelling(
  standing: Standing,
  target: Subscription,
  at: WrittenTime | "periodEnd",
): SubscriptionChange {
  const { subscriptions, catalogs, nowUs } = standing;
  const lineage = lineageOf(target);
  const isOwn = (other: Subscription | null | undefined): boolean => !!other && rootOf(other) === rootOf(target);
  const fromUs = Math.max(nowUs, startOf(subscriptions, target));
  const runs = isOwn(tenureAt(subscriptions, fromUs, lineage)?.subscription);
  const periodEndUs = (runs && cycleAt(subscriptions, catalogs, fromUs)?.endUs) || nowUs;
  const atUs = at === "periodEnd" ? periodEndUs : customerInstant(subscriptions, at);
  const own = subscriptions.filter(isOwn);
  const ended = own.map((subscription) => endedAt(subscription, atUs));
  // One that another has taken over from is cancelled already, and what is scheduled is that other's business.
  const holders = [atUs - 1, Math.min(atUs, nowUs)].map(
    (timeUs) => tenureAt(subscriptions, timeUs, lineage)?.subscription,
  );
  const later = new Set([
    ...own.filter((other) => other.amends !== null && everRuns(other) && other.startUs >= atUs),
    ...(holders.some(isOwn) ? scheduled(standing, target, atUs, null) : []),
  ]);
  const last = isOwn(holders[0]) ? (holders[0] as Subscription) : target;
  const change = changeOf(standing, last.id, ended, [...later]);
  const after = withSubscriptions(subscriptions, change.changed);
  if (lineage !== MAIN || tenureAt(after, atUs) !== undefined) return change;
  // Add-ons end with the main plan, and do not wake with a later one.
  const resumesUs = tenuresOf(after).find(({ startUs }) => startUs > atUs)?.startUs ?? Infinity;
  const running = addOnTenures(after).filter(({ startUs, endUs }) => startUs < resumesUs && endUs > atUs);
  const lineages = new Set(running.map(({ subscription }) => lineageOf(subscription)));
  const addOns = after.filter((each) => lineages.has(lineageOf(each))).map((each) => endedAt(each, atUs));
  return { ...change, changed: [...change.changed, ...addOns] };
}

/** The changes, and the amendments that they alter in turn. */
export function withAmendments(
  subscriptions: readonly Subscription[],
  changes: readonly Subscription[],
): Subscription[] {
  const changed = new Map(changes.map((subscription) => [subscription.id, subscription]));
  const all = withSubscriptions(subscriptions, changes);
  const inOrder = all.filter(everRuns).sort((a, b) => a.startUs - b.startUs);
  for (const lineage of grouped(inOrder, lineageOf).values()) {
    let earlier: Subscription | undefined;
    for (const subscription of lineage) {
      let next = subscription;
      if (subscription.amends !== null) next = earlier ? following(earlier, subscription) : endedAt(subscription, 0);
      if (next.amends !== subscription.amends || affectedFromUs(subscription, next) !== Infinity)
        changed.set(next.id, next);
      if (everRuns(next)) earlier = next;
    }
  }
  return [...changed.values()];
}

/** An amendment has what it names, and else what held before it, under whichever subscription. Overrides hold for their own plan only. */
function following(earlier: Subscription, amendment: Subscription): Subscription {
  const source = (field: string): Subscription => (amendment.named.includes(field) ? amendment : earlier);
  const { plan } = source("plan");
  const fields = NEGOTIATED_FIELDS.filter((field) => field !== "overrides" || source(field).plan === plan);
  const together = earlier.startUs === amendment.startUs;
  return {
    ...amendment,
    amends: rootOf(earlier),
    plan,
    endUs: earlier.endUs === null ? null : Math.max(earlier.endUs, amendment.startUs),
    timezone: together || source("timezone") === amendment ? source("timezone").timezone : null,
    negotiated: Object.fromEntries(fields.map((field) => [field, source(field).negotiated[field]])),
    ownPeriod: together && earlier.ownPeriod,
  };
}

function changeOf(
  { subscriptions }: Standing,
  id: string,
  changes: readonly Subscription[],
  dropped: readonly Subscription[],
): SubscriptionChange {
  const removed = dropped.map((subscription) => endedAt(subscription, subscription.startUs));
  const changed = withAmendments(subscriptions, [...changes, ...removed]);
  // Overrides that were agreed for a later time do not outlive a change of the plan under them.
  const voided = subscriptions.filter(({ id: own, named, negotiated }) => {
    const next =
      named.includes("overrides") && negotiated.overrides ? changed.find((each) => each.id === own) : undefined;
    return next !== undefined && next.negotiated.overrides === undefined;
  });
  return { id, changed, dropped: [...dropped, ...voided] };
}

/** Those of the target's lineage that have not begun, and would from this time. */
function scheduled(
  { subscriptions, nowUs }: Standing,
  target: Subscription,
  fromUs: number,
  toUs: number | null,
): Subscription[] {
  return subscriptions.filter((other) => {
    if (lineageOf(other) !== lineageOf(target)) return false;
    return everRuns(other) && other.startUs > nowUs && other.startUs >= fromUs && other.startUs < (toUs ?? Infinity);
  });
}

function endedAt(subscription: Subscription, atUs: number): Subscription {
  return { ...subscription, endUs: Math.min(Math.max(atUs, subscription.startUs), subscription.endUs ?? Infinity) };
}

function startOf(subscriptions: readonly Subscription[], target: Subscription): number {
  return (subscriptions.find(({ id }) => id === rootOf(target)) ?? target).startUs;
}

function rootOf({ id, amends }: Subscription): string {
  return amends ?? id;
}

/** What it does not name was checked when it was agreed. A discount on a charge that the new plan lacks lies idle. */
function checkAmendment(catalog: Catalog, amendment: Subscription, changesPlan: boolean): void {
  const stated = Object.entries(negotiatedOf(amendment)).filter(([field]) => amendment.named.includes(field));
  if (!changesPlan && !catalog.plans.has(amendment.plan)) return;
  const spec = {
    ...Object.fromEntries(stated),
    customer: "",
    plan: amendment.plan,
    start: amendment.startUs,
    addOn: isAddOn(amendment),
  };
  const problems = [...checkSubscription(catalog, spec, [])];
  if (problems.length > 0) throw new InvalidDocument("invalidSubscription", problems);
}

function withoutNulls(request: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(request).filter(([, value]) => value !== null));
}

function refuse(field: string, message: string): never {
  throw new InvalidDocument("invalidSubscription", [{ path: [field], message }]);
}
