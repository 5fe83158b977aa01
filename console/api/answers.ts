// The API's answers, by the server's own types. Nothing but types may be taken from the server's folders.
export type { Invoice, InvoiceLine } from "../../domain/invoicing/invoice.js";
export type { LineDiff, PeriodDiff } from "../../domain/replay/diff.js";
export type { Customer } from "../../store/customers.js";
export type { ChargeUsage, PeriodUsage } from "../../store/customers-usage.js";
export type { StoredEvent } from "../../store/events.js";
export type { ExplainedFact } from "../../store/explain.js";
export type { Overview } from "../../store/overview.js";
export type { Page } from "../../store/page.js";
export type { Discrepancy } from "../../store/reconciliation/discrepancy.js";
export type { Reconciliation } from "../../store/reconciliation/report-schema.js";
export type { ChangedEvent, DiffReport, JobReport } from "../../store/replay-reports.js";
export type { WalletTransaction } from "../../store/wallet-transactions.js";
export type { Wallet } from "../../store/wallets.js";
