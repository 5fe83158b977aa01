import type { CustomerSpan, LaneOffsets } from "./events.js";

/** History as flat rows, for the archive. No sum changes when rows leave or come back. */
export interface RowHistory {
  /** Outside any transaction. In batches of some thousands, a few customers after another few, and each row once. */
  read<Kind extends RowKind>(kind: Kind, scope: RowScope): AsyncIterable<Rows[Kind][]>;
  /** In a transaction. Rows that were read before. One that history has already is not doubled. */
  put<Kind extends RowKind>(kind: Kind, rows: readonly Rows[Kind][]): Promise<void>;
  /** In a transaction. Deletes what `read` gives of every kind. After a failure some of it may be gone. */
  drop(scope: RowScope): Promise<void>;
  /** Starts to free the room of the rows that were dropped. */
  reclaim(): Promise<void>;
}

/**
 * The rows that are dated in a span, and were stored by some moment. Recovered events are in none, and nor are the
 * records that name no customer.
 */
export interface RowScope {
  /** Of different customers, and all from the start of one UTC month to its end at the latest. */
  readonly spans: readonly RowSpan[];
  readonly offsets: LaneOffsets;
  /** By lane: the last fact. */
  readonly sequences: readonly number[];
}

export interface RowSpan extends CustomerSpan {
  /** That of the customer's last promoted replay. */
  readonly revision: number;
}

export const ROW_KINDS = ["events", "facts", "replayed"] as const;
export type RowKind = (typeof ROW_KINDS)[number];

export interface Rows {
  readonly events: RecordRow;
  readonly facts: PublishedRow;
  readonly replayed: ReplayedRow;
}

interface Dated {
  readonly customer: string;
  readonly lane: number;
  readonly timeUs: number;
}

/** A record that is no event has a payload and headers in place of properties. Texts of objects are JSON. */
export interface RecordRow extends Dated {
  readonly offset: number;
  readonly arrivedUs: number;
  readonly id: string | null;
  readonly type: string | null;
  readonly source: string | null;
  readonly quantity: string | null;
  readonly properties: string | null;
  readonly leases: string | null;
  readonly payload: Uint8Array | null;
  readonly headers: string | null;
}

interface Billed extends Dated {
  readonly sequence: number;
  readonly offset: number | null;
  readonly eventId: string | null;
  readonly eventCode: string | null;
  readonly source: string | null;
  /** As `FIGURES` has them. */
  readonly figures: string;
  readonly revision: number;
  readonly periodId: string;
  readonly lineId: string | null;
  readonly plan: string | null;
  readonly charge: string | null;
  readonly meter: string | null;
  /** As JSON. */
  readonly group: string;
  readonly currency: string;
}

export interface PublishedRow extends Billed {
  readonly epoch: number;
  /** The key of its context, which has all that the fact shares with others. */
  readonly context: string;
  readonly kind: string;
  readonly lineKind: string | null;
  readonly invoiceId: string;
  readonly sign: number;
}

/** A per-event fact of a promoted replay. Its line, revision and sequence name it. */
export type ReplayedRow = Billed;
