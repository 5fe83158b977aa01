import { codeOf, grouped, SECOND_US } from "../../domain/values/index.js";
import { partitionFor } from "../../infra/log/partition-for.js";
import { laneCount } from "../../store/lanes/index.js";
import type { Runtime } from "../runtime/index.js";

interface Item {
  readonly customer: string;
}

type Work<Each> = (batch: readonly Each[]) => Promise<void>;

/** A batch holds its lane's lock, and so holds up rating, for some tens of milliseconds. */
export const BATCH_SIZE = 250;
const REST_US = 10 * SECOND_US;

/** Does one task for many customers, so that a customer for whom it fails holds up no other. */
export class Batches {
  readonly #restingUntilUs = new Map<string, number>();

  constructor(
    private readonly runtime: Runtime,
    private readonly task: string,
  ) {}

  /** The customers for whom the task failed a moment ago. */
  resting(): string[] {
    const nowUs = this.runtime.clock.nowUs();
    for (const [customer, untilUs] of this.#restingUntilUs) if (untilUs <= nowUs) this.#restingUntilUs.delete(customer);
    return [...this.#restingUntilUs.keys()];
  }

  /**
   * Each batch has one home lane, and lanes take turns. A customer's items stay in order. Two lanes are worked on at once,
   * so that this process reckons one batch while the database reads or writes another.
   */
  async runByLane<Each extends Item>(items: readonly Each[], signal: AbortSignal, work: Work<Each>): Promise<void> {
    if (items.length === 0) return;
    const count = await laneCount(this.runtime.db);
    const waiting = [...grouped(items, ({ customer }) => partitionFor(customer, count)).values()];
    const takeTurns = async (): Promise<void> => {
      for (let lane = waiting.shift(); lane && !signal.aborted; lane = waiting.shift()) {
        await this.run(lane.splice(0, BATCH_SIZE), work);
        if (lane.length > 0) waiting.push(lane);
      }
    };
    for (const outcome of await Promise.allSettled([takeTurns(), takeTurns()]))
      if (outcome.status === "rejected") throw outcome.reason;
  }

  /** A batch that fails is halved until the customer at fault stands alone. Returns how many items were done. */
  async run<Each extends Item>(items: readonly Each[], work: Work<Each>): Promise<number> {
    const resting = new Set(this.resting());
    const batch = items.filter(({ customer }) => !resting.has(customer));
    if (batch.length === 0) return 0;
    try {
      await work(batch);
      return batch.length;
    } catch (error) {
      const { db, clock, logger } = this.runtime;
      // An outage is no customer's fault: this throws too, and the whole task is tried again.
      await laneCount(db);
      if (codeOf(error) === "historyUnavailable") throw error;
      if (batch.length > 1) {
        const half = batch.length >> 1;
        return (await this.run(batch.slice(0, half), work)) + (await this.run(batch.slice(half), work));
      }
      const { customer } = batch[0] as Each;
      logger.error({ err: error, task: this.task, customer }, "A task failed for one customer and will be tried again");
      this.#restingUntilUs.set(customer, clock.nowUs() + REST_US);
      return 0;
    }
  }
}
