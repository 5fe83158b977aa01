import { compareText, formatOptionalInstant } from "../../../domain/values/index.js";
import { Cursor } from "../../../infra/db/cursor.js";
import type { Sql } from "../../../infra/db/database.js";
import { selectRows } from "../../../infra/db/rows.js";
import type { Context, InPeriod, Lost, LostBilled } from "../audit.js";
import type { RecordPlace } from "../events.js";
import * as conditions from "../postgres/audit-conditions.js";
import { periodOf } from "../postgres/audit-events.js";
import { Parameters } from "../postgres/parameters.js";
import { atPlaces, before, inScope, keyOf } from "./extent.js";
import { fromFacts, inContexts, KEYED, type KeyedContext } from "./fact-entries.js";
import { pagesOf } from "./pages.js";
import type { Source } from "./progress.js";
import { movedVerdicts } from "./read-verdicts.js";

const PLACES_PER_READ = 20_000;

interface Judged extends RecordPlace {
  readonly customer: string | null;
  readonly timeUs: number;
}

/** Those whose record is not stored. */
async function absent<Place extends RecordPlace>(
  { clickhouse, extent }: Source,
  places: readonly Place[],
  within = "true",
): Promise<Place[]> {
  if (places.length === 0) return [];
  const stored = await clickhouse.query<RecordPlace>(
    `select lane, offset from events where ${atPlaces(places)} and ${within} and ${extent.events}`,
  );
  const keys = new Set(stored.map(keyOf));
  return places.filter((place) => !keys.has(keyOf(place)));
}

/** For each key: its record of the least offset, and how many it has. */
class Losses<Place extends RecordPlace> {
  readonly #byKey = new Map<string, { first: Place; offsets: Set<number> }>();

  add(key: string, place: Place): void {
    const own = this.#byKey.get(key) ?? { first: place, offsets: new Set() };
    this.#byKey.set(key, own);
    own.offsets.add(place.offset);
    if (place.offset < own.first.offset) own.first = place;
  }

  all(): (Place & Lost)[] {
    return [...this.#byKey]
      .sort(([a, one], [b, other]) => compareText(a, b) || one.first.lane - other.first.lane)
      .map(([, { first, offsets }]) => ({ ...first, count: offsets.size }));
  }
}

export async function eachLostRecord(
  source: Source,
  { horizon, scope }: conditions.Audited,
  visit: (lost: Lost & InPeriod) => void,
): Promise<void> {
  const { tx, clickhouse } = source;
  const losses = new Losses<Judged>();
  async function check(places: readonly Judged[]): Promise<void> {
    for (const place of await absent(source, places)) losses.add(`${place.customer ?? ""}\0${place.lane}`, place);
  }
  const params = new Parameters();
  const query = `select lane, "offset", customer, event_time as "timeUs" from verdicts v
    where ${conditions.inScope(params, "v", scope)} and ${conditions.beforeHorizon(params, horizon, "lane", `"offset"`)} order by 1, 2`;
  const kept = await Cursor.open<Judged>(tx, "judged_records", query, params.values);
  for await (const places of kept.pages(PLACES_PER_READ)) await check(places);
  const moved = pagesOf<Judged>(clickhouse, {
    columns: "lane, offset, customer, time_us as timeUs",
    from: "verdicts",
    where: `${inScope(scope)} and ${before(horizon)} and ${before(await movedVerdicts(tx))}`,
    order: ["lane", "offset"],
  });
  for await (const places of moved)
    await check(places.map((place) => ({ ...place, customer: place.customer || null })));
  for (const lost of await withPeriods(tx, losses.all())) visit(lost);
}

export async function lostBilled(
  source: Source,
  { horizon, scope }: conditions.Audited,
  customer: string,
  contexts: readonly Context[],
): Promise<LostBilled[]> {
  type Line = Pick<LostBilled, "lineId" | "charge">;
  const lines = await source.tx.query<KeyedContext & Line>(
    `select ${KEYED}, line_id as "lineId", charge from fact_contexts c
     where (id = any($1::bigint[]) or summed_in = any($1::bigint[])) and ($2::text is null or event_code = $2)`,
    [contexts.map(({ id }) => id), scope.eventCode ?? null],
  );
  if (lines.length === 0) return [];
  const byKey = new Map(lines.map(({ key, lineId, charge }) => [key, { lineId, charge }]));
  const losses = new Losses<RecordPlace & Line & { id: string }>();
  const query = `select context, lane, offset, id ${fromFacts(source, `${inContexts(lines)} and ${before(horizon)}`)}`;
  for await (const facts of source.clickhouse.stream<RecordPlace & Record<"context" | "id", string>>(query)) {
    for (const { context, ...place } of await absent(source, facts, inScope({ customer }))) {
      const line = byKey.get(context) as Line;
      losses.add(`${line.lineId} ${place.lane}`, { ...place, ...line });
    }
  }
  return losses.all();
}

export async function withPeriods<Row extends { readonly customer: string | null; readonly timeUs: number | null }>(
  tx: Sql,
  rows: readonly Row[],
): Promise<(Row & InPeriod)[]> {
  const given = selectRows([...rows.entries()], {
    place: ["int", ([place]) => place],
    customer: ["text", ([, { customer }]) => customer],
    at: ["timestamptz", ([, { timeUs }]) => formatOptionalInstant(timeUs)],
  });
  const found = await tx.query<Pick<InPeriod, "period">>(
    `select ${periodOf("g.customer", "g.at")} from (${given.sql}) g order by place`,
    given.params,
  );
  return rows.map((row, place) => ({ ...row, period: found[place]?.period ?? null }));
}
