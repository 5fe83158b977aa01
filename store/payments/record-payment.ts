import {
  amountDue,
  type PaymentRequest,
  type PaymentStatus,
  paymentStatusOf,
  type Settlement,
  type Standing,
  takePayment,
} from "../../domain/payments/index.js";
import { formatInstant, formatMoney } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import type { Needs } from "../needs.js";
import { findPush, type PushView, pushView, wakePushes } from "./push-rows.js";
import { addSettlements, lockStandings, payableInvoice, readStanding } from "./standings.js";

/** The public form. */
export interface SettlementView {
  readonly id: string;
  readonly invoiceId: string;
  readonly kind: Settlement["kind"];
  readonly amount: string;
  readonly currency: string;
  readonly time: string;
  readonly otherInvoiceId: string | null;
}

export interface Balance {
  readonly paymentStatus: PaymentStatus;
  readonly amountDue: string;
}

function viewOf({ id, invoiceId, kind, amount, ...rest }: Settlement, currency: string): SettlementView {
  const [time, otherInvoiceId] = [formatInstant(rest.occurredUs), rest.otherInvoiceId ?? null];
  return { id, invoiceId, kind, amount: formatMoney(amount, currency), currency, time, otherInvoiceId };
}

export function balanceView(standing: Standing): Balance {
  return { paymentStatus: paymentStatusOf(standing), amountDue: formatMoney(amountDue(standing), standing.currency) };
}

/** Money that did not come through Stripe. Where Stripe collects the invoice, it is told to collect that much less. */
export async function recordPayment(
  { clock }: Needs<"clock">,
  tx: Sql,
  invoiceId: string,
  request: PaymentRequest,
): Promise<SettlementView & Balance> {
  const invoice = await payableInvoice(tx, invoiceId);
  await lockStandings(tx, invoice.customer);
  const payment = takePayment(await readStanding(tx, invoiceId), request, clock.nowUs());
  await addSettlements(tx, invoice, [payment], clock.nowUs());
  await wakePushes(tx, [invoiceId]);
  return { ...viewOf(payment, invoice.currency), ...balanceView(await readStanding(tx, invoiceId)) };
}

export function readInvoicePayments(
  { db }: Needs<"db">,
  invoiceId: string,
): Promise<Balance & { data: SettlementView[]; next: null; stripe: PushView | null }> {
  return db.transaction(
    async (tx) => {
      await payableInvoice(tx, invoiceId);
      const [standing, push] = [await readStanding(tx, invoiceId), await findPush(tx, invoiceId)];
      const data = standing.settlements.map((each) => viewOf(each, standing.currency));
      return { data, next: null, ...balanceView(standing), stripe: push ? pushView(push) : null };
    },
    { snapshot: true },
  );
}
