import { randomUUID } from "node:crypto";
import {
  amending,
  cancelling,
  catalogFor,
  isOfPlan,
  readSubscription,
  type Standing,
  type Subscription,
  type SubscriptionChange,
  type SubscriptionView,
  subscribing,
  subscriptionView,
  withSubscriptions,
} from "../../domain/cycles/index.js";
import type { WrittenTime } from "../../domain/documents/index.js";
import { formatInstant, isUuid, type JsonObject, MeterlineError, parseInstant } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { homeLane, lockLane } from "../lanes/index.js";
import type { Needs } from "../needs.js";
import type { WithPaymentStatus } from "../payments/index.js";
import { waitingSubscriptions } from "../replay/index.js";
import { previewInvoices } from "./preview.js";
import { type AsAsked, type ChangeStatus, putSubscriptions, subscriptionsAsAsked } from "./subscriptions.js";
import { withConsequences } from "./with-trees.js";

export interface ChangedSubscription extends SubscriptionView, ChangeStatus {
  /** The scheduled changes that this one has removed, as they were. */
  readonly dropped: readonly SubscriptionView[];
}

/** In order of creation. */
export async function subscriptionsOf(
  { db, clock }: Needs<"clock" | "db">,
  customer: string,
): Promise<(SubscriptionView & ChangeStatus)[]> {
  const asked = await db.transaction((tx) => subscriptionsAsAsked(tx, [customer]), { snapshot: true });
  const { all, jobs } = asked.get(customer) as AsAsked;
  return all.filter(isOfPlan).map((subscription) => ({
    ...subscriptionView(customer, subscription, all, clock.nowUs()),
    pending: jobs.has(subscription.id),
    replayJobId: jobs.get(subscription.id) ?? null,
  }));
}

/** A change to one customer's subscriptions, to be made or previewed. */
export interface Intent {
  customerOf(tx: Sql): Promise<string>;
  decide(standing: Standing): SubscriptionChange;
}

/** `request` is `{plan, start, …}`, and starts now unless it says otherwise. */
export function toSubscribe(customer: string, request: JsonObject): Intent {
  return {
    customerOf: async () => customer,
    decide(standing): SubscriptionChange {
      const { subscriptions, nowUs } = standing;
      const catalog = catalogFor(standing, parseInstant(request.start) ?? nowUs);
      if (!catalog) throw new MeterlineError("invalidSubscription", "There are no plans yet: apply a catalog first");
      const full = { start: formatInstant(nowUs), ...request, customer };
      return subscribing(standing, readSubscription(catalog, full, randomUUID(), nowUs, subscriptions));
    },
  };
}

/** `request` has the fields to change, and `at`. */
export function toAmend(id: string, request: JsonObject): Intent {
  return {
    customerOf: (tx) => ownerOf(tx, id),
    decide: (standing) => amending(standing, subscriptionIn(standing, id), request, randomUUID()),
  };
}

/** By default now. */
export function toCancel(id: string, at?: WrittenTime | "periodEnd"): Intent {
  return {
    customerOf: (tx) => ownerOf(tx, id),
    decide: (standing) =>
      cancelling(standing, subscriptionIn(standing, id), at ?? { us: standing.nowUs, isDate: false }),
  };
}

async function ownerOf(tx: Sql, id: string): Promise<string> {
  if (!isUuid(id)) throw notFound(id);
  // The jobs are read first: a promotion moves a subscription from there to the table.
  const [waiting] = await waitingSubscriptions(tx, { id });
  const [stored] = await builder(tx).selectFrom("subscriptions").select("customer").where("id", "=", id).execute();
  const owner = stored ?? waiting;
  if (!owner) throw notFound(id);
  return owner.customer;
}

function subscriptionIn({ subscriptions }: Standing, id: string): Subscription {
  const subscription = subscriptions.find((each) => each.id === id && isOfPlan(each));
  if (!subscription) throw notFound(id);
  return subscription;
}

function notFound(id: string): MeterlineError {
  return new MeterlineError("notFound", `There is no subscription ${id}`);
}

async function standingOf(runtime: Needs<"catalogs" | "clock">, tx: Sql, customer: string): Promise<Standing> {
  const { all } = (await subscriptionsAsAsked(tx, [customer])).get(customer) as AsAsked;
  return { catalogs: await runtime.catalogs.load(tx), subscriptions: all, nowUs: runtime.clock.nowUs() };
}

/** The invoices as they would be. It stores nothing, and refuses what the change itself would be refused for. */
export function previewChange(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  { customerOf, decide }: Intent,
): Promise<WithPaymentStatus[]> {
  return runtime.db.transaction(
    async (tx) => {
      const customer = await customerOf(tx);
      const standing = await standingOf(runtime, tx, customer);
      const changes = decide(standing).changed.map((subscription) => ({ customer, subscription }));
      return previewInvoices(runtime, tx, customer, await withConsequences(tx, standing.catalogs, changes));
    },
    { snapshot: true },
  );
}

export async function makeChange(
  runtime: Needs<"catalogs" | "clock" | "config" | "environment">,
  tx: Sql,
  { customerOf, decide }: Intent,
): Promise<ChangedSubscription> {
  const customer = await customerOf(tx);
  // The first lock of `changeAccounts`, taken early, so that neither the catalog nor the subscriptions change meanwhile.
  await lockLane(tx, await homeLane(tx, customer));
  const standing = await standingOf(runtime, tx, customer);
  const all = standing.subscriptions;
  const { id, changed, dropped } = decide(standing);
  const statuses = await putSubscriptions(
    runtime,
    tx,
    changed.map((subscription) => ({ customer, subscription })),
  );
  const after = { ...standing, subscriptions: withSubscriptions(all, changed) };
  return {
    ...subscriptionView(customer, subscriptionIn(after, id), after.subscriptions, standing.nowUs),
    ...(statuses.get(customer) as ChangeStatus),
    dropped: dropped.map((subscription) => subscriptionView(customer, subscription, all, standing.nowUs)),
  };
}
