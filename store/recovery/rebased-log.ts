import type { Sql } from "../../infra/db/database.js";
import type { ConsumeOptions, Consumer, Log, LogBatch, TopicDescription } from "../../infra/log/log.js";

type Bases = ReadonlyMap<number, number>;

/**
 * The log with each lane's base added to the offsets of the usage topic. A topic that is created again starts at 0,
 * while a lane's offsets go on, so (lane, offset) names one record for ever. Nothing else knows about bases.
 */
export function rebasedLog(log: Log, sql: Sql, usageTopic: string): Log {
  /** Until a lane is recovered, a new topic's records count as lying after all that it has, so no close passes them. */
  async function basesOf({ id }: TopicDescription): Promise<Bases> {
    const rows = await sql.query<{ lane: number; base: number }>(
      `select l.lane, case when l.topic_id = $1 then l.base_offset else greatest(l.next_offset, c.position) end as base
       from lanes l left join cursors c on c.name = 'eventSink' and c.lane = l.lane`,
      [id],
    );
    return new Map(rows.map(({ lane, base }) => [lane, base]));
  }

  async function baseOf(lane: number): Promise<number> {
    const [row] = await sql.query<{ base: number }>("select base_offset as base from lanes where lane = $1", [lane]);
    return row?.base ?? 0;
  }

  function consume(options: ConsumeOptions): Promise<Consumer> {
    const bases = new Map<number, number>();
    return log.consume({
      ...options,
      async position(lane, topic) {
        const { offset, topicId } = await options.position(lane, shiftTopic(topic, await basesOf(topic)));
        const base = await baseOf(lane);
        bases.set(lane, base);
        return { offset: offset - base, topicId };
      },
      handle: (batch) => options.handle(shiftBatch(batch, bases.get(batch.partition) as number)),
    });
  }

  return {
    ensureTopic: (topic, partitions) => log.ensureTopic(topic, partitions),
    append: (topic, records, partition) => log.append(topic, records, partition),
    deleteGroup: (group) => log.deleteGroup(group),
    close: () => log.close(),
    consume: (options) => (options.topic === usageTopic ? consume(options) : log.consume(options)),
    async describe(topic) {
      const description = await log.describe(topic);
      return topic === usageTopic ? shiftTopic(description, await basesOf(description)) : description;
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
    partitions: partitions.map(({ partition, start, end }) => {
      const base = bases.get(partition) ?? 0;
      return { partition, start: start + base, end: end + base };
    }),
  };
}

function shiftBatch(batch: LogBatch, base: number): LogBatch {
  if (base === 0) return batch;
  const records = batch.records.map((record) => ({ ...record, offset: record.offset + base }));
  return { partition: batch.partition, records, nextOffset: batch.nextOffset + base };
}
