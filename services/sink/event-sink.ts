import { Rejection } from "../../domain/events/verdict.js";
import type { Arrival } from "../../domain/pipeline/rate-batch.js";
import { formatDecimal } from "../../domain/values/decimal.js";
import { DAY_US, formatInstant } from "../../domain/values/instant.js";
import { createUsageDecoder } from "../../infra/codecs/usage-decoder.js";
import { CopyWriter } from "../../infra/db/copy-writer.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import type { LogBatch, LogRecord } from "../../infra/log/log.js";
import { arrivalsOf } from "../../store/arrivals.js";
import { advanceCursor, lockCursor, markCursorStopped } from "../../store/cursors.js";
import { readLane } from "../../store/lanes.js";
import { checkOrigin, consumeLanes } from "../../store/recovery/consume-lanes.js";
import type { Role } from "../../store/role.js";
import type { Runtime } from "../../store/runtime.js";
import { timeOf } from "../../store/verdicts.js";
import { MonthPartitions } from "./month-partitions.js";

const COLUMNS = `"offset", event_time, arrived_at, lane, customer, id, type, source, quantity, properties, leases, payload, headers`;
const COLUMN_COUNT = COLUMNS.split(",").length;

/** Copies every record of the usage topic into `raw_events`, with its offset in the same transaction. */
export function startEventSink(runtime: Runtime): Promise<Role> {
  const { db, logger, environment } = runtime;
  const decoder = createUsageDecoder(runtime.registry);
  const partitions = new MonthPartitions(runtime, "raw_events");

  /** A schema may be registered between two readings. The raw table must hold whatever the rater could read. */
  async function decode(batch: LogBatch): Promise<Arrival[]> {
    const arrivals = await arrivalsOf(decoder, batch);
    const unknown = arrivals.findLast(({ event }) => event instanceof Rejection && event.code === "unknownSchema");
    if (unknown === undefined || runtime.registry === undefined) return arrivals;
    if ((await readLane(db, batch.partition)).nextOffset > unknown.offset) return arrivalsOf(decoder, batch);
    throw new Error("A record names an unknown schema, so it is stored only after the rater has read it");
  }

  return consumeLanes(runtime, {
    group: environment.group("event-sink"),
    maxBatchRecords: 10_000,
    async position(lane) {
      partitions.forget();
      const { firstOffset, topicId } = await readLane(db, lane);
      const cursor = await lockCursor(db, "eventSink", lane, { position: firstOffset, topicId });
      return { offset: cursor.position, topicId };
    },
    async handle(batch, origin) {
      const arrivals = await decode(batch);
      await partitions.cover(countByDay(arrivals).keys());
      await db.transaction(async (tx) => {
        const { position } = await lockCursor(tx, "eventSink", batch.partition);
        checkOrigin(origin, await readLane(tx, batch.partition), position);
        const first = arrivals.findIndex(({ offset }) => offset >= position);
        if (first >= 0) await store(tx, batch.partition, arrivals.slice(first), batch.records.slice(first));
        await advanceCursor(tx, "eventSink", batch.partition, batch.nextOffset);
      });
    },
    async stopped(lane, { code, message }) {
      logger.error({ lane, code }, `The event sink has stopped on this lane: ${message}`);
      await markCursorStopped(db, "eventSink", lane, message);
    },
    started: (lane) => markCursorStopped(db, "eventSink", lane, null),
  });
}

async function store(
  tx: Sql,
  lane: number,
  arrivals: readonly Arrival[],
  records: readonly LogRecord[],
): Promise<void> {
  const rows = new CopyWriter(arrivals.length * 256);
  for (const [index, arrival] of arrivals.entries()) {
    const { event } = arrival;
    const { customer, id, type, source } = event instanceof Rejection ? event.identity : event;
    rows.row(COLUMN_COUNT).bigint(arrival.offset).instant(timeOf(arrival)).instant(arrival.arrivedUs).smallint(lane);
    rows.text(customer).text(id).text(type).text(source);
    if (event instanceof Rejection) {
      // What is no event is kept as it came.
      const { value, headers } = records[index] as LogRecord;
      rows.null().null().null().bytes(value).text(JSON.stringify(headers));
    } else {
      rows.numeric(event.quantity === undefined ? null : formatDecimal(event.quantity));
      rows.text(JSON.stringify(event.properties)).text(JSON.stringify(event.leases)).null().null();
    }
  }
  await tx.copy(`raw_events (${COLUMNS})`, rows.finish());
  await insertRows(
    tx,
    "daily_events",
    [...countByDay(arrivals)],
    {
      day: ["timestamptz", ([day]) => formatInstant(day * DAY_US)],
      lane: ["int", () => lane],
      records: ["bigint", ([, count]) => count],
    },
    "on conflict (day, lane) do update set records = daily_events.records + excluded.records",
  );
}

function countByDay(arrivals: readonly Arrival[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const arrival of arrivals) {
    const day = Math.floor(timeOf(arrival) / DAY_US);
    counts.set(day, (counts.get(day) ?? 0) + 1);
  }
  return counts;
}
