import type { Fact } from "../../domain/facts/fact.js";
import { invariant } from "../../domain/values/error.js";
import { DAY_US, parseInstant } from "../../domain/values/instant.js";
import { createFactCodec, type FactCodec } from "../../infra/codecs/fact-codec.js";
import type { LogBatch, StoredPosition, TopicDescription } from "../../infra/log/log.js";
import { advanceCursor, lockCursor, resetCursor } from "../../store/cursors.js";
import { readOutbox } from "../../store/outbox.js";
import { haltIfAhead } from "../../store/recovery/detect-restore.js";
import { type Role, repeat, together } from "../../store/role.js";
import type { Runtime } from "../../store/runtime.js";
import { FactContexts } from "./fact-contexts.js";
import { storeFacts } from "./fact-rows.js";
import { MonthPartitions } from "./month-partitions.js";

const MAX_BATCH_FACTS = 10_000;
const STALL_INTERVAL_MS = 2000;

/**
 * Copies the facts topic into `facts`. A cursor per lane drops repeats, and the outbox fills any gap, so whatever
 * Kafka does to the topic, each fact is stored once.
 */
export async function startFactSink(runtime: Runtime): Promise<Role> {
  const sink = new FactSink(runtime);
  const consumer = await runtime.log.consume({
    topic: runtime.environment.factsTopic,
    group: runtime.environment.group("fact-sink"),
    maxBatchRecords: MAX_BATCH_FACTS,
    position: (partition, topic) => sink.position(partition, topic),
    handle: (batch) => sink.handle(batch),
    async stopped(partition, { message }) {
      runtime.logger.warn(
        { partition },
        `The fact sink starts again from what the topic and the outbox hold: ${message}`,
      );
    },
  });
  return together(
    consumer,
    repeat(runtime, "store stalled facts", STALL_INTERVAL_MS, () => sink.fillStalled()),
  );
}

class FactSink {
  readonly #codec: FactCodec;
  readonly #partitions: MonthPartitions;
  readonly #contexts = new FactContexts();
  /** The lanes that were behind at the last look, and how far each had been stored. */
  #behind = new Map<number, number>();

  constructor(private readonly runtime: Runtime) {
    this.#codec = createFactCodec(runtime.registry, runtime.environment.factsTopic);
    this.#partitions = new MonthPartitions(runtime, "facts");
  }

  /** An offset that the topic no longer has is given up: nothing is skipped, since the outbox has what is not stored. */
  async position(partition: number, topic: TopicDescription): Promise<StoredPosition> {
    this.#partitions.forget();
    this.#contexts.forget();
    const { start = 0, end = 0 } = topic.partitions.find((entry) => entry.partition === partition) ?? {};
    const first = { position: start, topicId: topic.id };
    const { position, topicId } = await lockCursor(this.runtime.db, "factSink", partition, first);
    if (topicId === topic.id && start <= position && position <= end) return { offset: position, topicId };
    await resetCursor(this.runtime.db, "factSink", partition, first);
    return { offset: start, topicId: topic.id };
  }

  async handle({ partition, records, nextOffset }: LogBatch): Promise<void> {
    const { db } = this.runtime;
    const decoded = await this.#codec.decode(records.map((record) => record.value));
    await haltIfAhead(db, decoded);
    const [own] = await db.query<{ id: string; epoch: number }>("select id, epoch from environment");
    const byLane = new Map<number, Fact[]>();
    for (const fact of decoded) {
      // Facts of another database, or from before a restore, are not this one's. Any that are come from the outbox.
      if (fact === undefined || fact.environmentId !== own?.id || fact.epoch !== own.epoch) continue;
      const facts = byLane.get(fact.lane);
      if (facts) facts.push(fact);
      else byLane.set(fact.lane, [fact]);
    }
    for (const [lane, facts] of byLane) {
      const last = facts.reduce((highest, { sequence }) => Math.max(highest, sequence), 0);
      await this.#fill(lane, await this.#store(lane, facts), last);
    }
    // The lanes' cursors, stored with the rows, are what prevent repeats. This only saves reading them again.
    await advanceCursor(db, "factSink", partition, nextOffset);
  }

  /** Facts that Kafka lost, or that cannot be published, are followed by no later fact that would show the gap. */
  async fillStalled(): Promise<void> {
    const rows = await this.runtime.db.query<{ lane: number; stored: number; last: number }>(
      `select l.lane, coalesce(c.position, 0) as stored, l.last_sequence as last
       from lanes l left join cursors c on c.name = 'stored' and c.lane = l.lane
       where l.last_sequence > coalesce(c.position, 0)`,
    );
    const stalled = rows.filter(({ lane, stored }) => this.#behind.get(lane) === stored);
    this.#behind = new Map(rows.map(({ lane, stored }) => [lane, stored]));
    for (const { lane, stored, last } of stalled)
      await this.#fill(lane, stored, Math.min(last, stored + 10 * MAX_BATCH_FACTS));
  }

  async #fill(lane: number, storedSequence: number, lastSequence: number): Promise<void> {
    for (let stored = storedSequence; stored < lastSequence; ) {
      const before = stored;
      stored = await this.#store(lane, await readOutbox(this.runtime.db, lane, stored, MAX_BATCH_FACTS));
      invariant(stored > before, `the outbox holds fact ${before + 1} of lane ${lane} until it is stored`);
    }
  }

  /** Stores the facts that continue the lane with no gap, and returns the last sequence stored. */
  async #store(lane: number, facts: readonly Fact[]): Promise<number> {
    const dates = new Set(facts.map(({ eventTime }) => eventTime.slice(0, 10)));
    await this.#partitions.cover([...dates].map((date) => (parseInstant(date) as number) / DAY_US));
    const { stored, ids } = await this.runtime.db.transaction(async (tx) => {
      const { position } = await lockCursor(tx, "stored", lane);
      const next: Fact[] = [];
      for (const fact of facts) if (fact.sequence === position + next.length + 1) next.push(fact);
      if (next.length === 0) return { stored: position, ids: undefined };
      const ids = await storeFacts(tx, this.#contexts, next);
      await advanceCursor(tx, "stored", lane, position + next.length);
      return { stored: position + next.length, ids };
    });
    if (ids) this.#contexts.remember(ids);
    return stored;
  }
}
