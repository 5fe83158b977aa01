import type { WrittenInvoice } from "../../../domain/comparison/index.js";
import { type Decimal, formatDecimal, formatInstant, grouped, sumOf } from "../../../domain/values/index.js";

export interface PeerPeriod {
  readonly fromUs: number;
  readonly toUs: number | undefined;
}

export interface PeerLine {
  readonly name: string;
  readonly code?: string;
  readonly quantity?: Decimal;
  readonly amount: Decimal;
  /** By default the invoice's. */
  readonly period?: PeerPeriod;
}

/** What Stripe's and Lago's invoices have in common. Amounts are before tax. */
export interface PeerInvoice {
  readonly id: string | undefined;
  readonly reference: string | undefined;
  readonly customer: string;
  readonly currency: string;
  readonly isVoid: boolean;
  readonly period: PeerPeriod;
  readonly total: Decimal;
  readonly lines: readonly PeerLine[];
  /** What the export leaves in doubt. */
  readonly doubt?: string;
}

/** One invoice there may hold last month's usage and next month's fee, so each line goes to the period that it is for. */
export function partsOf({ customer, currency, reference, period, total, lines }: PeerInvoice): WrittenInvoice[] {
  const parts = grouped(lines, (line) => (line.period ?? period).fromUs);
  const rest = total - sumOf(lines, ({ amount }) => amount);
  if ((rest !== 0n || lines.length === 0) && !parts.has(period.fromUs)) parts.set(period.fromUs, []);
  return [...parts].map(([fromUs, own]) => {
    const { toUs } = own[0]?.period ?? period;
    return {
      customer,
      currency,
      reference,
      periodStart: formatInstant(fromUs),
      periodEnd: toUs === undefined ? undefined : formatInstant(toUs),
      total: formatDecimal(sumOf(own, ({ amount }) => amount) + (fromUs === period.fromUs ? rest : 0n)),
      lines: own.map(({ name, code, quantity, amount }) => ({
        name,
        code,
        quantity: quantity === undefined ? undefined : formatDecimal(quantity),
        amount: formatDecimal(amount),
      })),
    };
  });
}

export function earliestOf(lines: readonly PeerLine[]): PeerPeriod | undefined {
  return lines.flatMap(({ period }) => period ?? []).sort((a, b) => a.fromUs - b.fromUs)[0];
}
