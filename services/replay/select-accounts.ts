import { type Subscription, withAmendments } from "../../domain/cycles/index.js";
import { AccountFault } from "../../domain/pipeline/index.js";
import { END_OF_TIME_US, earliestUs, namedCustomers, type ReplayJob, selectBasis } from "../../domain/replay/index.js";
import { grouped } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { partitionFor } from "../../infra/log/partition-for.js";
import { loadSubscriptions } from "../../store/accounts/index.js";
import { changedSince } from "../../store/cycles/index.js";
import { erasedBefore } from "../../store/erasure/index.js";
import { archivedAmong, requireThawed } from "../../store/history/index.js";
import { laneCount } from "../../store/lanes/index.js";
import { refuseRebuildOverGap } from "../../store/recovery/index.js";
import {
  addShadows,
  candidatePeriods,
  discardShadows,
  type NewShadow,
  nextRevision,
  readRevisions,
  removeShadows,
  unselectedCustomers,
} from "../../store/replay/index.js";
import { askedSpans } from "./asked-spans.js";
import type { JobRun } from "./job-run.js";

const ACCOUNTS_PER_STEP = 500;
/** So that one account cannot hold up the queue for ever. */
const MAX_RESTARTS = 20;

/** Adds the accounts that the request selects and the job does not have yet. */
export async function selectAccounts(run: JobRun): Promise<void> {
  const named = namedCustomers(run.job);
  for (let next: string | undefined = ""; next !== undefined; ) {
    const after: string = next;
    next = await run.step(async (tx): Promise<string | undefined> => {
      const { book, planned } = run.job;
      const customers = await unselectedCustomers(tx, book, named, after, ACCOUNTS_PER_STEP);
      run.forget();
      await addShadows(tx, book, book, planned ? "building" : "rewinding", await select(run, tx, customers));
      return customers[ACCOUNTS_PER_STEP - 1];
    });
  }
}

/** Inside a step: begins these accounts again from the live books, under a revision above every one so far. */
export async function reselect(run: JobRun, tx: Sql, customers: readonly string[]): Promise<void> {
  const { book } = run.job;
  for (const customer of customers) {
    const count = (run.restarts.get(customer) ?? 0) + 1;
    run.restarts.set(customer, count);
    if (count > MAX_RESTARTS)
      throw new AccountFault(customer, new Error(`It changed ${count} times while it was rebuilt`));
  }
  run.forget();
  await discardShadows(tx, book, customers);
  await removeShadows(tx, book, customers);
  await addShadows(tx, book, await nextRevision(tx), "building", await select(run, tx, customers));
}

/**
 * The subscriptions that the job is to store, except those to which a later change is stored already. Amendments
 * follow what is stored now, since a change that they waited behind may have been cancelled.
 */
export async function pendingSubscriptions(sql: Sql, { request, change }: ReplayJob): Promise<Subscription[]> {
  const { subscriptions = [] } = request;
  if (subscriptions.length === 0) return [];
  const ids = subscriptions.map(({ id }) => id);
  const later = await changedSince(sql, ids, change);
  const standing = subscriptions.filter(({ id }) => !later.has(id));
  const stored = await loadSubscriptions(sql, [request.customer as string]);
  return withAmendments(
    stored.map(({ subscription }) => subscription),
    standing,
  );
}

async function select(run: JobRun, tx: Sql, customers: readonly string[]): Promise<NewShadow[]> {
  if (customers.length === 0) return [];
  const { request } = run.job;
  // The revision is read first: whatever a promotion changes after this, it also raises.
  const accounts = await readRevisions(tx, customers);
  // So is this, for an erasure.
  const erased = await erasedBefore(tx, customers);
  const { catalogs } = await run.pricing(tx);
  const subscriptionsOf = byCustomer(await loadSubscriptions(tx, customers));
  const pending = await pendingSubscriptions(tx, run.job);
  const periodsOf = byCustomer(await candidatePeriods(tx, customers, earliestUs(request)));
  const edgesOf = (customer: string): number[] =>
    [
      ...(subscriptionsOf.get(customer)?.map(({ subscription }) => subscription) ?? []),
      ...(periodsOf.get(customer) ?? []),
    ].flatMap(({ startUs, endUs }) => [startUs, endUs ?? END_OF_TIME_US]);
  const asked = byCustomer(await askedSpans(tx, run.job, customers, catalogs, edgesOf));
  const lanes = await laneCount(tx);

  const shadows = accounts.flatMap(({ customer, revision }): NewShadow[] => {
    const basis = selectBasis(request, catalogs, {
      asked: asked.get(customer)?.map(({ span }) => span) ?? [],
      stored: subscriptionsOf.get(customer)?.map(({ subscription }) => subscription) ?? [],
      pending,
      periods: periodsOf.get(customer) ?? [],
      erasedBeforeUs: erased.get(customer) ?? 0,
    });
    return basis ? [{ customer, homeLane: partitionFor(customer, lanes), baseRevision: revision, basis }] : [];
  });
  const spans = shadows.flatMap(({ customer, basis }) =>
    basis.spans.map(([fromUs, toUs]) => ({ customer, fromUs, toUs })),
  );
  requireThawed(await archivedAmong(tx, spans));
  await refuseRebuildOverGap(tx, spans);
  return shadows;
}

function byCustomer<Row extends { readonly customer: string }>(rows: readonly Row[]): Map<string, Row[]> {
  return grouped(rows, ({ customer }) => customer);
}
