import { randomUUID } from "node:crypto";
import { MeterlineError } from "../../../domain/values/index.js";
import type { Database } from "../../db/database.js";
import type { LogBatch, LogRecord, TopicDescription } from "../log.js";
import { BATCH } from "../records/batch-layout.js";
import { decodeBatch } from "../records/decode-batch.js";
import type { EncodedBatch } from "../records/encode-batch.js";

export interface PartitionBatch extends EncodedBatch {
  readonly partition: number;
}

/** The embedded log's SQL. A row of `log_records` is a whole Kafka record batch, so a record costs no row of its own. */
export class LogTables {
  constructor(private readonly database: Database) {}

  async create(): Promise<void> {
    await this.database.query(`
      CREATE TABLE IF NOT EXISTS log_topics (
        topic text NOT NULL,
        partition integer NOT NULL,
        topic_id text NOT NULL,
        start_offset bigint NOT NULL DEFAULT 0,
        end_offset bigint NOT NULL DEFAULT 0,
        PRIMARY KEY (topic, partition)
      )`);
    await this.database.query(`
      CREATE TABLE IF NOT EXISTS log_records (
        topic text NOT NULL,
        partition integer NOT NULL,
        first_offset bigint NOT NULL,
        end_offset bigint NOT NULL,
        appended_ms bigint NOT NULL,
        batch bytea NOT NULL,
        PRIMARY KEY (topic, partition, first_offset)
      )`);
  }

  async addTopic(topic: string, partitions: number): Promise<void> {
    await this.database.query(
      `INSERT INTO log_topics (topic, partition, topic_id)
       SELECT $1, generate_series(0, $2::integer - 1), $3
       WHERE NOT EXISTS (SELECT FROM log_topics WHERE topic = $1)`,
      [topic, partitions, randomUUID()],
    );
  }

  async partitionCounts(): Promise<Map<string, number>> {
    const rows = await this.database.query<{ topic: string; count: number }>(
      "SELECT topic, count(*) FROM log_topics GROUP BY topic",
    );
    return new Map(rows.map(({ topic, count }) => [topic, count]));
  }

  async describe(topic: string): Promise<TopicDescription> {
    const rows = await this.database.query<{ id: string; partition: number; start: number; end: number }>(
      `SELECT topic_id AS id, partition, start_offset AS start, end_offset AS "end"
       FROM log_topics WHERE topic = $1 ORDER BY partition`,
      [topic],
    );
    if (rows[0] === undefined) throw new MeterlineError("unknownTopic", `Topic ${topic} does not exist`);
    return { id: rows[0].id, partitions: rows.map(({ partition, start, end }) => ({ partition, start, end })) };
  }

  async offsetsAt(topic: string, timestampMs: number): Promise<Map<number, number>> {
    const rows = await this.database.query<{ partition: number; offset: number }>(
      `SELECT partition, greatest(start_offset, coalesce((
         SELECT min(first_offset) FROM log_records r
         WHERE r.topic = t.topic AND r.partition = t.partition AND appended_ms >= $2
       ), end_offset)) AS "offset"
       FROM log_topics t WHERE topic = $1 ORDER BY partition`,
      [topic, Math.ceil(timestampMs)],
    );
    return new Map(rows.map(({ partition, offset }) => [partition, offset]));
  }

  /** One statement takes the offsets and stores the batches, so no reader sees an end without its records. */
  async insert(topic: string, batches: readonly PartitionBatch[], appendedMs: number): Promise<number> {
    const values = batches.map(
      (_, i) => `(${i}, $${3 * i + 3}::integer, $${3 * i + 4}::integer, $${3 * i + 5}::bytea)`,
    );
    const rows = await this.database.query<{ first_offset: number }>(
      `WITH incoming (n, partition, count, batch) AS (VALUES ${values.join(", ")}),
       taken AS (
         UPDATE log_topics t SET end_offset = end_offset + added.count
         FROM (SELECT partition, sum(count) AS count FROM incoming GROUP BY partition) added
         WHERE t.topic = $1 AND t.partition = added.partition
         RETURNING t.partition, t.end_offset - added.count AS base
       )
       INSERT INTO log_records (topic, partition, first_offset, end_offset, appended_ms, batch)
       SELECT $1, partition, base + sum(count) OVER earlier - count, base + sum(count) OVER earlier, $2::bigint, batch
       FROM incoming JOIN taken USING (partition)
       WINDOW earlier AS (PARTITION BY partition ORDER BY n) RETURNING first_offset`,
      [topic, appendedMs, ...batches.flatMap(({ partition, count, bytes }) => [partition, count, bytes])],
    );
    return Math.min(...rows.map((row) => row.first_offset));
  }

  async read(topic: string, partition: number, offset: number, limit: number): Promise<LogBatch> {
    const rows = await this.database.query<{ start: number; end: number; first: number; batch: Buffer | null }>(
      `SELECT t.start_offset AS start, t.end_offset AS "end", r.first_offset AS first, r.batch
       FROM log_topics t
       LEFT JOIN log_records r ON r.topic = $1 AND r.partition = $2 AND r.end_offset > $3
         AND r.first_offset < $3::bigint + $4::bigint
         AND r.first_offset >= (
           SELECT max(first_offset) FROM log_records WHERE topic = $1 AND partition = $2 AND first_offset <= $3
         )
       WHERE t.topic = $1 AND t.partition = $2
       ORDER BY r.first_offset`,
      [topic, partition, offset, limit],
    );
    const range = rows[0];
    if (range === undefined)
      throw new MeterlineError("unknownPartition", `Topic ${topic} has no partition ${partition}`);
    if (offset < range.start || offset > range.end) {
      throw new MeterlineError("offsetOutOfRange", `Partition ${partition} of ${topic} does not hold offset ${offset}`);
    }
    const decoded: LogRecord[] = [];
    for (const { first, batch } of rows) {
      if (batch === null) continue;
      batch.writeBigInt64BE(BigInt(first), BATCH.baseOffset);
      await decodeBatch(batch, offset, decoded);
    }
    const records = decoded.slice(0, limit);
    return { partition, records, nextOffset: offset + records.length };
  }

  async trim(topic: string, partition: number, beforeOffset: number): Promise<void> {
    await this.database.query(
      `WITH moved AS (
         UPDATE log_topics SET start_offset = greatest(start_offset, least($3, end_offset))
         WHERE topic = $1 AND partition = $2 RETURNING start_offset
       )
       DELETE FROM log_records WHERE topic = $1 AND partition = $2 AND end_offset <= (SELECT start_offset FROM moved)`,
      [topic, partition, beforeOffset],
    );
  }
}
