import { formatInstant } from "../../../domain/values/index.js";
import { among, literal } from "../../../infra/clickhouse/clickhouse.js";
import type { Sql } from "../../../infra/db/database.js";
import { selectRows } from "../../../infra/db/rows.js";
import { OF_CONTEXT, OF_LINE } from "../postgres/row-layouts.js";
import type { PublishedRow, ReplayedRow, RowScope } from "../rows.js";
import { around, before, type Extent, ofLane } from "./extent.js";
import type { FactEntry } from "./lines.js";

export type ContextPart = Omit<PublishedRow, keyof FactEntry>;
export type LinePart = Omit<ReplayedRow, keyof FactEntry | "lane" | "eventCode" | "source"> & {
  readonly shipment: string | null;
};

export function contextsIn(sql: Sql, scope: RowScope): Promise<ContextPart[]> {
  return ownersIn(sql, scope, OF_CONTEXT, "fact_contexts where true");
}

export function linesIn(sql: Sql, scope: RowScope): Promise<LinePart[]> {
  return ownersIn(sql, scope, `${OF_LINE}, c.shipment`, "replay_lines where revision <= s.revision");
}

/** The same as on Postgres, so that a month which was archived there has the same rows here. */
function ownersIn<Owner>(sql: Sql, { spans }: RowScope, columns: string, rows: string): Promise<Owner[]> {
  const given = selectRows(spans, {
    customer: ["text", ({ customer }) => customer],
    from_at: ["timestamptz", ({ fromUs }) => formatInstant(fromUs)],
    to_at: ["timestamptz", ({ toUs }) => formatInstant(toUs)],
    revision: ["int", ({ revision }) => revision],
  });
  return sql.query<Owner>(
    `select ${columns} from (${given.sql}) s, lateral (
       select * from ${rows} and customer = s.customer and period_start < s.to_at and period_end >= s.from_at offset 0) c`,
    given.params,
  );
}

export function eventsIn(extent: Extent, scope: RowScope): string {
  return `${inSpans(scope)} and not recovered and ${before(scope.offsets)} and ${extent.events}`;
}

export function factsIn(extent: Extent, scope: RowScope, contexts: readonly ContextPart[]): string {
  const [lanes, keys] = [contexts.map(({ lane }) => lane), contexts.map(({ context }) => context)];
  return `${among("lane", lanes)} and ${among("context", keys)} and ${inSpans(scope)}
    and sequence <= ${ofLane(scope.sequences)} and ${extent.facts}`;
}

export function replayedIn(scope: RowScope, lines: readonly LinePart[]): string {
  const shipped = lines.filter(({ shipment }) => shipment !== null);
  const tuples = shipped.map(({ shipment, lineId, revision }) => `(${[shipment, lineId, revision].map(literal)})`);
  return tuples.length === 0 ? "false" : `(shipment, line_id, revision) in [${tuples}] and ${inSpans(scope)}`;
}

/** With no join, which a delete cannot have. */
function inSpans({ spans }: RowScope): string {
  const [customers, ends] = [spans.map(({ customer }) => customer), spans.map(({ toUs }) => toUs)];
  return `${among("customer", customers)} and ${around(spans)}
    and time_us < transform(customer, ${literal(customers)}, cast(${literal(ends)}, 'Array(Int64)'), toInt64(0))`;
}
