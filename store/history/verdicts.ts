import type { Reason, Status } from "../../domain/events/index.js";
import type { CustomerSpan, RecordPlace } from "./events.js";

/** A record's verdict is its row of the highest revision. Under revision 0, a rated record has none. */
export interface VerdictHistory {
  /** Every row of these records, in order of revision. */
  at(places: readonly RecordPlace[]): Promise<VerdictRow[]>;
  /** The same, for a lane's records in `[fromOffset, untilOffset)`. */
  between(lane: number, fromOffset: number, untilOffset: number): Promise<VerdictRow[]>;
  /** For each span, how many of its events are unrated. Those that were voided on purpose are not counted. */
  countUnrated(spans: readonly CustomerSpan[]): Promise<number[]>;
}

export interface VerdictRow extends RecordPlace {
  readonly revision: number;
  readonly status: Status;
  readonly code: Reason | null;
  readonly message: string | null;
}
