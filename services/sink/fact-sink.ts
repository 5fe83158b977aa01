import { grouped, invariant } from "../../domain/values/index.js";
import { schemaIdOf } from "../../infra/codecs/confluent-frame.js";
import { createFactCodec, type FactCodec } from "../../infra/codecs/fact-codec.js";
import { toFactLine } from "../../infra/codecs/fact-line.js";
import { FactReader } from "../../infra/codecs/fact-reader.js";
import type { PackedFacts } from "../../infra/codecs/packed-facts.js";
import type { LogBatch, StoredPosition, TopicDescription } from "../../infra/log/log.js";
import { type FactRun, type FactWriter, historyBackEnd, moveRest, readOrigin } from "../../store/history/index.js";
import { advanceCursor, lockCursor, readOutboxRows, readUnstored, resetCursor } from "../../store/lanes/index.js";
import { haltIfAhead } from "../../store/recovery/index.js";
import type { Handover } from "../handover/index.js";
import { type Role, type Runtime, repeat, together } from "../runtime/index.js";
import { restMsBy } from "./rest-ms.js";
import { shortcutFrom } from "./shortcut-from.js";

const MAX_BATCH_FACTS = 10_000;
/** Decoded facts are large, so only this many are alive at once. */
const DECODE_SLICE = 250;
const STALL_INTERVAL_MS = 4000;
const MOVE_INTERVAL_MS = 2000;

/**
 * Copies the facts topic into history. A cursor per lane drops repeats, and the outbox fills any gap, so whatever
 * Kafka does to the topic, each fact is stored once.
 */
export async function startFactSink(runtime: Runtime, { inboxes }: Handover = {}): Promise<Role> {
  const sink = new FactSink(runtime);
  const consumer = await runtime.log.consume({
    topic: runtime.environment.factsTopic,
    group: runtime.environment.group("fact-sink"),
    maxBatchRecords: MAX_BATCH_FACTS,
    restMs: restMsBy(runtime.clock),
    position: (partition, topic) => sink.position(partition, topic),
    handle: (batch) => sink.handle(batch),
    shortcut: shortcutFrom(inboxes?.facts, (partition, parts, _, nextOffset) =>
      sink.take(partition, parts, nextOffset),
    ),
    async stopped(partition, { message }) {
      runtime.logger.warn(
        { partition },
        `The fact sink starts again from what the topic and the outbox hold: ${message}`,
      );
    },
  });
  return together(
    consumer,
    repeat(runtime, "move history to ClickHouse", MOVE_INTERVAL_MS, () => moveRest(runtime.db)),
    repeat(runtime, "store stalled facts", STALL_INTERVAL_MS, () => sink.fillStalled()),
  );
}

class FactSink {
  readonly #codec: FactCodec;
  readonly #writer: FactWriter;
  readonly #reader = new FactReader();
  /** The lanes that were behind at the last look, and how far each had been stored. */
  #behind = new Map<number, number>();

  constructor(private readonly runtime: Runtime) {
    this.#codec = createFactCodec(runtime.registry, runtime.environment.factsTopic);
    this.#writer = historyBackEnd().factWriter(runtime);
  }

  /** An offset that the topic no longer has is given up: nothing is skipped, since the outbox has what is not stored. */
  async position(partition: number, topic: TopicDescription): Promise<StoredPosition> {
    this.#writer.forget();
    const { start = 0, end = 0 } = topic.partitions.find((entry) => entry.partition === partition) ?? {};
    const first = { position: start, topicId: topic.id };
    const { position, topicId } = await lockCursor(this.runtime.db, "factSink", partition, first);
    if (topicId === topic.id && start <= position && position <= end) return { offset: position, topicId };
    await resetCursor(this.runtime.db, "factSink", partition, first);
    return { offset: start, topicId: topic.id };
  }

  async handle({ partition, records, nextOffset }: LogBatch): Promise<void> {
    const { add, packed } = this.#reader.begin();
    for (let start = 0; start < records.length; start += DECODE_SLICE) {
      const values = records.slice(start, start + DECODE_SLICE).map((record) => record.value);
      if (values.every((value) => schemaIdOf(value) === undefined)) for (const value of values) add(String(value));
      else for (const fact of await this.#codec.decode(values)) if (fact) add(toFactLine(fact));
    }
    await this.take(partition, packed(), nextOffset);
  }

  /** `parts` are the facts of a partition, up to an offset. */
  async take(partition: number, parts: readonly PackedFacts[], nextOffset: number): Promise<void> {
    const { db } = this.runtime;
    const own = await readOrigin(db);
    const ours = parts.filter(({ environmentId }) => environmentId === own.environmentId);
    const ends = ours.map((part) => ({ ...part, sequence: part.lastSequence }));
    await haltIfAhead(db, ends);
    // A fact from before a restore may never have happened here. Those that did come from the outbox.
    const current = ours.filter(({ epoch }) => epoch === own.epoch);
    for (const [lane, ofLane] of grouped(current, (part) => part.lane)) {
      const first = (ofLane[0] as PackedFacts).firstSequence;
      const highest = ofLane.reduce((most, { lastSequence }) => Math.max(most, lastSequence), 0);
      await this.#fill(lane, await this.#store(this.#writer.run(lane, ofLane, first - 1)), highest);
    }
    // The lanes' cursors, stored with the rows, are what prevent repeats. This only saves reading them again.
    await advanceCursor(db, "factSink", partition, nextOffset);
  }

  /** Facts that Kafka lost, or that cannot be published, are followed by no later fact that would show the gap. */
  async fillStalled(): Promise<void> {
    const rows = await readUnstored(this.runtime.db);
    const stalled = rows.filter(({ lane, stored }) => this.#behind.get(lane) === stored);
    this.#behind = new Map(rows.map(({ lane, stored }) => [lane, stored]));
    for (const { lane, stored, last } of stalled)
      await this.#fill(lane, stored, Math.min(last, stored + 10 * MAX_BATCH_FACTS));
  }

  async #fill(lane: number, storedSequence: number, lastSequence: number): Promise<void> {
    for (let stored = storedSequence; stored < lastSequence; ) {
      const rows = await readOutboxRows(this.runtime.db, lane, stored, MAX_BATCH_FACTS);
      const run = this.#writer.run(lane, rows, stored);
      stored = await this.#store(run);
      invariant(stored > run.afterSequence, `the outbox holds fact ${stored + 1} of lane ${lane} until it is stored`);
    }
  }

  /** Stores the run if it starts where the lane's stored facts end. Either way it returns the last sequence stored. */
  async #store(run: FactRun): Promise<number> {
    await run.prepare();
    const storedTo = await this.runtime.db.transaction(async (tx) => {
      const { position } = await lockCursor(tx, "stored", run.lane);
      if (position !== run.afterSequence || position === run.lastSequence) return position;
      await run.store(tx);
      await advanceCursor(tx, "stored", run.lane, run.lastSequence);
      return undefined;
    });
    if (storedTo === undefined) run.committed();
    return storedTo ?? run.lastSequence;
  }
}
