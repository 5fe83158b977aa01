// Short names for the API's answers.
import type { Answer, Schemas } from "../../sdk/client/index.js";

export type Customer = Schemas["Customer"];
export type ExplainedFact = Schemas["ExplainedFact"];
export type Invoice = Schemas["Invoice"];
export type InvoiceLine = Invoice["lines"][number];
export type Overview = Schemas["Overview"];
export type PeriodUsage = Schemas["PeriodUsage"];
export type ChargeUsage = PeriodUsage["charges"][number];
export type Reconciliation = Schemas["Reconciliation"];
export type Discrepancy = Reconciliation["discrepancies"][number];
export type StoredEvent = Schemas["StoredEvent"];
export type Wallet = Schemas["Wallet"];
export type WalletTransaction = Schemas["WalletTransaction"];
export type JobReport = Answer<"get", "/replay/{jobId}">;
export type DiffReport = Answer<"get", "/replay/{jobId}/diff">;
export type PeriodDiff = DiffReport["data"][number];
export type LineDiff = PeriodDiff["lines"][number];
export type ChangedEvent = DiffReport["events"]["data"][number];
export type Commitment = Schemas["Commitment"];
export type Delivery = Schemas["WebhookDelivery"];
export type Payment = Schemas["Payment"];
export type Subscription = Answer<"get", "/customers/{id}/subscriptions">["data"][number];
