import { isDeepStrictEqual } from "node:util";
import { readCatalog } from "../../domain/catalog/index.js";
import type { JobAction, ReplayRequest } from "../../domain/replay/index.js";
import { DAY_US, formatInstant, type JsonObject, MeterlineError, parseInstant } from "../../domain/values/index.js";
import { grantRequestSchema } from "../../domain/wallet/index.js";
import type { Sql } from "../../infra/db/database.js";
import type { Runtime } from "../../services/runtime/index.js";
import { type AppliedCatalog, applyCatalog } from "../../store/catalog/index.js";
import { type ChangedSubscription, makeChange, toAmend, toCancel, toSubscribe } from "../../store/cycles/index.js";
import { requestFinalize } from "../../store/invoicing/index.js";
import { controlJob, queueReplay, readJob } from "../../store/replay/index.js";
import { createGrant } from "../../store/wallet/index.js";
import type { CatalogDocument } from "../model/inputs.js";
import { type Cluster, ENVIRONMENT, stoppedAt } from "./cluster.js";
import type { History, Job } from "./history.js";
import { makeAmendment, makeCatalog, makeGrantTerms, PLANS } from "./make-catalog.js";
import { eventOf } from "./model-books.js";
import type { Process } from "./scheduler.js";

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
      ({ version, effectiveAt }) => {
        // Only the product knows at which instant of the call it read the clock.
        const effectiveUs = effectiveAt === null ? 0 : (parseInstant(effectiveAt) as number);
        const unrated = log.recordsOf(ENVIRONMENT.factsTopic).length === 0;
        if (effectiveUs === 0 ? !unrated : effectiveUs < askedUs || effectiveUs > scheduler.nowUs)
          surprises.add(`A catalog applied at ${formatInstant(askedUs)} is in effect from ${effectiveAt}`);
        this.history.versions[version - 1] = { document, effectiveUs };
      },
    );
  }

  subscribe(customer = this.#anyCustomer()): void {
    const { random } = this.cluster.scheduler;
    const fromUs = this.#nearNow();
    const fields = {
      plan: random.pick(PLANS),
      ...(random.chance(0.3) ? { timezone: "Europe/Budapest" } : {}),
      ...(random.chance(0.2) ? { discounts: [{ percent: "12.5" }] } : {}),
    };
    const request = { ...fields, start: formatInstant(fromUs) };
    this.#change(
      `subscribe ${customer}: ${JSON.stringify(request)}`,
      (runtime, tx) => makeChange(runtime, tx, toSubscribe(customer, request)),
      (id, nowUs) => this.history.schedules.get(customer).subscribe(id, fromUs, fields, nowUs),
    );
  }

  amend(): void {
    const atUs = this.#nearNow();
    const subscribed = this.customers.filter((name) => this.history.schedules.get(name).at(atUs));
    const customer = this.cluster.scheduler.random.pick(subscribed) ?? this.#anyCustomer();
    const schedule = this.history.schedules.get(customer);
    const inForce = schedule.at(atUs);
    if (inForce === undefined) {
      this.subscribe(customer);
      return;
    }
    const fields = makeAmendment(this.cluster.scheduler.random);
    const request = { ...fields, at: formatInstant(atUs) } as JsonObject;
    this.#change(
      `amend ${inForce.id} of ${customer}: ${JSON.stringify(request)}`,
      (runtime, tx) => makeChange(runtime, tx, toAmend(inForce.id, request)),
      (id, nowUs) => schedule.amend(id, atUs, fields, nowUs),
    );
  }

  cancel(): void {
    const customer = this.#anyCustomer();
    const schedule = this.history.schedules.get(customer);
    const [root, atUs] = [this.cluster.scheduler.random.pick(schedule.roots()), this.#nearNow()];
    if (root === undefined) return;
    this.#change(
      `cancel ${root} of ${customer} at ${formatInstant(atUs)}`,
      (runtime, tx) => makeChange(runtime, tx, toCancel(root, { us: atUs, isDate: false })),
      (_, nowUs) => schedule.cancel(root, atUs, nowUs),
    );
  }

  grant(customer = this.#anyCustomer()): void {
    const { scheduler } = this.cluster;
    const charges = this.history.versions.flatMap(({ document }) => Object.keys(document.plans.basic.charges));
    const request = { id: `g${scheduler.steps}`, ...makeGrantTerms(scheduler.random, scheduler.nowUs, charges) };
    this.#transact(
      `grant ${customer} ${JSON.stringify(request)}`,
      (runtime, tx) => createGrant(runtime, tx, customer, grantRequestSchema.parse(request)),
      () => this.history.grants.push({ customer, ...request, enteredUs: scheduler.nowUs }),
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
    this.#queue({ voids: chosen.map(({ customer, type, id }) => ({ customer, source: "", type, id })) });
  }

  /** It names no catalog, so it must move no money. */
  replay(): void {
    this.#queue(this.cluster.scheduler.random.chance(0.3) ? {} : this.#someScope());
  }

  /** Of every customer, while anything else goes on. */
  repriceAll(): void {
    const { random, nowUs } = this.cluster.scheduler;
    if (this.history.isRepricing) return;
    this.#queue(random.chance(0.8) ? {} : { toUs: nowUs - random.int(0, DAY_US) }, this.#someCatalog());
  }

  /** Of the cycles that a narrower scope selects. The services must be at rest. */
  async repriceSome(settle: () => Promise<void>): Promise<void> {
    const { engine, log } = this.cluster;
    if (log.recordsOf(ENVIRONMENT.factsTopic).length === 0) return;
    const scope = { customer: this.#anyCustomer(), ...this.#someScope(), dryRun: false };
    const { customer, eventCode, offsets, fromUs = 0, toUs = Infinity } = scope;
    const readPeriods = () =>
      engine.query<{ customer: string; startUs: number; endUs: number }>(
        `select customer, start_at as "startUs", end_at as "endUs" from periods where book = 0 and not retired and customer = $1`,
        [customer],
      );
    const known = new Set((await readPeriods()).map(({ startUs }) => startUs));
    const cycles: { customer: string; startUs: number }[] = [];
    this.#queue(scope, this.#someCatalog(), cycles);
    await settle();

    // The catalog may rate events in a cycle that had none. One that only its corrections have opened is not repriced.
    for (const { startUs, endUs } of await readPeriods()) {
      const records = log.recordsOf(ENVIRONMENT.usageTopic).flatMap((record) => {
        const event = eventOf(record, true);
        const timeUs = event?.customer === customer ? parseInstant(event.time) : -1;
        return startUs <= timeUs && timeUs < endUs ? { ...record, type: event.type } : [];
      });
      const selects = ({ partition, offset, type }) =>
        offsets ? offset >= (offsets[partition] ?? Infinity) : type === eventCode;
      const isSelected = eventCode || offsets ? records.some(selects) : fromUs < endUs && startUs < toUs;
      if (isSelected && (known.has(startUs) || records.length > 0)) cycles.push({ customer, startUs });
    }
  }

  /** Rates what was unrated, and leaves each period its version. */
  replayUnrated(): void {
    this.#queue({ dryRun: false });
  }

  control(job: Job, action: JobAction): void {
    const { scheduler } = this.cluster;
    if (action === "promote" && job.pin && this.history.isRepricing) return;
    const committed = () => {
      if (action === "promote") job.mayPromoteUs ??= scheduler.nowUs;
    };
    this.#run(`${action} replay ${job.id}`, (runtime) => controlJob(runtime, job.id, action), committed, [
      "replayConflict",
    ]);
  }

  /** Only the promotion of a catalog that was tried on every customer may add a version that no command did. */
  async noteAppliedByReplay(): Promise<void> {
    const { versions, jobs } = this.history;
    const rows = await this.cluster.engine.query<{
      version: number;
      document: unknown;
      effectiveUs: number;
      atUs: number;
    }>(
      `select version, document, effective_at as "effectiveUs", created_at as "atUs" from catalog_versions order by version`,
    );
    for (const { version, document, effectiveUs, atUs } of rows.filter((row) => !versions[row.version - 1])) {
      const job = jobs.find(
        ({ tries, cycles, mayPromoteUs }) => !cycles && mayPromoteUs && isDeepStrictEqual(tries, document),
      );
      if (job === undefined) throw new Error(`No command explains catalog version ${version}`);
      versions[version - 1] = { document: job.tries, effectiveUs };
      Object.assign(job, { tries: undefined, pin: { version, atUs } });
    }
  }

  #someScope(): ReplayRequest {
    const { random, nowUs } = this.cluster.scheduler;
    const fromUs = nowUs - random.int(0, 2 * DAY_US);
    return random.pick<ReplayRequest>([
      { customer: this.#anyCustomer() },
      { fromUs, toUs: fromUs + random.int(1, DAY_US) },
      { eventCode: "job" },
      { offsets: { [random.int(0, 1)]: random.int(0, 10) } },
    ]);
  }

  /** A version that was applied, or a catalog to try. */
  #someCatalog(): number | CatalogDocument {
    const { random } = this.cluster.scheduler;
    const applied = this.history.versions.flatMap(({ effectiveUs }, index) => (effectiveUs === null ? [] : index + 1));
    if (random.chance(0.4)) return makeCatalog(random, this.#hasDefaultPlan);
    return random.chance(0.7) ? applied.at(-1) : random.pick(applied);
  }

  #queue(scope: ReplayRequest, under?: number | CatalogDocument, cycles?: Job["cycles"]): void {
    const { history, cluster } = this;
    const { random, nowUs: atUs } = cluster.scheduler;
    const request = { dryRun: random.chance(under ? 0.4 : 0.2), ...scope };
    const tries = typeof under === "object" ? under : undefined;
    const catalog = tries ? readCatalog(JSON.stringify(tries)) : (under as number | undefined);
    this.#transact(
      `replay under ${tries ? "a catalog to try" : `version ${under}`}: ${JSON.stringify(request)}`,
      async (runtime, tx) => readJob(tx, await queueReplay(stoppedAt(runtime, atUs), tx, request, catalog)),
      ({ id, catalogVersion: version }) => {
        if (tries) history.versions[version - 1] = { document: tries, effectiveUs: null };
        const pin = under === undefined ? undefined : { version: tries ? version : (under as number), atUs };
        history.jobs.push({ id, request, pin, tries, cycles, mayPromoteUs: request.dryRun ? undefined : atUs });
        history.count(request.voids ? "voids" : tries ? "replaysThatTry" : pin ? "replaysThatName" : "replaysThatKeep");
      },
    );
  }

  /** `agree` tells the model of the change, and returns what it should drop. */
  #change(
    name: string,
    work: (runtime: Runtime, tx: Sql) => Promise<ChangedSubscription>,
    agree: (id: string, nowUs: number) => string[],
  ): void {
    const { scheduler, surprises } = this.cluster;
    const { nowUs } = scheduler;
    this.#transact<ChangedSubscription>(
      name,
      (runtime, tx) => work(stoppedAt(runtime, nowUs), tx),
      ({ id, dropped }) => {
        const [expected, actual] = [agree(id, nowUs).sort(), dropped.map((each) => each.id).sort()];
        if (!isDeepStrictEqual(actual, expected)) surprises.add(`${name} drops [${actual}], and not [${expected}]`);
        this.history.count(
          { subscribe: "subscriptions", amend: "amendments", cancel: "cancellations" }[name.split(" ")[0]],
        );
      },
    );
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
