import { formatInstant } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import type { CustomerSpan, RecordPlace } from "../events.js";
import type { VerdictRow } from "../verdicts.js";

const COLUMNS = `lane, "offset", revision, status, code, message`;

export function verdictsAt(sql: Sql, places: readonly RecordPlace[]): Promise<VerdictRow[]> {
  return sql.query<VerdictRow>(
    `select ${COLUMNS} from unnest($1::text::int[], $2::text::bigint[]) as g(lane, "offset")
     join verdicts using (lane, "offset") order by revision`,
    [`{${places.map(({ lane }) => lane)}}`, `{${places.map(({ offset }) => offset)}}`],
  );
}

export function verdictsBetween(
  sql: Sql,
  lane: number,
  fromOffset: number,
  untilOffset: number,
): Promise<VerdictRow[]> {
  return sql.query<VerdictRow>(
    `select ${COLUMNS} from verdicts where lane = $1 and "offset" >= $2 and "offset" < $3 order by revision`,
    [lane, fromOffset, untilOffset],
  );
}

export function countUnrated(sql: Sql, spans: readonly CustomerSpan[]): Promise<number[]> {
  return countVerdicts(sql, spans, `v.status = 'unrated' and v.code <> 'voided' and not ${hasOther(">")}`);
}

/** The condition that the record of the verdict `v` has a later or an earlier one. */
export function hasOther(side: ">" | "<"): string {
  return `exists (select from verdicts n where n.lane = v.lane and n."offset" = v."offset" and n.revision ${side} v.revision)`;
}

/** For each span, its rows `v` of a table that meet a condition. */
export async function countVerdicts(
  sql: Sql,
  spans: readonly CustomerSpan[],
  condition: string,
  table = "verdicts",
): Promise<number[]> {
  if (spans.length === 0) return [];
  const rows = await sql.query<{ rank: number; count: number }>(
    `select rank, count(*)
     from unnest($1::text[], $2::timestamptz[], $3::timestamptz[]) with ordinality s(customer, from_at, to_at, rank)
     join ${table} v on v.customer = s.customer and v.event_time >= s.from_at and v.event_time < s.to_at
     where ${condition} group by rank`,
    [
      spans.map(({ customer }) => customer),
      spans.map(({ fromUs }) => formatInstant(fromUs)),
      spans.map(({ toUs }) => formatInstant(toUs)),
    ],
  );
  const counts = new Map(rows.map(({ rank, count }) => [rank, count]));
  return spans.map((_, index) => counts.get(index + 1) ?? 0);
}
