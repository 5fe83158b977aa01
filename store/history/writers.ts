import type { PackedFacts } from "../../infra/codecs/packed-facts.js";
import type { Sql } from "../../infra/db/database.js";
import type { EventColumns } from "./event-columns.js";

/** What a sink appends to one lane. */
export interface Batch {
  /** Outside any transaction. */
  prepare(): Promise<void>;
  /** Once, in the transaction that has locked the lane's cursor and moves it. Readers see both changes or neither. */
  store(tx: Sql): Promise<void>;
}

interface Writer {
  /** After a failure: drops what it remembers of the store. */
  forget(): void;
}

export interface EventWriter extends Writer {
  /** Of the records from an offset on. The parts are in order. */
  batch(lane: number, parts: readonly EventColumns[], fromOffset: number): Batch;
}

/** Facts that follow a sequence with no gap. */
export interface FactRun extends Batch {
  readonly lane: number;
  readonly afterSequence: number;
  readonly lastSequence: number;
  /** Once the transaction of `store` has committed. */
  committed(): void;
}

export interface FactWriter extends Writer {
  /** It takes each fact of the parts that is the next, and leaves the others out. */
  run(lane: number, parts: readonly PackedFacts[], afterSequence: number): FactRun;
}
