import { readCatalog } from "../../domain/catalog/read-catalog.js";
import type { ReplayRequest } from "../../domain/replay/request.js";
import { MeterlineError } from "../../domain/values/error.js";
import { DAY_US, formatInstant, parseInstant } from "../../domain/values/instant.js";
import { grantRequestSchema } from "../../domain/wallet/grant-request.js";
import type { Sql } from "../../infra/db/database.js";
import { type AppliedCatalog, applyCatalog } from "../../store/catalogs.js";
import { type ChangedSubscription, cancelSubscription, subscribe } from "../../store/customers-subscriptions.js";
import { controlJob, type JobAction, queueJob, queueReplay } from "../../store/replay-jobs.js";
import { requestFinalize } from "../../store/request-finalize.js";
import type { Runtime } from "../../store/runtime.js";
import { createGrant } from "../../store/wallets.js";
import { type Cluster, ENVIRONMENT } from "./cluster.js";
import type { History, Job } from "./history.js";
import { makeCatalog, PLANS } from "./make-catalog.js";
import { eventOf } from "./model-books.js";
import type { Process } from "./scheduler.js";

export const AMPLE_GRANT = "100000";

/** Gives the commands that the API would, one at a time, and writes down each one that commits. */
export class Operator {
  readonly #hasDefaultPlan: boolean;
  #command: Process | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly history: History,
    private readonly customers: readonly string[],
  ) {
    this.#hasDefaultPlan = cluster.scheduler.random.chance(0.6);
  }

  get busy(): boolean {
    return this.#command?.alive ?? false;
  }

  applyCatalog(): void {
    const { scheduler, log, surprises } = this.cluster;
    const document = makeCatalog(scheduler.random, this.#hasDefaultPlan);
    const askedUs = scheduler.nowUs;
    this.#run<AppliedCatalog>(
      "apply a catalog",
      (runtime) => applyCatalog(runtime, readCatalog(JSON.stringify(document))),
      ({ effectiveAt }) => {
        // Only the product knows at which instant of the call it read the clock.
        const effectiveUs = effectiveAt === null ? 0 : (parseInstant(effectiveAt) as number);
        const unrated = log.recordsOf(ENVIRONMENT.factsTopic).length === 0;
        if (effectiveUs === 0 ? !unrated : effectiveUs < askedUs || effectiveUs > scheduler.nowUs)
          surprises.add(`A catalog applied at ${formatInstant(askedUs)} is in effect from ${effectiveAt}`);
        this.history.versions.push({ document, effectiveUs });
      },
    );
  }

  subscribe(customer = this.#anyCustomer()): void {
    const { random } = this.cluster.scheduler;
    const fromUs = this.#nearNow();
    const request = {
      plan: random.pick(PLANS),
      start: formatInstant(fromUs),
      ...(random.chance(0.3) ? { timezone: "Europe/Budapest" } : {}),
      ...(random.chance(0.2) ? { discounts: [{ percent: "12.5" }] } : {}),
    };
    this.#transact<ChangedSubscription>(
      `subscribe ${customer}: ${JSON.stringify(request)}`,
      (runtime, tx) => subscribe(runtime, tx, customer, request),
      ({ id, replayJobId }) => {
        this.history.subscriptions.set(id, { customer, ...request });
        this.#changed(customer, fromUs, replayJobId);
      },
    );
  }

  cancel(): void {
    const { subscriptions } = this.history;
    if (subscriptions.size === 0) return;
    const [id, subscription] = this.cluster.scheduler.random.pick([...subscriptions]);
    const atUs = this.#nearNow();
    this.#transact<ChangedSubscription>(
      `cancel ${id} of ${subscription.customer} at ${formatInstant(atUs)}`,
      (runtime, tx) => cancelSubscription(runtime, tx, id, atUs),
      ({ replayJobId }) => {
        const endUs = Math.min(atUs, parseInstant(subscription.end ?? "") ?? atUs);
        subscriptions.set(id, { ...subscription, end: formatInstant(endUs) });
        this.#changed(subscription.customer, atUs, replayJobId);
      },
    );
  }

  grant(customer = this.#anyCustomer(), ample = false): void {
    const { scheduler, log } = this.cluster;
    const { random, nowUs } = scheduler;
    const expiry = random.chance(0.3) ? { expires: formatInstant(nowUs + random.int(1, DAY_US)) } : {};
    const terms = ample
      ? { amount: AMPLE_GRANT }
      : { amount: `${random.int(1, 40)}`, priority: random.int(0, 1), ...expiry };
    const request = { id: `g${scheduler.steps}`, ...terms };
    this.#transact(
      `grant ${customer} ${JSON.stringify(request)}`,
      (runtime, tx) => createGrant(runtime, tx, customer, grantRequestSchema.parse(request)),
      () => {
        const beforeUsage = log.recordsOf(ENVIRONMENT.usageTopic).length === 0;
        this.history.grants.push({ customer, ...request, beforeUsage });
      },
    );
  }

  /** Closes a period that has ended, without its grace time. */
  async finalize(): Promise<void> {
    const { scheduler, engine } = this.cluster;
    const ended = await engine.query<{ id: string }>(
      "select id from periods where book = 0 and closed_at is null and end_at <= $1",
      [formatInstant(scheduler.nowUs)],
    );
    if (ended.length === 0) return;
    const { id } = scheduler.random.pick(ended);
    if (!this.history.finalizeRequests.has(id)) this.history.finalizeRequests.set(id, scheduler.nowUs);
    const refusals = ["nothingToInvoice", "periodNotEnded", "notFound"];
    this.#run(`finalize ${id}`, (runtime) => requestFinalize(runtime, id, 0), undefined, refusals);
  }

  voidEvents(): void {
    const { scheduler, log } = this.cluster;
    const sent = log.recordsOf(ENVIRONMENT.usageTopic).flatMap((record) => eventOf(record) ?? []);
    if (sent.length === 0) return;
    const chosen = Array.from({ length: scheduler.random.int(1, 3) }, () => scheduler.random.pick(sent));
    this.#queue({ voids: chosen.map(({ customer, type, id }) => ({ customer, source: "", type, id })) }, undefined);
  }

  replay(): void {
    const { random, nowUs } = this.cluster.scheduler;
    const fromUs = nowUs - random.int(0, 2 * DAY_US);
    const scope = random.pick<ReplayRequest>([
      {},
      {},
      { customer: this.#anyCustomer() },
      { fromUs, toUs: fromUs + random.int(1, DAY_US) },
      { eventCode: "job" },
      { offsets: { [random.int(0, 1)]: random.int(0, 10) } },
    ]);
    const { length } = this.history.versions;
    this.#queue(scope, random.chance(0.7) ? length : random.int(1, length));
  }

  /** Rates what was unrated, and leaves each period its version. */
  replayUnrated(): void {
    this.#queue({ dryRun: false }, undefined);
  }

  control(job: Job, action: JobAction): void {
    const committed = () => {
      job.mayPromote ||= action === "promote";
    };
    this.#run(`${action} replay ${job.id}`, (runtime) => controlJob(runtime, job.id, action), committed, [
      "replayConflict",
    ]);
  }

  #queue(scope: ReplayRequest, version: number | undefined): void {
    const { scheduler } = this.cluster;
    const request = { dryRun: scheduler.random.chance(version ? 0.5 : 0.2), ...scope };
    const askedUs = scheduler.nowUs;
    this.#transact<string>(
      `replay under version ${version}: ${JSON.stringify(request)}`,
      (runtime, tx) => (version ? queueReplay(runtime, tx, request, version) : queueJob(tx, request, null, askedUs)),
      (id) =>
        this.history.jobs.push({
          id,
          request,
          version,
          askedUs,
          committedUs: scheduler.nowUs,
          mayPromote: !request.dryRun,
        }),
    );
  }

  #changed(customer: string, fromUs: number, id: string | null): void {
    const { nowUs } = this.cluster.scheduler;
    this.history.scheduleChanges.push({ customer, fromUs, committedUs: nowUs, jobId: id });
    if (id === null) return;
    this.history.jobs.push({
      id,
      request: { customer, fromUs },
      version: undefined,
      askedUs: nowUs,
      committedUs: nowUs,
      mayPromote: true,
    });
  }

  #anyCustomer(): string {
    return this.cluster.scheduler.random.pick(this.customers);
  }

  #nearNow(): number {
    const { random, nowUs } = this.cluster.scheduler;
    return nowUs + (random.chance(0.3) ? 0 : random.int(-DAY_US, DAY_US / 2));
  }

  #transact<Result>(
    name: string,
    work: (runtime: Runtime, tx: Sql) => Promise<Result>,
    committed: (result: Result) => void,
  ): void {
    this.#run(name, (runtime) => runtime.db.transaction((tx) => work(runtime, tx)), committed);
  }

  #run<Result>(
    name: string,
    work: (runtime: Runtime) => Promise<unknown>,
    committed?: (result: Result) => void,
    refusals: readonly string[] = [],
  ): void {
    const { scheduler } = this.cluster;
    scheduler.note(`COMMAND at ${formatInstant(scheduler.nowUs)}: ${name}`);
    const unlessRefused = (error: unknown) => {
      if (!(error instanceof MeterlineError && refusals.includes(error.code))) throw error;
    };
    this.#command = this.cluster.spawn("operator", (runtime) => work(runtime).catch(unlessRefused), committed);
  }
}
