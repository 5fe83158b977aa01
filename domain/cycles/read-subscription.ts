import { isPlainDate, localMidnight } from "../calendar/index.js";
import { type Catalog, checkSubscription, negotiatedSchema, subscriptionSchema } from "../catalog/index.js";
import { InvalidDocument, readDocument, type WrittenTime } from "../documents/index.js";
import {
  derivedId,
  formatInstant,
  grouped,
  type Json,
  type JsonObject,
  parseInstant,
  textOf,
} from "../values/index.js";
import {
  type CustomerSubscription,
  negotiatedOf,
  type Subscription,
  tenuresOf,
  withSubscriptions,
} from "./subscription.js";

export const NEGOTIATED_FIELDS: readonly string[] = Object.keys(negotiatedSchema.shape);

/**
 * Checks a request `{customer, plan, start, …}` against the catalog. `others` are the customer's subscriptions: a plain
 * date is read in the zone that it takes over from them. Where one has this id, the dates that it holds stay as they are.
 */
export function readSubscription(
  catalog: Catalog,
  request: JsonObject,
  id: string,
  createdUs: number,
  others: readonly Subscription[] = [],
): Subscription {
  const { document, spec } = readDocument(subscriptionSchema, request, "invalidSubscription");
  const before = others.find((other) => other.id === id);
  const rest = others.filter((other) => other !== before);
  const written = { us: spec.start, isDate: isPlainDate(document.start) };
  const timezone = spec.timezone ?? (spec.addOn ? customerZone(rest, written) : inheritedZone(rest, written));
  const local = (us: number, written: Json | undefined): number =>
    instantIn({ us, isDate: isPlainDate(written) }, timezone);
  const start = before?.startUs ?? local(spec.start, document.start);
  const end = spec.end === undefined || spec.end === before?.endUs ? spec.end : local(spec.end, document.end);
  const negotiated = Object.fromEntries(NEGOTIATED_FIELDS.map((field) => [field, document[field]]));
  if (spec.trialEnd !== undefined && local(spec.trialEnd, document.trialEnd) <= start) {
    throw new InvalidDocument("invalidSubscription", [{ path: ["trialEnd"], message: "must be after start" }]);
  }
  // An entry that is imported again keeps the meaning of the prices in its overrides, unless they were edited.
  const wasUnmerged = before && negotiatedOf(before).overrides?.unmerged;
  if (wasUnmerged && pricesIn(negotiated.overrides) === pricesIn(before.negotiated.overrides)) {
    negotiated.overrides = { ...(negotiated.overrides as JsonObject), unmerged: true };
  }
  const problems = [...checkSubscription(catalog, { ...spec, ...negotiatedSchema.parse(negotiated), start, end }, [])];
  if (problems.length > 0) throw new InvalidDocument("invalidSubscription", problems);
  return {
    id,
    plan: spec.plan,
    startUs: start,
    endUs: end ?? null,
    timezone: spec.timezone ?? null,
    createdUs,
    negotiated: withLocalDates(negotiated, timezone, before),
    amends: null,
    named: [],
    ownPeriod: before?.ownPeriod ?? false,
  };
}

function pricesIn(overrides: Json | undefined): string | null {
  const charges = Object.entries(((overrides as JsonObject | undefined)?.charges ?? {}) as Record<string, JsonObject>);
  const priced = charges.filter(([, { price, prices }]) => price || prices);
  return textOf(Object.fromEntries(priced.map(([name, { price, prices }]) => [name, { price, prices }])));
}

export function instantIn({ us, isDate }: WrittenTime, timezone: string): number {
  return isDate ? Math.max(localMidnight(us, timezone), 0) : us;
}

/** The zone of the subscription that runs up to this time. */
function inheritedZone(others: readonly Subscription[], time: WrittenTime): string {
  const running = tenuresOf(others).find(({ startUs, endUs, timezone }) => {
    return startUs < instantIn(time, timezone) && instantIn(time, timezone) <= endUs;
  });
  return running?.timezone ?? "UTC";
}

/** A customer's time: a plain date is in the zone of the subscription that has begun by then, or else of the first. */
export function customerInstant(subscriptions: readonly Subscription[], time: WrittenTime): number {
  return instantIn(time, customerZone(subscriptions, time));
}

export function customerZone(subscriptions: readonly Subscription[], time: WrittenTime): string {
  const tenures = tenuresOf(subscriptions);
  const tenure = tenures.findLast(({ startUs, timezone }) => startUs <= instantIn(time, timezone)) ?? tenures[0];
  return tenure?.timezone ?? "UTC";
}

/** A stored `until` or `trialEnd` is read as UTC, so one that is meant elsewhere is stored as its instant. */
export function withLocalDates(written: JsonObject, timezone: string, before?: Subscription): JsonObject {
  if (timezone === "UTC") return written;
  const local = (date: Json | undefined): string =>
    formatInstant(instantIn({ us: parseInstant(date) as number, isDate: true }, timezone));
  const negotiated = isPlainDate(written.trialEnd) ? { ...written, trialEnd: local(written.trialEnd) } : written;
  if (negotiated.discounts === undefined) return negotiated;
  const kept = new Set(((before?.negotiated.discounts ?? []) as JsonObject[]).map(({ until }) => textOf(until)));
  const discounts = (negotiated.discounts as JsonObject[]).map((discount) => {
    const { until } = discount;
    if (!isPlainDate(until) || kept.has(textOf(until))) return discount;
    return { ...discount, until: local(until) };
  });
  return { ...negotiated, discounts };
}

/** An entry of a catalog file's `subscriptions`. */
export interface ListedSubscription {
  /** From customer, plan and start, with a plain date as UTC. Stored ids depend on this formula. */
  readonly id: string;
  readonly customer: string;
  readonly request: JsonObject;
  readonly spec: Catalog["spec"]["subscriptions"][number];
}

/** Of two with one id, the last stands. */
export function listedIn(catalog: Catalog, environmentKey: string): ListedSubscription[] {
  const requests = (catalog.document.subscriptions ?? []) as readonly JsonObject[];
  const byId = new Map<string, ListedSubscription>();
  for (const [index, spec] of catalog.spec.subscriptions.entries()) {
    const id = derivedId("subscription", environmentKey, spec.customer, spec.plan, spec.start);
    byId.set(id, { id, customer: spec.customer, request: requests[index] as JsonObject, spec });
  }
  return [...byId.values()];
}

/** One customer's entries, in the order of the file. They are read by date, since each may inherit a zone. */
export function readListed(
  catalog: Catalog,
  entries: readonly ListedSubscription[],
  createdUs: number,
  stored: readonly Subscription[],
): Subscription[] {
  let all = stored;
  const place = ({ spec }: ListedSubscription): number => (spec.addOn ? 1 : 0);
  for (const { id, request } of entries.toSorted((a, b) => place(a) - place(b) || a.spec.start - b.spec.start)) {
    all = withSubscriptions(all, [readSubscription(catalog, request, id, createdUs, all)]);
  }
  return entries.map(({ id }) => all.find((subscription) => subscription.id === id) as Subscription);
}

/** The subscriptions that a catalog file lists, for customers who have no others. */
export function subscriptionsIn(catalog: Catalog, environmentKey: string, createdUs: number): CustomerSubscription[] {
  return [...grouped(listedIn(catalog, environmentKey), ({ customer }) => customer)].flatMap(([customer, entries]) =>
    readListed(catalog, entries, createdUs, []).map((subscription) => ({ customer, subscription })),
  );
}
