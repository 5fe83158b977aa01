import { LRUCache } from "lru-cache";
import { identityKey } from "../../domain/events/index.js";
import { AccountFault } from "../../domain/pipeline/index.js";
import { jobPricing, type Pricing, type ReplayJob, type Shadow } from "../../domain/replay/index.js";
import type { Sql } from "../../infra/db/database.js";
import { BatchSize, MAX_BATCH_RECORDS } from "../../store/pipeline/index.js";
import { loadShadows, readJob, type Stage, setStage, takeStep } from "../../store/replay/index.js";
import type { Runtime } from "../runtime/index.js";

const POLL_MS = 20;
/** Counted in accounts, periods, lines and tens of windows, each of which takes about a kilobyte. */
const MAX_CACHED = 120_000;

/** The job has been cancelled or finished by someone else, or this worker is stopping. */
export class Interrupted extends Error {}

/**
 * One worker's turn at a job. Nobody owns a job: every step locks its row and starts from what is stored, so a crash
 * leaves nothing to wait for, and two workers cannot repeat each other's step.
 */
export class JobRun {
  /** False for a customer that the job does not have at `#stage`. It is current while no other worker takes a step. */
  readonly #shadows = new LRUCache<string, Shadow | false>({ maxSize: MAX_CACHED, sizeCalculation: sizeOf });
  #stage: Stage | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  readonly batchSize = new BatchSize(MAX_BATCH_RECORDS);
  readonly voidedKeys: ReadonlySet<string>;
  /** Customer → how often this turn has begun its account again. */
  readonly restarts = new Map<string, number>();

  constructor(
    readonly runtime: Runtime,
    /** As of the last step. */
    public job: ReplayJob,
    private readonly stopping: AbortSignal,
  ) {
    this.voidedKeys = new Set(job.request.voids?.map(identityKey));
  }

  /** Runs `work` under the job's lock. An account on which the rules throw is marked failed before the fault goes on. */
  step<Result>(work: (tx: Sql) => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(async () => {
      try {
        return await this.#transaction(work);
      } catch (error) {
        this.forget();
        if (error instanceof AccountFault) await this.#fail(error);
        throw error;
      }
    });
    this.#turn = result.catch(() => undefined);
    return result;
  }

  #transaction<Result>(work: (tx: Sql) => Promise<Result>): Promise<Result> {
    if (this.stopping.aborted) throw new Interrupted();
    return this.runtime.db.transaction(async (tx) => {
      const job = await takeStep(tx, this.job.id);
      if (!job) throw new Interrupted();
      if (job.step !== this.job.step + 1) this.forget();
      this.job = job;
      return work(tx);
    });
  }

  async #fail({ customer, message, cause }: AccountFault): Promise<void> {
    this.runtime.logger.error({ err: cause, customer, job: this.job.id }, "An account cannot be replayed");
    await this.#transaction((tx) => setStage(tx, this.job.book, [customer], "failed", JSON.stringify(message)));
  }

  /** Inside a step: those of these customers that are at this stage. */
  async shadows(tx: Sql, stage: Stage, customers: readonly string[]): Promise<Map<string, Shadow>> {
    if (stage !== this.#stage) this.forget();
    this.#stage = stage;
    const found = new Map<string, Shadow>();
    const missing: string[] = [];
    for (const customer of customers) {
      const cached = this.#shadows.get(customer);
      if (cached === undefined) missing.push(customer);
      else if (cached) found.set(customer, cached);
    }
    if (missing.length > 0) {
      for (const [customer, shadow] of await loadShadows(tx, this.job.book, stage, missing))
        found.set(customer, shadow);
    }
    // The cache measures an entry only when it is new, and a shadow grows.
    for (const customer of customers) {
      this.#shadows.delete(customer);
      this.#shadows.set(customer, found.get(customer) ?? false);
    }
    return found;
  }

  /** For a step that changes accounts' rows other than through their shadows. */
  forget(): void {
    this.#shadows.clear();
  }

  async pricing(sql: Sql): Promise<Pricing> {
    return jobPricing(this.job, await this.runtime.catalogs.load(sql));
  }

  /** Outside a step: waits for a condition, for as long as the job is wanted. */
  async until(condition: () => Promise<boolean>): Promise<void> {
    const { clock, db } = this.runtime;
    for (let round = 1; !(await condition()); round++) {
      await clock.sleep(Math.min(round, 10) * POLL_MS, this.stopping);
      const { status } = await readJob(db, this.job.id);
      if (this.stopping.aborted || (status !== "running" && status !== "promoting")) throw new Interrupted();
    }
  }
}

function sizeOf(shadow: Shadow | false): number {
  let size = 1;
  for (const { lines } of shadow ? shadow.account.periods : []) {
    size += 1 + lines.size;
    for (const { tally } of lines.values()) size += Math.ceil((tally.windows?.accumulators.size ?? 0) / 10);
  }
  return size;
}
