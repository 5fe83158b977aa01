import { z } from "zod";
import { parseInstant } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { laneCount } from "../lanes/index.js";
import { historyIn } from "./back-end.js";
import type { EventFilter, StoredEvent } from "./events.js";

export const partitionSchema = z.int().min(0).max(32_767);
const cursorSchema = z.tuple([partitionSchema, z.int().min(0)]);

/** By partition, then offset. */
export async function listEvents(sql: Sql, query: EventFilter & PageRequest): Promise<Page<StoredEvent>> {
  const [lane, offset] = readCursor(query.cursor, cursorSchema) ?? [0, -1];
  const events = await historyIn(sql).events.list(query, { lane, offset }, query.limit + 1);
  return pageOf(events, query.limit, (event) => [event.partition, event.offset]);
}

interface Lane {
  readonly lane: number;
  /** The offset of the last record that was listed. */
  before: number;
  waiting: StoredEvent[];
  hasMore: boolean;
}

/** The lanes from their ends, merged by time of arrival. The cursor holds a place in each, so no page repeats or skips. */
export async function listNewestEvents(sql: Sql, query: EventFilter & PageRequest): Promise<Page<StoredEvent>> {
  const count = await laneCount(sql);
  const places = readCursor(query.cursor, z.object({ before: z.array(z.int().min(-1)).length(count) }))?.before;
  const lanes = Array.from({ length: count }, (_, lane): Lane => {
    return { lane, before: places?.[lane] ?? -1, waiting: [], hasMore: true };
  });
  const rows: { event: StoredEvent; before: number[] }[] = [];
  while (rows.length <= query.limit) {
    const empty = lanes.filter(({ waiting, hasMore }) => hasMore && waiting.length === 0);
    const wanted = Math.ceil((query.limit + 1 - rows.length) / empty.length) + 1;
    for (const one of empty) {
      const offset = one.before < 0 ? Number.MAX_SAFE_INTEGER : one.before;
      one.waiting = await historyIn(sql).events.listBack(query, { lane: one.lane, offset }, wanted);
      one.hasMore = one.waiting.length === wanted;
      // What arrives in this lane from now on is newer than the first page, and stays out of the later ones.
      if (one.before < 0) one.before = (one.waiting[0]?.offset ?? -1) + 1;
    }
    const heads = lanes.flatMap(({ waiting }) => waiting.slice(0, 1));
    if (heads.length === 0) break;
    const event = heads.reduce((newest, head) => (isNewer(head, newest) ? head : newest));
    const own = lanes[event.partition] as Lane;
    own.waiting.shift();
    own.before = event.offset;
    rows.push({ event, before: lanes.map(({ before }) => before) });
  }
  const { data, next } = pageOf(rows, query.limit, ({ before }) => ({ before }));
  return { data: data.map(({ event }) => event), next };
}

function isNewer(a: StoredEvent, b: StoredEvent): boolean {
  const field = a.arrivedAt === b.arrivedAt ? "time" : "arrivedAt";
  return (parseInstant(a[field]) as number) > (parseInstant(b[field]) as number);
}
