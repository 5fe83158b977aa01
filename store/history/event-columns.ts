import type { ArrivalColumns, Sender } from "../../domain/pipeline/index.js";
import { formatDecimal } from "../../domain/values/index.js";
import type { LogRecord } from "../../infra/log/log.js";

/** A record that is no event, as it came. */
export interface Refused {
  readonly payload: Uint8Array | null;
  /** As JSON. */
  readonly headers: string | undefined;
}

/** A lane's records as history takes them. It is plain data, so it can pass between threads. */
export interface EventColumns extends Pick<ArrivalColumns, "offsets" | "arrivedUs" | "timesUs" | "ids" | "kinds"> {
  readonly quantities: readonly (string | undefined)[];
  /** As JSON, like the leases. Only a record that is no event has none. */
  readonly properties: readonly (string | undefined)[];
  readonly leases: readonly (string | undefined)[];
  /** By offset. It may have others too. */
  readonly refused: ReadonlyMap<number, Refused>;
  readonly senders: ReadonlyMap<string | null, Pick<Sender, "indexes">>;
}

/** By offset: those that are no events among these records, which are the last that the arrivals were given. */
export function refusedAmong(
  { rejections, length }: ArrivalColumns,
  records: readonly LogRecord[],
): Map<number, Refused> {
  const refused =
    rejections.size === 0 ? [] : records.filter((_, index) => rejections.has(length - records.length + index));
  // A copy, since a value is a part of all that was fetched with it.
  return new Map(
    refused.map(({ offset, value, headers }) => [
      offset,
      { payload: value && new Uint8Array(value), headers: JSON.stringify(headers) },
    ]),
  );
}

export function eventColumnsOf(arrivals: ArrivalColumns, refused: EventColumns["refused"]): EventColumns {
  const { offsets, arrivedUs, timesUs, ids, kinds, senders } = arrivals;
  return {
    offsets,
    arrivedUs,
    timesUs,
    ids,
    kinds,
    quantities: arrivals.quantities.map((quantity) => (quantity === undefined ? undefined : formatDecimal(quantity))),
    properties: arrivals.properties.map((properties) => properties && JSON.stringify(properties)),
    leases: arrivals.leases.map((leases) => leases && JSON.stringify(leases)),
    refused,
    senders,
  };
}

const RECORD_BYTES = 160;

/** About the memory that they take. */
export function weightOf({ ids, properties, leases, refused }: EventColumns): number {
  let bytes = 0;
  for (const column of [ids, properties, leases]) for (const text of column) bytes += text?.length ?? 0;
  for (const { payload, headers } of refused.values()) bytes += (payload?.length ?? 0) + (headers?.length ?? 0);
  return bytes + ids.length * RECORD_BYTES;
}
