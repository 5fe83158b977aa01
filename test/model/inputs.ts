import type { Pin } from "../../domain/audit/index.js";
import type { Numeric } from "./exact.js";

export type Where = Record<string, unknown>;

export interface MeterDocument {
  event: string;
  aggregation: string;
  value?: string;
  default?: Numeric;
  unique?: string;
  weight?: string;
  resource?: string;
  unit?: string;
  multiplier?: Numeric;
  where?: Where;
  round?: { to: Numeric; mode: string };
  eventMinimum?: Numeric;
  window?: string;
  rollup?: string;
  percentile?: Numeric;
}

export interface PriceDocument {
  model: string;
  amount?: Numeric;
  unitAmount?: Numeric;
  per?: Numeric;
  tiers?: { upTo: Numeric | null; unitAmount?: Numeric; flatAmount?: Numeric }[];
  size?: Numeric;
  freeUnits?: Numeric;
  rate?: Numeric;
  perEvent?: Numeric;
  eventMinimum?: Numeric;
  eventMaximum?: Numeric;
}

export interface ChargeDocument {
  meter?: string;
  enabled?: boolean;
  unlimited?: boolean;
  overage?: string;
  allowance?: Numeric;
  minimum?: Numeric;
  maximum?: Numeric;
  groupBy?: string[];
  price?: PriceDocument;
  prices?: { where?: Where; from?: string; price: PriceDocument }[];
  table?: { name: string; column: string };
  factors?: { where: Where; factor: Numeric }[];
  cost?: Pick<ChargeDocument, "price" | "prices" | "table" | "factors">;
}

export interface PlanDocument {
  period?: string;
  currency?: string;
  billingMode?: string;
  fee?: Numeric;
  feeTiming?: string;
  minimum?: Numeric;
  credit?: { amount: Numeric; charges?: string[]; where?: Where };
  invoice?: boolean;
  charges?: Record<string, ChargeDocument>;
}

export interface SubscriptionDocument {
  /** Only a schedule gives these two. */
  id?: string;
  amends?: string;
  customer: string;
  plan: string;
  start: string;
  end?: string;
  timezone?: string;
  overrides?: Pick<PlanDocument, "fee" | "minimum" | "charges">;
  discounts?: { percent: Numeric; charges?: string[]; where?: Where; until?: string }[];
  markupPercent?: Numeric;
  spendLimit?: Numeric;
  trialEnd?: string;
  addOn?: boolean;
  quantity?: Numeric;
}

/** A catalog as the user wrote it, after YAML or JSON parsing and nothing else. */
export interface CatalogDocument {
  currency?: string;
  meters?: Record<string, MeterDocument>;
  priceTables?: Record<string, { by?: string; per?: Numeric; rows: Record<string, Record<string, Numeric>> }>;
  plans: Record<string, PlanDocument>;
  defaultPlan?: string;
  subscriptions?: SubscriptionDocument[];
}

export interface GrantDocument {
  customer: string;
  id: string;
  amount: Numeric;
  currency?: string;
  start?: string;
  expires?: string;
  priority?: number;
  charges?: string[];
  where?: Where;
  /** As soon as it is entered, and so before it has paid anything. */
  revoked?: boolean;
}

export interface LaterVersion {
  document: CatalogDocument;
  /** 0 is the beginning of time; null was only tried. */
  effectiveUs: number | null;
}

export interface EventIdentity {
  customer: string;
  type: string;
  id: string;
  source?: string;
}

export interface ModelInputs {
  catalog: CatalogDocument;
  /** `catalog` is version 1, and these follow it. */
  laterVersions?: readonly LaterVersion[];
  /** The version that a promoted replay named for the cycle with this start. */
  pinOf?: (customer: string, startUs: number) => Pin | undefined;
  /** Whether the grant was entered after the cycle with this start had closed. */
  cameTooLate?: (grant: GrantDocument, startUs: number) => boolean;
  /** In addition to the catalog's own. */
  subscriptions?: readonly SubscriptionDocument[];
  /** The times in which a customer is in a tree. */
  memberships?: readonly { customer: string; payer: string; startUs: number; endUs: number | null }[];
  grants?: readonly GrantDocument[];
  /** Usage records as parsed JSON, in arrival order. Repeats and malformed records are welcome. */
  events: readonly unknown[];
  /** These keep their identity and their verdict, and cost nothing. */
  voided?: readonly EventIdentity[];
  /** When the records arrived. The default is now. */
  arrival?: string;
  /** Also bill the subscribed cycles without usage that start before this time. */
  billEmptyPeriodsBefore?: string;
}
