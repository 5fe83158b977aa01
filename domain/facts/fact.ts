export type QuotaOutcome = "fullyCovered" | "partialOverflow" | "softOverage" | "none";
export type BillingMode = "postpaid" | "prepaid";
/** The value of each `groupBy` key, as text; null where the event lacked it. */
export type Group = Readonly<Record<string, string | null>>;

/** The version of the rating rules that made a fact. */
export const PROCESSING_VERSION = 1;

/**
 * One record of the facts topic. Decimals are strings and instants are RFC 3339 strings, in JSON and in Avro alike.
 * Every amount and quantity that is not `cumulative…` is a difference: multiply it by `sign` and add it up.
 */
export interface Fact {
  /** `epoch-lane-sequence`. */
  readonly factId: string;
  /** A line's kind, or `correction` or `periodClosed`. More kinds may be added. */
  readonly kind: string;
  /** The event's own `id`; null where no event caused the fact. */
  readonly rawEventId: string | null;
  /** The event's dedup key, which its facts share; the `factId` where there is no event. */
  readonly idempotencyKey: string;

  readonly epoch: number;
  readonly lane: number;
  /** From 1, with no gaps, within a lane. */
  readonly sequence: number;
  /** The event's offset in partition `lane` of the usage topic. */
  readonly offset: number | null;

  readonly tenantId: string;
  readonly instanceId: string;
  readonly environmentId: string;
  readonly environmentKey: string;

  readonly externalCustomerId: string;
  readonly customerId: string;
  /** Null under the default plan. */
  readonly subscriptionId: string | null;
  /** Null for a period that exists only to carry adjustments. */
  readonly planId: string | null;

  readonly meterId: string | null;
  readonly eventCode: string | null;
  readonly source: string | null;
  readonly group: Group;

  /** Where there is no event, the last instant of the period. */
  readonly eventTime: string;
  readonly periodId: string;
  readonly periodStart: string;
  readonly periodEnd: string;
  /** The id of the period that the fact is billed in, which is also its invoice's id. */
  readonly invoiceId: string;
  readonly billedPeriodStart: string;

  /** Null on `periodClosed`. */
  readonly lineId: string | null;
  /** Such as `usage`, `fee` or `credit`; null on `periodClosed`. */
  readonly lineKind: string | null;
  /** The `from` of the line's price, where it has one. */
  readonly priceFrom: string | null;

  readonly rawQuantity: string;
  readonly derivedQuantity: string;
  readonly transformedQuantity: string;
  readonly pricingQuantity: string;
  readonly cumulativeQuantity: string;

  readonly quotaOutcome: QuotaOutcome;
  readonly quotaConsumed: string;
  readonly billableOverflow: string;

  readonly chargeId: string | null;
  readonly catalogVersion: number;
  readonly currency: string;
  readonly unitCost: string;
  readonly totalCost: string;
  readonly cumulativeCost: string;

  readonly billingMode: BillingMode;
  readonly walletDebitAmount: string;
  readonly accruedAmount: string;
  /** The change in what the invoice's `credit` line takes off, already rounded. */
  readonly creditAmount: string;

  readonly revision: number;
  /** 1, or -1 on a reversal. */
  readonly sign: number;
  readonly replayed: boolean;
  readonly processingVersion: number;

  /** On `periodClosed`: how many other facts are billed in the period. */
  readonly factCount: number | null;
}
