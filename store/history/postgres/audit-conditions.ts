import { formatInstant } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import type { AuditScope } from "../audit.js";
import type { LaneOffsets } from "../events.js";
import type { Parameters } from "./parameters.js";
import { monthStartUs } from "./utc-month.js";

export interface Audited {
  readonly tx: Sql;
  readonly scope: AuditScope;
  readonly horizon: LaneOffsets;
}

/** A condition on the columns `event_time`, `customer` and `type` of a table. */
export function inScope(params: Parameters, table: string, { from, to, customer, eventCode }: AuditScope): string {
  const conditions = ["true"];
  if (from !== undefined) conditions.push(`${table}.event_time >= ${params.add(formatInstant(from), "timestamptz")}`);
  if (to !== undefined) conditions.push(`${table}.event_time < ${params.add(formatInstant(to), "timestamptz")}`);
  if (customer !== undefined) conditions.push(`${table}.customer = ${params.add(customer, "text")}`);
  if (eventCode !== undefined) conditions.push(`${table}.type = ${params.add(eventCode, "text")}`);
  return conditions.join(" and ");
}

/** The same, for a view whose rows are in blocks. */
export function inBlocksOf(params: Parameters, view: string, scope: AuditScope): string {
  const [from, to] = windowOf({ from: monthStartUs(scope.from ?? 0), to: scope.to }).map((time) =>
    params.add(time, "text::timestamptz"),
  );
  return `${inScope(params, view, scope)} and ${view}.block_time >= ${from} and ${view}.block_time < ${to}`;
}

/** `from` and `to` as Postgres reads them. */
export function windowOf({ from = 0, to }: AuditScope): [from: string, to: string] {
  return [formatInstant(from), to === undefined ? "infinity" : formatInstant(to)];
}

/** The condition that a record is before the horizon. Lanes are numbered from 0 with no gaps. */
export function beforeHorizon(params: Parameters, horizon: LaneOffsets, lane: string, offset: string): string {
  return `${offset} < (${params.add(horizon, "bigint[]")})[${lane} + 1]`;
}
