import { sql } from "kysely";
import { MeterlineError } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { ConsumeOptions, Consumer, Log, LogBatch, Mark, TopicDescription } from "../../infra/log/log.js";
import { mapNext } from "../../infra/log/map-next.js";
import { lanesWith } from "../lanes/index.js";
import { marksOf, readPositions } from "./lane-positions.js";

type Bases = ReadonlyMap<number, number>;

/** No partition holds it, so a consumer stops there. */
const NO_OFFSET = -1;

/**
 * The log with each lane's base added to the offsets of the usage topic. A topic that is created again starts at 0,
 * while a lane's offsets go on, so (lane, offset) names one record for ever. Nothing else knows about bases.
 * Every consumer of the usage topic is held to all of a lane's marks, so one that is behind stops at a cut too.
 */
export function rebasedLog(log: Log, db: Sql, usageTopic: string): Log {
  /** Until a lane is recovered, a new topic's records count as lying after all that it has, so no close passes them. */
  async function basesOf({ id }: TopicDescription): Promise<Bases> {
    const base = sql<number>`case when l.topic_id = ${id} then base_offset else greatest(next_offset, c.position) end`;
    const rows = await lanesWith(db, "eventSink")
      .select(["l.lane", base.as("base")])
      .execute();
    return new Map(rows.map(({ lane, base }) => [lane, base]));
  }

  async function baseOf(lane: number): Promise<{ base: number; rebasedAt: number }> {
    const bases = builder(db).selectFrom("lanes").select(["base_offset as base", "rebased_at as rebasedAt"]);
    const row = await bases.where("lane", "=", lane).executeTakeFirst();
    return row ?? { base: 0, rebasedAt: 0 };
  }

  function consume(options: ConsumeOptions): Promise<Consumer> {
    const bases = new Map<number, number>();
    return log.consume({
      ...options,
      async position(lane, topic) {
        const { offset, topicId } = await options.position(lane, shiftTopic(topic, await basesOf(topic)));
        const { base, rebasedAt } = await baseOf(lane);
        bases.set(lane, base);
        return { offset: offset < rebasedAt ? NO_OFFSET : offset - base, topicId };
      },
      async marks(lane) {
        const [position] = await readPositions(db, lane);
        if (position === undefined) return [];
        if (position.baseOffset !== bases.get(lane))
          throw new MeterlineError("staleBatch", `Lane ${lane} was recovered while it was being read`);
        return marksOf(position).map((mark) => shiftMark(mark, -position.baseOffset));
      },
      handle(batch, next) {
        const shift = (each: LogBatch): LogBatch => shiftBatch(each, bases.get(each.partition) as number);
        return options.handle(shift(batch), mapNext(next, shift));
      },
      async shortcut(lane, offset, signal) {
        const base = bases.get(lane) as number;
        const shortcut = await options.shortcut?.(lane, offset + base, signal);
        return shortcut && { ...shortcut, nextOffset: shortcut.nextOffset - base };
      },
    });
  }

  return {
    ensureTopic: (topic, partitions) => log.ensureTopic(topic, partitions),
    settings: (topic) => log.settings(topic),
    adoptSettings: (topic, names) => log.adoptSettings(topic, names),
    async append(topic, records, partition) {
      const offset = await log.append(topic, records, partition);
      return topic === usageTopic ? undefined : offset;
    },
    deleteGroup: (group) => log.deleteGroup(group),
    close: () => log.close(),
    consume: (options) => (options.topic === usageTopic ? consume(options) : log.consume(options)),
    async describe(topic) {
      const description = await log.describe(topic);
      return topic === usageTopic ? shiftTopic(description, await basesOf(description)) : description;
    },
    async markAt(topic, partition, offset) {
      const base = topic === usageTopic ? (await baseOf(partition)).base : 0;
      const mark = await log.markAt(topic, partition, offset - base);
      return mark && shiftMark(mark, base);
    },
    async offsetsAt(topic, timestampMs) {
      const offsets = await log.offsetsAt(topic, timestampMs);
      if (topic !== usageTopic) return offsets;
      const bases = await basesOf(await log.describe(topic));
      return new Map([...offsets].map(([lane, offset]) => [lane, offset + (bases.get(lane) ?? 0)]));
    },
    async read(topic, partition, offset, limit) {
      if (topic !== usageTopic) return log.read(topic, partition, offset, limit);
      const base = (await basesOf(await log.describe(topic))).get(partition) ?? 0;
      return shiftBatch(await log.read(topic, partition, offset - base, limit), base);
    },
  };
}

function shiftTopic({ id, partitions }: TopicDescription, bases: Bases): TopicDescription {
  return {
    id,
    partitions: partitions.map(({ partition, start, end, openFrom }) => {
      const base = bases.get(partition) ?? 0;
      return {
        partition,
        start: start + base,
        end: end + base,
        ...(openFrom !== undefined && { openFrom: openFrom + base }),
      };
    }),
  };
}

function shiftBatch(batch: LogBatch, base: number): LogBatch {
  if (base === 0) return batch;
  const records = batch.records.map((record) => ({ ...record, offset: record.offset + base }));
  const mark = batch.mark && shiftMark(batch.mark, base);
  const compactedTo = batch.compactedTo && batch.compactedTo + base;
  return { partition: batch.partition, records, nextOffset: batch.nextOffset + base, mark, compactedTo };
}

function shiftMark(mark: Mark, by: number): Mark {
  return { ...mark, offset: mark.offset + by };
}
