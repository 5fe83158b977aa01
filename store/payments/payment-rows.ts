import { type Decimal, decimal } from "../../domain/values/index.js";
import { anyOf, builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";

/** Money that came in for a final invoice, or a void, which gives up what was still owed. It never changes. */
export interface Payment {
  readonly invoiceId: string;
  /** Unique among the invoice's payments. */
  readonly id: string;
  readonly kind: "payment" | "void";
  readonly customer: string;
  readonly currency: string;
  /** With tax. It lowers what is owed, so a refund is negative, as is a void that a credit note makes smaller. */
  readonly amount: Decimal;
  readonly occurredUs: number;
  /** When Meterline learned of it. */
  readonly createdUs: number;
}

export interface PaymentFilter {
  readonly fromUs?: number;
  readonly toUs?: number;
  readonly invoiceIds?: readonly string[];
}

/** Those that Meterline learned of in `[fromUs, toUs)`, in that order. */
export async function listPayments(db: Sql, range: PaymentFilter = {}): Promise<Payment[]> {
  let listed = builder(db).selectFrom("payments").where("kind", "in", ["payment", "void"]);
  if (range.fromUs !== undefined) listed = listed.where("created_at", ">=", instant(range.fromUs));
  if (range.toUs !== undefined) listed = listed.where("created_at", "<", instant(range.toUs));
  if (range.invoiceIds) listed = listed.where("invoice_id", "=", anyOf(range.invoiceIds));
  const rows = await listed
    .select(["invoice_id as invoiceId", "id", "kind", "customer", "currency", "amount"])
    .select(["occurred_at as occurredUs", "created_at as createdUs"])
    .$narrowType<{ kind: Payment["kind"] }>()
    .orderBy("created_at")
    .orderBy("invoice_id")
    .orderBy("id")
    .execute();
  return rows.map((row) => ({ ...row, amount: decimal(row.amount) }));
}
