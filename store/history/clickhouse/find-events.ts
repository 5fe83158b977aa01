import { type EventIdentity, identityKey, Rejection, type UsageEvent } from "../../../domain/events/index.js";
import { type Arrival, timeOf } from "../../../domain/pipeline/index.js";
import { among, literal } from "../../../infra/clickhouse/clickhouse.js";
import { insertRows } from "../../../infra/db/rows.js";
import type { EventPlace, JudgedEvent, RecordPlace, SourcedPlace } from "../events.js";
import {
  AS_STORED,
  type EventRow,
  eventPages,
  judgedPages,
  REPLAYABLE,
  standingPages,
  statusOf,
  withIds,
} from "./event-pages.js";
import { around, atPlaces, before, inTime, keyOf } from "./extent.js";
import { storedEventOf } from "./list-records.js";
import { firstOf } from "./pages.js";
import type { Source } from "./progress.js";

const TAKEN_IN = ["rated", "unrated", "duplicate"];

function identityOf({ customer, source, type, id }: EventRow): EventIdentity {
  return { customer, source, type, id } as EventIdentity;
}

function ofCustomers(rows: readonly { readonly customer: string }[]): string {
  return among(
    "customer",
    rows.map(({ customer }) => customer),
  );
}

export async function at(source: Source, places: readonly EventPlace[]): Promise<(JudgedEvent | null)[]> {
  if (places.length === 0) return [];
  const rows = await firstOf(standingPages(source, `${ofCustomers(places)} and ${atPlaces(places)}`));
  const found = new Map(rows.map((row) => [`${keyOf(row)} ${row.time_us} ${row.customer}`, row]));
  return places.map((place) => {
    const row = found.get(`${keyOf(place)} ${place.timeUs} ${place.customer}`);
    if (row === undefined) return null;
    const { customer, leases, payloadBase64, message, revision, ...judged } = storedEventOf(source, row);
    return judged;
  });
}

export async function withId(
  source: Source,
  id: string,
  customer: string | null,
  limit: number,
): Promise<SourcedPlace[]> {
  const places: SourcedPlace[] = [];
  const where = `${withIds([id])} and ${customer === null ? "true" : `customer = ${literal(customer)}`}`;
  for await (const rows of standingPages(source, where)) {
    for (const row of rows) {
      if (["duplicate", "rejected"].includes(statusOf(source, row))) continue;
      const { customer, lane, offset, time_us: timeUs } = row;
      if (places.push({ customer, lane, offset, timeUs, source: row.source as string }) === limit) return places;
    }
  }
  return places;
}

export async function withIdentities(
  source: Source,
  identities: readonly EventIdentity[],
): Promise<(EventIdentity & { timeUs: number })[]> {
  const wanted = new Set(identities.map(identityKey));
  const found = new Map<string, EventIdentity & { timeUs: number }>();
  const where = `${ofCustomers(identities)} and ${withIds(identities.map(({ id }) => id))} and ${REPLAYABLE}`;
  for await (const rows of judgedPages(source, where)) {
    for (const row of rows) {
      const key = identityKey(identityOf(row));
      const isRepeat = row.verdicts.some(({ code }) => code === "duplicate" || code === "conflict");
      if (wanted.has(key) && !isRepeat) found.set(`${key} ${row.time_us}`, { ...identityOf(row), timeUs: row.time_us });
    }
  }
  return [...found.values()];
}

export async function takenIn(source: Source, events: readonly UsageEvent[]): Promise<EventIdentity[]> {
  if (events.length === 0) return [];
  const times = around(events.map(({ timeUs }) => ({ fromUs: timeUs, toUs: timeUs + 1 })));
  const where = `${ofCustomers(events)} and ${withIds(events.map(({ id }) => id))} and ${times} and ${AS_STORED}`;
  const rows = await firstOf(judgedPages(source, where));
  return rows.filter((row) => TAKEN_IN.includes(statusOf(source, row))).map(identityOf);
}

export async function senders(
  { clickhouse, extent }: Source,
  { source, type, id }: Omit<EventIdentity, "customer">,
  { lane, offset }: RecordPlace,
): Promise<string[]> {
  const rows = await clickhouse.query<{ customer: string }>(
    `select distinct customer from events
     where lane = ${lane} and offset >= ${offset} and ${withIds([id])} and type = ${literal(type)} and source = ${literal(source)}
       and ${REPLAYABLE} and ${AS_STORED} and ${extent.events} limit 2`,
  );
  return rows.map(({ customer }) => customer);
}

export async function has(source: Source, arrival: Arrival): Promise<boolean> {
  const { event, lane, arrivedUs } = arrival;
  const { customer = "", id } = event instanceof Rejection ? event.identity : event;
  const where = `lane = ${lane} and customer = ${literal(customer)} and ${inTime(timeOf(arrival), timeOf(arrival) + 1)}
    and arrived_us = ${arrivedUs} and ${id === undefined ? "id is null" : `id = ${literal(id)}`} and ${AS_STORED}`;
  return (await firstOf(eventPages(source, where, { wanted: 1 }), 1)).length > 0;
}

export async function claimIdentities(source: Source, book: number, customers: readonly string[]): Promise<void> {
  if (customers.length === 0) return;
  const where = `${among("customer", customers)} and ${REPLAYABLE} and ${before(source.extent.rated)}`;
  for await (const rows of judgedPages(source, where)) {
    const holding = rows.filter(({ verdicts }) => {
      const { status = "rated", code } = verdicts.at(-1) ?? {};
      return status === "rated" || (status === "unrated" && code !== "outsideDedupWindow");
    });
    await insertRows(
      source.tx,
      "replay_claims",
      holding,
      {
        book: ["int", () => book],
        customer: ["text", ({ customer }) => customer],
        key: ["uuid", (row) => identityKey(identityOf(row))],
      },
      "on conflict do nothing",
    );
  }
}
