import { type Decimal, decimal } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";

/** Money that came in for a final invoice, or a void, which gives up what was still owed. It never changes. */
export interface Payment {
  readonly invoiceId: string;
  /** Unique among the invoice's payments. */
  readonly id: string;
  readonly kind: "payment" | "void";
  readonly customer: string;
  readonly currency: string;
  /** With tax. It lowers what is owed, so a refund is negative. */
  readonly amount: Decimal;
  readonly occurredUs: number;
  /** When Meterline learned of it. */
  readonly createdUs: number;
}

/** Those that Meterline learned of in `[fromUs, toUs)`, in that order. */
export async function listPayments(db: Sql, range: { fromUs?: number; toUs?: number } = {}): Promise<Payment[]> {
  let listed = builder(db).selectFrom("payments").where("kind", "<>", "failure");
  if (range.fromUs !== undefined) listed = listed.where("created_at", ">=", instant(range.fromUs));
  if (range.toUs !== undefined) listed = listed.where("created_at", "<", instant(range.toUs));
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
