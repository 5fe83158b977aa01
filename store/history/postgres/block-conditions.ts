/** A block's offsets lie at most this far past its first. */
export const MAX_BLOCK_SPAN = 2 ** 15 - 1;
/** As `sequenceBlock` divides them. No block of facts reaches from one stretch into the next. */
export const SEQUENCES_PER_STRETCH = 2 ** 14;

/**
 * The conditions below are on a view with a row for each event or fact. Each names the blocks too, since only a
 * condition on those reaches an index or rules out a partition.
 */

/** The offset is in `[from, until)`. */
export function offsetIn(from: string, until: string): string {
  return `block_offset >= ${from} - ${MAX_BLOCK_SPAN} and block_offset < ${until} and block_last_offset >= ${from}
    and "offset" >= ${from} and "offset" < ${until}`;
}

export function timeFrom(from: string): string {
  return `block_time >= ${monthOf(from)} and event_time >= ${from}`;
}

export function timeBefore(to: string): string {
  return `block_time < ${to} and event_time < ${to}`;
}

/** The event's time is in `[from, to)`. */
export function timeIn(from: string, to: string): string {
  return `${timeFrom(from)} and ${timeBefore(to)}`;
}

export function sequenceAfter(after: string): string {
  return `block_sequence > ${after} - ${SEQUENCES_PER_STRETCH} and block_last_sequence > ${after} and sequence > ${after}`;
}

/** The first offset of the block that has a customer's record, if any has. The record has this time. */
export function blockOf(customer: string, lane: string, offset: string, time: string, condition = "true"): string {
  return `(select max(b."offset") from event_blocks b
    where b.customer = ${customer} and b.lane = ${lane} and b."offset" <= ${offset}
      and b.event_time >= ${monthOf(time)} and b.event_time <= ${time} and ${condition})`;
}

/** In this form, the planner works it out for a time that it is given. */
function monthOf(time: string): string {
  return `(date_trunc('month', ${time} at time zone 'UTC') at time zone 'UTC')`;
}
