import { Rejection } from "../../domain/events/index.js";
import { type Arrival, ArrivalColumns } from "../../domain/pipeline/index.js";
import { WithheldSchema } from "../../infra/codecs/payload-reader.js";
import type { LogBatch } from "../../infra/log/log.js";
import { withoutErasedColumns } from "../../store/erasure/index.js";
import { arrivalsOf, slicesOf, usageDecoderOf, wereAllUnread } from "../../store/events/index.js";
import { type Batch, eventColumnsOf, historyBackEnd, refusedAmong } from "../../store/history/index.js";
import { advanceCursor, lockCursor, markCursorStopped, readLane } from "../../store/lanes/index.js";
import { type BatchOrigin, checkOrigin, consumeLanes } from "../../store/recovery/index.js";
import type { HandedEvents, Handover } from "../handover/index.js";
import type { Role, Runtime } from "../runtime/index.js";
import { restMsBy } from "./rest-ms.js";
import { shortcutFrom } from "./shortcut-from.js";

/** Copies every record of the usage topic into history, with its offset in the same transaction. */
export function startEventSink(runtime: Runtime, { inboxes }: Handover = {}): Promise<Role> {
  const { db, logger, environment } = runtime;
  const decoder = usageDecoderOf(runtime);
  const writer = historyBackEnd().eventWriter(runtime);

  /** A schema may be registered between two readings. The raw table must hold whatever the rater could read. */
  async function decode(batch: LogBatch): Promise<Arrival[]> {
    const arrivals = await arrivalsOf(decoder, batch);
    const unknown = arrivals.findLast(({ event }) => event instanceof Rejection && event.code === "unknownSchema");
    if (unknown === undefined || runtime.registry === undefined) return arrivals;
    if ((await readLane(db, batch.partition)).nextOffset <= unknown.offset) {
      throw new Error("A record names an unknown schema, so it is stored only after the rater has read it");
    }
    const again = await arrivalsOf(decoder, batch);
    await checkWithheld(batch.partition, again);
    return again;
  }

  async function checkWithheld(lane: number, arrivals: readonly Arrival[]): Promise<void> {
    const offsets = arrivals.flatMap(({ event, offset }) => (event instanceof WithheldSchema ? offset : []));
    const first = arrivals.map(({ event }) => event).find((event) => event instanceof WithheldSchema);
    if (!first) return;
    if (!(await wereAllUnread(db, lane, offsets))) throw new Error(`A rated record cannot be stored. ${first.message}`);
    logger.error({ lane, records: offsets.length }, `Records are not billed. ${first.message}, and start a replay`);
  }

  async function read(batch: LogBatch, origin: BatchOrigin): Promise<HandedEvents> {
    const columns = new ArrivalColumns(batch.partition, false);
    for (const slice of slicesOf(batch)) for (const arrival of await decode(slice)) columns.add(arrival);
    return { events: eventColumnsOf(columns, refusedAmong(columns, batch.records)), origin, mark: batch.mark };
  }

  /** Another worker may have stored the start of them. Then the rest is tried again. */
  async function store(
    lane: number,
    parts: readonly HandedEvents[],
    fromOffset: number,
    nextOffset: number,
  ): Promise<void> {
    const columns = await withoutErasedColumns(
      db,
      parts.map(({ events }) => events),
    );
    for (let from: number | undefined = fromOffset; from !== undefined && from < nextOffset; ) {
      const [offset, rows]: [number, Batch] = [from, writer.batch(lane, columns, from)];
      await rows.prepare();
      from = await db.transaction(async (tx) => {
        const { position } = await lockCursor(tx, "eventSink", lane);
        const stored = await readLane(tx, lane);
        for (const { origin } of parts) checkOrigin({ ...origin, offset }, stored, position);
        if (position > offset) return position;
        await rows.store(tx);
        await advanceCursor(tx, "eventSink", lane, nextOffset, parts.at(-1)?.mark);
        return undefined;
      });
    }
  }

  return consumeLanes(runtime, {
    group: environment.group("event-sink"),
    maxBatchRecords: 10_000,
    restMs: restMsBy(runtime.clock),
    async position(lane) {
      writer.forget();
      const { firstOffset, topicId } = await readLane(db, lane);
      const cursor = await lockCursor(db, "eventSink", lane, { position: firstOffset, topicId });
      return { offset: cursor.position, topicId };
    },
    handle: async (batch, origin) =>
      store(batch.partition, [await read(batch, origin)], origin.offset, batch.nextOffset),
    shortcut: shortcutFrom(inboxes?.usage, store),
    async stopped(lane, { code, message }) {
      logger.error({ lane, code }, `The event sink has stopped on this lane: ${message}`);
      await markCursorStopped(db, "eventSink", lane, message);
    },
    started: (lane) => markCursorStopped(db, "eventSink", lane, null),
  });
}
