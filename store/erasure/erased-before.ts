import { sql } from "kysely";
import type { UsageEvent } from "../../domain/events/index.js";
import type { ValidArrival } from "../../domain/replay/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { EventColumns } from "../history/index.js";

export const ALL_ERASED = "The events are erased, and so cannot be voided. Issue a credit note";

type Dated = Pick<UsageEvent, "customer" | "timeUs">;

/** For those of these customers that have been erased: the time before which their events are. */
export async function erasedBefore(db: Sql, customers: readonly string[]): Promise<Map<string, number>> {
  if (customers.length === 0) return new Map();
  const own = builder(db).selectFrom("erasures").where("customer", "=", anyOf(customers));
  return new Map((await own.select(["customer", "before_at"]).execute()).map((row) => [row.customer, row.before_at]));
}

/** Tells which of these events are erased. */
export async function erasedAmong(db: Sql, events: readonly Dated[]): Promise<(event: Dated) => boolean> {
  const before = await erasedBefore(db, [...new Set(events.map(({ customer }) => customer))]);
  return ({ customer, timeUs }) => timeUs < (before.get(customer) ?? 0);
}

/** Records as history is to have them. Call it once they have been read, so that no erasure falls between the two. */
export async function withoutErasedColumns(db: Sql, parts: readonly EventColumns[]): Promise<readonly EventColumns[]> {
  const customers = new Set<string | null>();
  for (const { senders } of parts) for (const customer of senders.keys()) customers.add(customer);
  const before = await erasedBefore(
    db,
    [...customers].filter((customer) => customer !== null),
  );
  if (before.size === 0) return parts;
  return parts.map((part) => {
    const properties = [...part.properties];
    for (const [customer, beforeUs] of before) {
      for (const index of part.senders.get(customer)?.indexes ?? [])
        if ((part.timesUs[index] as number) < beforeUs) properties[index] &&= "{}";
    }
    return { ...part, properties };
  });
}

/** The same for events that a replay has read from refused records. Their bytes are left to `finishErasures`. */
export async function withoutErased(tx: Sql, arrivals: readonly ValidArrival[]): Promise<ValidArrival[]> {
  const events = arrivals.map(({ event }) => event);
  const isErased = await erasedAmong(tx, events);
  const customers = events.filter(isErased).map(({ customer }) => customer);
  await builder(tx)
    .updateTable("erasures")
    .set("asked", sql`asked + 1`)
    .where("customer", "=", anyOf(customers))
    .execute();
  return arrivals.map((arrival) =>
    isErased(arrival.event) ? { ...arrival, event: { ...arrival.event, properties: {} } } : arrival,
  );
}
