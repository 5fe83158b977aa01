/** The most that any reader has in hand. Much of a transaction's cost is for each customer, so a large one is cheaper. */
export const MAX_BATCH_RECORDS = 32_000;
const FIRST_RECORDS = 1000;
const STEP = 4;

/**
 * How many records to rate at once. A batch's facts are in memory until they are stored, and a record gives one for
 * each charge that it matches, so the size follows the facts that the last batch gave.
 */
export class BatchSize {
  #records: number;

  /** `most` bounds the records of a batch, and is the aim for its facts. */
  constructor(private readonly most: number) {
    this.#records = Math.min(FIRST_RECORDS, most);
  }

  get records(): number {
    return this.#records;
  }

  learn(records: number, facts: number): void {
    const fitting = facts > records ? Math.ceil((this.most * records) / facts) : this.most;
    this.#records = Math.min(fitting, this.#records * STEP);
  }

  /** After a batch of this many failed. It may have outlasted a timeout, as it would again at the same size. */
  shrink(records: number): void {
    this.#records = Math.max(Math.ceil(records / STEP), 1);
  }
}
