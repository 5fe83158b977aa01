import type { Sql } from "../../infra/db/database.js";
import type { TopicDescription } from "../../infra/log/log.js";

/** How far the two readers of a lane have come. */
export interface LanePosition {
  readonly lane: number;
  readonly topicId: string;
  readonly baseOffset: number;
  readonly raterOffset: number;
  readonly sinkOffset: number;
}

export interface LaneStop {
  readonly code: "topicRecreated" | "topicTruncated" | "retentionPassed";
  readonly message: string;
}

export function readPositions(sql: Sql): Promise<LanePosition[]> {
  return sql.query<LanePosition>(
    `select l.lane, l.topic_id as "topicId", base_offset as "baseOffset", next_offset as "raterOffset",
            coalesce(c.position, l.first_offset) as "sinkOffset"
     from lanes l left join cursors c on c.name = 'eventSink' and c.lane = l.lane order by l.lane`,
  );
}

/** Why the lane cannot be read. Describe the topic after reading the position, which may be moving. */
export function stopOf(position: LanePosition, topic: TopicDescription): LaneStop | undefined {
  const { lane, topicId, raterOffset, sinkOffset } = position;
  const range = topic.partitions.find(({ partition }) => partition === lane);
  const readers = `the rater is at offset ${raterOffset} and the event sink at ${sinkOffset}`;
  if (range === undefined || topicId !== topic.id) {
    return { code: "topicRecreated", message: `The usage topic was deleted and created again; ${readers}` };
  }
  if (Math.max(raterOffset, sinkOffset) > range.end) {
    const message = `Kafka has lost records that were read: the partition ends at offset ${range.end}, but ${readers}`;
    return { code: "topicTruncated", message };
  }
  if (Math.min(raterOffset, sinkOffset) < range.start) {
    return {
      code: "retentionPassed",
      message: `Kafka has deleted the records before offset ${range.start}, but ${readers}`,
    };
  }
  return undefined;
}
