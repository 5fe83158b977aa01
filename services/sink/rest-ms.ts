const BACKLOG_RECORDS = 2000;

/**
 * A batch costs a sink about as much as 500 records do, whatever its size, so under steady traffic it waits for more
 * to gather. It hardly waits after a trickle, and not at all after a batch that shows a backlog.
 */
export function restMs(records: number): number {
  return records < BACKLOG_RECORDS ? Math.min(records * 5, 200) : 0;
}
