import type { Decimal } from "../../../domain/values/index.js";

/** Every key is a digest in hex, so no collation, padding or character set can make two of them equal. */
export interface NewEvent {
  readonly identity: string;
  readonly checksum: number;
  /** Of its customer and type. */
  readonly stream: string;
  readonly timeUs: number;
  readonly json: string;
}

export interface StoredEvent {
  /** Its place in the order of arrival. */
  readonly position: number;
  readonly timeUs: number;
  readonly json: string;
}

/** The first event of an identity. */
export interface Claimed {
  readonly isNew: boolean;
  readonly position: number;
  readonly checksum: number;
}

/** What one series reads of one event. It follows from the two alone, so any process may write it, and again. */
export interface SeriesRow {
  readonly series: string;
  readonly timeUs: number;
  readonly position: number;
  /** Its event's. */
  readonly identity: string;
  /** The group as JSON. Null where the meter's filter leaves the event out. */
  readonly group: string | null;
  readonly value: Decimal;
  /** The value times its weight, or its price under a percentage, unrounded. */
  readonly product: bigint;
  /** Text whose greatest, or whose distinct values, give an aggregation that is no sum. */
  readonly mark: string | null;
}

export interface Span {
  readonly fromUs: number;
  readonly toUs: number;
}

/** A span that is cut every `stepUs` from its start, and at each of `cutsUs`, which ascend. */
export interface Slicing extends Span {
  readonly stepUs: number | undefined;
  readonly cutsUs: readonly number[];
}

/** The rows of one group in one slice, added up. */
export interface Cell {
  readonly group: string;
  readonly firstUs: number;
  readonly count: number;
  readonly value: Decimal;
  readonly product: bigint;
  readonly greatestMark: string | null;
  readonly distinctMarks: number;
}

export interface StoredCatalog {
  readonly version: number;
  readonly effectiveUs: number;
  readonly json: string;
}

/** All of one customer's leases. They change together, so that a grant sees every other. */
export interface StoredLeases {
  /** How often they have changed. */
  readonly version: number;
  readonly json: string;
}

/** Where an event log keeps its rows. Each call stands alone: none needs a transaction with another. */
export interface EventStore {
  /** Undefined where it cannot keep leases, and so cannot hold a limit. */
  readonly leaseStore: LeaseStore | undefined;
  /** How many calls of `claim` may overlap and still be stored in their order. By default one. */
  readonly appendsAtOnce?: number;
  /** For a store whose reads each cost much, however short. */
  readonly eventsPerRead?: number;
  createTables(): Promise<void>;
  /** Stores the event unless its identity is taken. */
  claim(event: NewEvent): Promise<Claimed>;
  /** Leaves alone the rows that it has. */
  addRows(rows: readonly SeriesRow[]): Promise<void>;
  /** The earliest events of the stream that have no row in the series, in order of time. */
  unread(stream: string, series: string, span: Span, limit: number): Promise<StoredEvent[]>;
  /** The next events of the stream, by time and then position. Those at the span's start come after `position`. */
  events(stream: string, span: Span, position: number, limit: number): Promise<StoredEvent[]>;
  cells(series: string, slicing: Slicing): Promise<Cell[]>;
  /** Known once it has a catalog. Undefined for a store that ends with its process. */
  id(): Promise<string | undefined>;
  hasEvents(): Promise<boolean>;
  /** Those after this version, in order. */
  catalogs(after: number): Promise<StoredCatalog[]>;
  /** Does nothing where the version is taken. */
  addCatalog(catalog: StoredCatalog): Promise<void>;
}

export interface LeaseStore {
  createLeaseTable(): Promise<void>;
  leases(customerKey: string): Promise<StoredLeases | undefined>;
  /** Stores them only if those that it has are of the version before, or are missing for version 1. */
  replaceLeases(customerKey: string, next: StoredLeases, timeUs: number): Promise<boolean>;
}
