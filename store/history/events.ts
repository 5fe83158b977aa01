import type { StoredEvent as BillableEvent, EventPass } from "../../domain/billing/index.js";
import type { EventIdentity, Reason, Status, UsageEvent } from "../../domain/events/index.js";
import type { Arrival } from "../../domain/pipeline/index.js";
import type { ReplayRequest, Span, ValidArrival } from "../../domain/replay/index.js";
import type { Interval, JsonObject } from "../../domain/values/index.js";
import type { LogRecord } from "../../infra/log/log.js";

/** The records of the usage topic. A recovered event is one that a replay has read from a record that was refused. */
export interface EventHistory {
  /** As the sink stored them, by lane, then offset. */
  list(filter: EventFilter, after: RecordPlace, limit: number): Promise<StoredEvent[]>;
  /** Those of one lane before an offset, last first. */
  listBack(filter: EventFilter, before: RecordPlace, limit: number): Promise<StoredEvent[]>;
  /** A lane's records in `[fromOffset, untilOffset)`, in order. */
  ofLane(lane: number, fromOffset: number, untilOffset: number): Promise<(ValidArrival | RefusedRecord)[]>;
  /**
   * In a transaction. Visits the events that hold their identity, and that a charge has taken or might take.
   * `inOrder` asks for them by time, lane and offset. A null horizon is wherever the rater is.
   */
  eachBillable(
    span: CustomerSpan,
    horizon: LaneOffsets | null,
    inOrder: boolean,
    visit: (event: BillableEvent) => void,
    search?: Search,
  ): Promise<void>;
  /** A quick search for each of many spans, held in memory. Undefined for one that has its limit of records on a lane. */
  billable(spans: readonly LimitedSpan[], horizon: LaneOffsets | null): Promise<(EventPass | undefined)[]>;
  /** In a transaction. The first `limit` events of the stretches, whatever their verdict: in that order, then by offset. */
  ofStretches(stretches: readonly Stretch[], limit: number): Promise<ValidArrival[]>;
  /** In a transaction. Lane → the least offset that a replay job's accounts need. */
  leastOffsets(book: number): Promise<Map<number, number>>;
  /** The first and last time, in each hour or day, of these customers' events that match the request. */
  times(customers: readonly string[], request: ReplayRequest, unit: "hour" | "day"): Promise<EventTimes[]>;
  /** How many records each UTC day has, by its start. */
  countByDay(span: Interval): Promise<Map<number, number>>;

  /** The event at each place, with its latest verdict. */
  at(places: readonly EventPlace[]): Promise<(JudgedEvent | null)[]>;
  /** Those that are neither repeats nor rejected. */
  withId(id: string, customer: string | null, limit: number): Promise<SourcedPlace[]>;
  /** The times of the events with these identities, leaving out repeats. */
  withIdentities(identities: readonly EventIdentity[]): Promise<(EventIdentity & { timeUs: number })[]>;
  /** Identities that the rater has taken in: at least those that are among these events, and within their times. */
  takenIn(events: readonly UsageEvent[]): Promise<EventIdentity[]>;
  /** The customers, two at most, that have an event of this identity from a place to the end of its lane. */
  senders(identity: Omit<EventIdentity, "customer">, from: RecordPlace): Promise<string[]>;
  /** By lane, identity and times: an earlier recovery may have counted offsets from another base. */
  has(arrival: Arrival): Promise<boolean>;
  /** Gives a replay job a claim to every identity that these customers' events hold. */
  claimIdentities(book: number, customers: readonly string[]): Promise<void>;

  /** The records that named an unknown schema and have not been recovered, by lane, then offset. */
  unrecovered(after: RecordPlace, limit: number): Promise<RefusedRecord[]>;
  /** One that has been recovered before stays as it is. */
  recover(events: readonly ValidArrival[]): Promise<void>;

  /**
   * In a transaction, and safe to repeat. The customer's events dated before the time lose their properties. Its
   * refused records lose their bytes and their verdicts' messages, as do the unreadable ones that quote its id.
   * It changes Postgres on either back end, since a migration leaves rows in both. `eraseInClickHouse` must follow.
   */
  erase(customer: string, beforeUs: number): Promise<void>;
}

/** The message of a verdict that may have quoted a record which has been erased. */
export const ERASED_MESSAGE = "The record has been erased";

/** An exhaustive search trusts nothing that is derived from the events, and may read all of the customer's. */
export type Search = "quick" | "exhaustive";

/** By lane: the offset before which records count. */
export type LaneOffsets = readonly number[];

export interface RecordPlace {
  readonly lane: number;
  readonly offset: number;
}

/** An event's facts have its time, which narrows a search for them. */
export interface EventPlace extends RecordPlace {
  readonly customer: string;
  readonly timeUs: number;
}

export interface SourcedPlace extends EventPlace {
  readonly source: string;
}

/** A record that was no event, as it came. */
export interface RefusedRecord extends LogRecord, RecordPlace {
  readonly arrivedUs: number;
}

export interface CustomerSpan extends Interval {
  readonly customer: string;
}

export interface LimitedSpan extends CustomerSpan {
  readonly limit: number;
}

/** One customer's records in `[fromOffset, untilOffset)` of one lane, within a time. */
export interface Stretch {
  readonly customer: string;
  readonly lane: number;
  readonly fromOffset: number;
  readonly untilOffset: number;
  readonly span: Span;
}

export interface EventTimes {
  readonly customer: string;
  readonly firstUs: number;
  readonly lastUs: number;
}

export interface EventFilter {
  readonly customer?: string;
  readonly id?: string;
  readonly type?: string;
  readonly source?: string;
  readonly status?: Status | "pending";
  readonly reason?: Reason;
  readonly partition?: number;
  readonly offset?: number;
  /** Event times, `[fromUs, toUs)`. A record that is no event has the time of its arrival. */
  readonly fromUs?: number;
  readonly toUs?: number;
  /** Each property has one of its values. It is read and compared as a meter's filter would. */
  readonly where?: Readonly<Record<string, readonly string[]>>;
}

/** A record of the usage topic, with its latest verdict. What could not be read of it is null. */
export interface StoredEvent {
  readonly partition: number;
  readonly offset: number;
  readonly id: string | null;
  readonly customer: string | null;
  readonly type: string | null;
  readonly source: string | null;
  readonly time: string;
  readonly arrivedAt: string;
  readonly quantity: string | null;
  readonly properties: JsonObject | null;
  readonly leases: Readonly<Record<string, string>> | null;
  /** The first 64 KB of a record that is no event. */
  readonly payloadBase64: string | null;
  readonly status: Status | "pending";
  readonly reason: string | null;
  readonly message: string | null;
  readonly revision: number;
}

export type JudgedEvent = Omit<StoredEvent, "customer" | "leases" | "payloadBase64" | "message" | "revision">;
