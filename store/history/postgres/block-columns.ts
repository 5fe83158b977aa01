import { isUuid } from "../../../domain/values/index.js";
import type { CopyWriter } from "../../../infra/db/copy-writer.js";

/** A reader unpacks a whole block to get at any of its entries. */
export const MAX_BLOCK_ENTRIES = 500;
export const MAX_BLOCK_BYTES = 256 * 1024;

type Value = string | null | undefined;

/** Two columns: a value that all entries have, or else an array of each one's. */
export function writeSharedOrEach(rows: CopyWriter, type: "text" | "numeric", values: readonly Value[]): void {
  const [first] = values;
  if (values.every((value) => value === first)) rows[type](first).null();
  else rows.null().array(type, values, (value) => rows[type](value));
}

/**
 * Four columns: one id as a `uuid` or as `text`, and several as an array of either. Ids that Postgres would print back
 * alike take less than half the room as UUIDs.
 */
export function writeIds(rows: CopyWriter, ids: readonly Value[]): void {
  const areUuids = ids.every((id) => typeof id === "string" && isUuid(id));
  const write = (id: Value): CopyWriter => (areUuids ? rows.uuid(id as string) : rows.text(id));
  const column = (ids.length === 1 ? 0 : 2) + (areUuids ? 0 : 1);
  for (let index = 0; index < 4; index++) {
    if (index !== column) rows.null();
    else if (ids.length === 1) write(ids[0]);
    else rows.array(areUuids ? "uuid" : "text", ids, write);
  }
}

/** Two columns: the first number, and an array of how far each is from it, unless there is only one. */
export function writeSteps(rows: CopyWriter, type: "smallint" | "int", values: readonly (number | null)[]): void {
  const first = values[0] as number | null;
  rows.bigint(first);
  if (first === null || values.length === 1) rows.null();
  else rows.array(type, values, (value) => rows[type]((value as number) - first));
}

/** Two columns: the earliest time, which decides the block's partition, and an array of them all if any differs. */
export function writeTimes(rows: CopyWriter, timesUs: readonly number[]): void {
  const earliestUs = Math.min(...timesUs);
  rows.instant(earliestUs);
  if (timesUs.every((us) => us === earliestUs)) rows.null();
  else rows.array("instant", timesUs, (us) => rows.instant(us));
}
