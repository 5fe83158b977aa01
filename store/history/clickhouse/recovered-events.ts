import type { ValidArrival } from "../../../domain/replay/index.js";
import { formatDecimal } from "../../../domain/values/index.js";
import type { RecordPlace, RefusedRecord } from "../events.js";
import { eventPages, ORDERS, refusedOf } from "./event-pages.js";
import { atPlaces, keyOf } from "./extent.js";
import { EVENT_LINE, eventLine } from "./lines.js";
import { firstOf } from "./pages.js";
import { newAttempt, type Source } from "./progress.js";

export async function unrecovered(source: Source, after: RecordPlace, limit: number): Promise<RefusedRecord[]> {
  const records: RefusedRecord[] = [];
  for (let last: RecordPlace | undefined = after; last !== undefined && records.length < limit; ) {
    const places: RecordPlace[] = await source.tx.query<RecordPlace>(
      `select lane, "offset" from verdicts where code = 'unknownSchema' and (lane, "offset") > ($1::int, $2::bigint)
       order by lane, "offset" limit $3`,
      [last.lane, last.offset, limit],
    );
    if (places.length === 0) break;
    const rows = await firstOf(eventPages(source, atPlaces(places), { order: ORDERS.place }));
    const recovered = new Set(rows.filter((row) => row.recovered).map(keyOf));
    records.push(...rows.filter((row) => row.customer === "" && !recovered.has(keyOf(row))).map(refusedOf));
    last = places[limit - 1];
  }
  return records.slice(0, limit);
}

/** The rows stay if the transaction fails. They bill nothing until a promoted replay has judged them. */
export async function recover(source: Source, events: readonly ValidArrival[]): Promise<void> {
  if (events.length === 0) return;
  const known = new Set((await firstOf(eventPages(source, `${atPlaces(events)} and recovered`))).map(keyOf));
  const attempt = newAttempt();
  const lines = events
    .filter((arrival) => !known.has(keyOf(arrival)))
    .map(({ lane, offset, arrivedUs, event }) =>
      eventLine(
        {
          ...event,
          lane,
          offset,
          arrivedUs,
          recovered: true,
          quantity: event.quantity === undefined ? null : formatDecimal(event.quantity),
          properties: JSON.stringify(event.properties),
          leases: JSON.stringify(event.leases),
        },
        attempt,
      ),
    );
  await source.clickhouse.insert("events", EVENT_LINE, lines.join(""));
}
