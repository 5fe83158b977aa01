import { EVENT_LIMITS, statusOfReason } from "../../../domain/events/index.js";
import { propertyOf } from "../../../domain/metering/index.js";
import { formatInstant, textOf } from "../../../domain/values/index.js";
import { literal } from "../../../infra/clickhouse/clickhouse.js";
import type { EventFilter, RecordPlace, StoredEvent } from "../events.js";
import { windowOf } from "../postgres/audit-conditions.js";
import type { Walk } from "../postgres/event-slices.js";
import {
  AS_STORED,
  arrivalOf,
  type JudgedRow,
  judgedPages,
  ORDERS,
  revisionOf,
  statusOf,
  withIds,
} from "./event-pages.js";
import { atPlaces, before, inTime, keyOf, stretchOf } from "./extent.js";
import type { Source } from "./progress.js";
import { movedVerdicts } from "./read-verdicts.js";

const GROWTH = 4;
const MAX_VERDICTS = 4000;

export function list(source: Source, filter: EventFilter, after: RecordPlace, limit: number): Promise<StoredEvent[]> {
  return walked(source, filter, { past: after, isBack: false }, limit);
}

export async function listBack(
  source: Source,
  filter: EventFilter,
  last: RecordPlace,
  limit: number,
): Promise<StoredEvent[]> {
  if ((filter.partition ?? last.lane) !== last.lane) return [];
  return walked(source, { ...filter, partition: last.lane }, { past: last, isBack: true }, limit);
}

/** Verdicts and properties are compared here, by the rules that the rater has for them. */
async function walked(source: Source, filter: EventFilter, walk: Walk, limit: number): Promise<StoredEvent[]> {
  const { id, partition, offset, reason, where = {} } = filter;
  const status = reason === undefined ? filter.status : statusOfReason(reason);
  const conditions = [
    AS_STORED,
    inTime(filter.fromUs, filter.toUs),
    equalIn(filter, ["customer", "type", "source", "offset"]),
  ];
  if (partition !== undefined) conditions.push(`lane = ${partition}`);
  if (offset !== undefined) conditions.push(`stretch = ${stretchOf(offset)}`);
  if (id !== undefined) conditions.push(withIds([id]));
  if (status === "pending") conditions.push(`not ${before(source.extent.rated)}`);
  const isRare = status !== undefined && status !== "rated" && status !== "pending" && (id ?? offset) === undefined;
  const matches = (row: JudgedRow): boolean =>
    (filter.status === undefined || filter.status === statusOf(source, row)) &&
    (reason === undefined || reason === row.verdicts.at(-1)?.code) &&
    Object.entries(where).every(
      ([name, values]) =>
        row.properties !== null && values.includes(textOf(propertyOf(arrivalOf(row).event, name)) as string),
    );

  const events: StoredEvent[] = [];
  const query = { order: ORDERS.place, isBack: walk.isBack, wanted: limit };
  for await (const slice of isRare ? judgedSlices(source, { ...filter, status }, walk, limit) : [beyond(walk)]) {
    for await (const rows of judgedPages(source, [slice, ...conditions].join(" and "), query)) {
      for (const row of rows) if (matches(row) && events.push(storedEventOf(source, row)) === limit) return events;
    }
  }
  return events;
}

function equalIn(
  filter: EventFilter,
  names: readonly ("customer" | "type" | "source" | "offset" | "status")[],
): string {
  return [
    "true",
    ...names.flatMap((name) => (filter[name] === undefined ? [] : `${name} = ${literal(filter[name])}`)),
  ].join(" and ");
}

function beyond({ past: { lane, offset }, isBack }: Walk): string {
  if (isBack) return `lane = ${lane} and stretch <= ${stretchOf(offset)} and offset < ${offset}`;
  return `(lane > ${lane} or lane = ${lane} and stretch >= ${stretchOf(offset)} and offset > ${offset})`;
}

/** In order, conditions for the records that have had the status. */
async function* judgedSlices(
  { tx, clickhouse }: Source,
  filter: EventFilter,
  { past, isBack }: Walk,
  wanted: number,
): AsyncGenerator<string> {
  const { status, partition = null, customer = null, reason = null } = filter;
  const direction = isBack ? "desc" : "asc";
  let last: RecordPlace | undefined = past;
  for (let limit = wanted; last !== undefined; limit = Math.min(limit * GROWTH, MAX_VERDICTS)) {
    const kept = await tx.query<RecordPlace>(
      `select distinct lane, "offset" from verdicts
       where status = $1 and ${isBack ? `lane = $2 and "offset" < $3` : `(lane, "offset") > ($2::int, $3::bigint)`}
         and ($4::int is null or lane = $4) and ($5::text is null or customer = $5) and ($6::text is null or code = $6)
         and event_time >= $7::text::timestamptz and event_time < $8::text::timestamptz
       order by lane ${direction}, "offset" ${direction} limit ${limit}`,
      [
        status,
        last.lane,
        last.offset,
        partition,
        customer,
        reason,
        ...windowOf({ from: filter.fromUs, to: filter.toUs }),
      ],
    );
    const moved = await clickhouse.query<RecordPlace>(
      `select distinct lane, offset from verdicts
       where ${equalIn(filter, ["status", "customer", "type"])} and ${beyond({ past: last, isBack })}
         and ${partition === null ? "true" : `lane = ${partition}`} and ${reason === null ? "true" : `code = ${literal(reason)}`}
         and ${inTime(filter.fromUs, filter.toUs)} and ${before(await movedVerdicts(tx))}
       order by lane ${direction}, offset ${direction} limit ${limit}`,
    );
    const places: RecordPlace[] = [...new Map([...kept, ...moved].map((place) => [keyOf(place), place])).values()]
      .sort((a, b) => (a.lane - b.lane || a.offset - b.offset) * (isBack ? -1 : 1))
      .slice(0, limit);
    if (places.length > 0) yield atPlaces(places);
    last = places[limit - 1];
  }
}

export function storedEventOf(source: Source, row: JudgedRow): StoredEvent {
  const { lane: partition, offset, id, type, quantity, payload } = row;
  const verdict = row.verdicts.at(-1);
  return {
    partition,
    offset,
    id,
    customer: row.customer || null,
    type,
    source: row.source,
    time: formatInstant(row.time_us),
    arrivedAt: formatInstant(row.arrived_us),
    quantity,
    properties: JSON.parse(row.properties ?? "null"),
    leases: JSON.parse(row.leases ?? "null"),
    payloadBase64: payload && Buffer.from(payload, "base64").toString("base64", 0, EVENT_LIMITS.bytes),
    status: statusOf(source, row),
    reason: verdict?.code ?? null,
    message: verdict?.message ?? null,
    revision: revisionOf(row),
  };
}
