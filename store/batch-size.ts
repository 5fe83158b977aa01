const FIRST_RECORDS = 1000;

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

  /** A batch with no facts, such as a resent file, says nothing of the records after it. */
  learn(records: number, facts: number): void {
    if (facts > 0) this.#records = Math.ceil((this.most * records) / Math.max(facts, records));
  }
}
