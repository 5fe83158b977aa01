import { randomUUID } from "node:crypto";
import type { CatalogHistory } from "../domain/catalog/catalog-history.js";
import { slotAt } from "../domain/periods/schedule.js";
import { readSubscription, type Subscription, tenuresOf, withSubscription } from "../domain/periods/subscription.js";
import { isUuid } from "../domain/values/derived-id.js";
import { MeterlineError } from "../domain/values/error.js";
import { formatInstant } from "../domain/values/instant.js";
import type { JsonObject } from "../domain/values/json.js";
import type { Sql } from "../infra/db/database.js";
import { homeLane, lockLane } from "./lanes.js";
import { waitingSubscriptions } from "./replay-jobs.js";
import type { Runtime } from "./runtime.js";
import { loadSubscriptions } from "./subscription-rows.js";
import { type PutSubscription, putSubscriptions } from "./subscriptions.js";

/** The public form. What was negotiated is there too, as the user wrote it. */
export interface SubscriptionView {
  readonly id: string;
  readonly customer: string;
  readonly plan: string;
  readonly status: "scheduled" | "active" | "ended";
  readonly start: string;
  /** Its own end, or the start of the customer's next subscription if that is sooner. */
  readonly end: string | null;
  readonly timezone: string;
  readonly createdAt: string;
}

export type ChangedSubscription = SubscriptionView & Pick<PutSubscription, "pending" | "replayJobId">;

/** In order of creation. */
export async function subscriptionsOf({ db, clock }: Runtime, customer: string): Promise<ChangedSubscription[]> {
  const { all, jobs } = await db.transaction((tx) => asAsked(tx, customer), { snapshot: true });
  return all.map((subscription) => ({
    ...viewOf(customer, subscription, all, clock.nowUs()),
    pending: jobs.has(subscription.id),
    replayJobId: jobs.get(subscription.id) ?? null,
  }));
}

/** The subscriptions with the changes that wait for a replay, and those replays by subscription id. */
async function asAsked(tx: Sql, customer: string): Promise<{ all: Subscription[]; jobs: Map<string, string> }> {
  let all = (await loadSubscriptions(tx, [customer])).map(({ subscription }) => subscription);
  const jobs = new Map<string, string>();
  for (const { subscription, jobId } of await waitingSubscriptions(tx, { customer })) {
    all = withSubscription(all, subscription);
    jobs.set(subscription.id, jobId);
  }
  return { all, jobs };
}

/** `request` is `{plan, start, …}`, and starts now unless it says otherwise. */
export async function subscribe(
  runtime: Runtime,
  tx: Sql,
  customer: string,
  request: JsonObject,
): Promise<ChangedSubscription> {
  const { catalogs, all } = await hold(runtime, tx, customer);
  if (!catalogs.current)
    throw new MeterlineError("invalidSubscription", "There are no plans yet: apply a catalog first");
  const nowUs = runtime.clock.nowUs();
  const full = { start: formatInstant(nowUs), ...request, customer };
  return put(runtime, tx, customer, readSubscription(catalogs.current.catalog, full, randomUUID(), nowUs), all);
}

/** It never makes a subscription longer. One that is cancelled before its start never runs. */
export async function cancelSubscription(
  runtime: Runtime,
  tx: Sql,
  id: string,
  at: number | "periodEnd",
): Promise<ChangedSubscription> {
  const notFound = new MeterlineError("notFound", `There is no subscription ${id}`);
  if (!isUuid(id)) throw notFound;
  // The jobs are read first: a promotion moves a subscription from there to the table.
  const [waiting] = await waitingSubscriptions(tx, { id });
  const [stored] = await tx.query<{ customer: string }>("select customer from subscriptions where id = $1", [id]);
  const owner = stored ?? waiting;
  if (!owner) throw notFound;
  const { catalogs, all } = await hold(runtime, tx, owner.customer);
  const subscription = all.find((each) => each.id === id.toLowerCase());
  if (!subscription) throw notFound;
  const nowUs = runtime.clock.nowUs();
  const slot = slotAt(all, catalogs, Math.max(nowUs, subscription.startUs));
  const periodEndUs = slot?.subscription === subscription ? slot.endUs : nowUs;
  const askedUs = Math.max(at === "periodEnd" ? periodEndUs : at, subscription.startUs);
  const endUs = Math.min(askedUs, subscription.endUs ?? Infinity);
  return put(runtime, tx, owner.customer, { ...subscription, endUs }, all);
}

/** Takes early the first lock of `changeAccounts`, so that neither the catalog nor the subscriptions change meanwhile. */
async function hold(
  runtime: Runtime,
  tx: Sql,
  customer: string,
): Promise<{ catalogs: CatalogHistory; all: Subscription[] }> {
  await lockLane(tx, await homeLane(tx, customer));
  const { all } = await asAsked(tx, customer);
  return { catalogs: await runtime.catalogs.load(tx), all };
}

async function put(
  runtime: Runtime,
  tx: Sql,
  customer: string,
  subscription: Subscription,
  before: readonly Subscription[],
): Promise<ChangedSubscription> {
  const [result] = await putSubscriptions(runtime, tx, [{ customer, subscription }]);
  const { pending, replayJobId } = result as PutSubscription;
  const view = viewOf(customer, subscription, withSubscription(before, subscription), runtime.clock.nowUs());
  return { ...view, pending, replayJobId };
}

function viewOf(
  customer: string,
  { id, plan, startUs, timezone, createdUs, negotiated }: Subscription,
  all: readonly Subscription[],
  nowUs: number,
): SubscriptionView {
  const tenure = tenuresOf(all).find(({ subscription }) => subscription.id === id);
  const endUs = tenure?.endUs ?? startUs;
  return {
    id,
    customer,
    plan,
    status: tenure === undefined || endUs <= nowUs ? "ended" : startUs > nowUs ? "scheduled" : "active",
    start: formatInstant(startUs),
    end: endUs === Infinity ? null : formatInstant(endUs),
    timezone: tenure?.timezone ?? timezone ?? "UTC",
    ...negotiated,
    createdAt: formatInstant(createdUs),
  };
}
