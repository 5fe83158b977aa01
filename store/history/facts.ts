import type { UsageDay } from "../../domain/accounting/index.js";
import type { FactDraft } from "../../domain/accounts/index.js";
import type { Valuation } from "../../domain/billing/index.js";
import type { Fact } from "../../domain/facts/index.js";
import type { RatedDay } from "../../domain/overview/index.js";
import type { CustomerSpan, EventPlace, SourcedPlace } from "./events.js";

/** The published facts, and the per-event facts of replays, which explain a line and bill nothing. */
export interface FactHistory {
  /** A lane's facts in `(afterSequence, lastSequence]`, in order, as they were published. */
  ofLane(lane: number, afterSequence: number, lastSequence: number): Promise<Fact[]>;
  /** In a transaction. In the order of their places. */
  published(selection: Selection, after: PublishedPlace, limit: number): Promise<Placed<PublishedPlace>[]>;
  /** Those of promoted replays, in the order of their places. They lack the idempotency key and the environment's names. */
  replayed(selection: Selection, after: ReplayedPlace, limit: number): Promise<Placed<ReplayedPlace>[]>;
  /** The customer that has facts of this line. */
  ownerOf(lineId: string): Promise<string | undefined>;
  /** The lines of which these customers have facts. */
  linesOf(customers: readonly string[]): Promise<{ lineId: string; periodStartUs: number }[]>;
  /** The periods that have facts in another period's invoice. Null is any customer. */
  adjustments(customer: string | null): Promise<Adjustment[]>;
  /** Added up from the facts themselves. */
  sumOfLine(lineId: string): Promise<Valuation>;
  /** A period's days as the replay of this revision rated them, and as they were rated before it. */
  replayedDays(customer: string, periodId: string, revision: number): Promise<RatedDayText[]>;
  /** What the periods' events cost, as their latest revision rates them. It reads each of their facts. */
  costByDay(periods: readonly RevisedPeriod[]): Promise<(UsageDay & { periodId: string })[]>;
  /** An event in these spans that was billed, and lies in a gap of its lane. */
  billedInGap(spans: readonly CustomerSpan[]): Promise<Omit<EventPlace, "timeUs"> | undefined>;
  /** For a replay's facts, numbered from the one after `afterSequence`. */
  replayedBatch(afterSequence: number): ReplayedBatch;
  /** Deletes those of the periods that a job has rebuilt for these customers, and has not promoted. */
  dropReplayed(book: number, customers: readonly string[]): Promise<void>;
  /** In a transaction. The usage facts of the customer's erased periods lose their groups. */
  eraseGroups(customer: string): Promise<void>;
}

export interface ReplayedBatch {
  readonly count: number;
  add(facts: readonly FactDraft[]): void;
  store(): Promise<void>;
}

export interface RevisedPeriod {
  readonly id: string;
  readonly customer: string;
  readonly revision: number;
}

/** Null matches anything. */
export interface Selection {
  readonly customers: readonly string[] | null;
  readonly invoice: string | null;
  readonly period: string | null;
  readonly line: string | null;
  readonly revision: number | null;
  readonly events: readonly SourcedPlace[] | null;
}

/** A context is the facts that share all but their event and their amounts. The back end numbers them from 1. */
export type PublishedPlace = readonly [context: number, sequence: number];
export type ReplayedPlace = readonly [line: string, revision: number, sequence: number];

export interface Placed<Place> {
  readonly fact: Fact;
  readonly place: Place;
}

export interface Adjustment {
  readonly customer: string;
  readonly invoice: string;
  readonly period: string;
  /** For the credit that pays a correction: the corrected period's credit line. */
  readonly line: string | null;
}

export type RatedDayText = Omit<RatedDay, "cost" | "quantity"> & Record<"cost" | "quantity", string>;
