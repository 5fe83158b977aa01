import type { InvoiceLine } from "../../domain/invoicing/index.js";
import { microsOf } from "../model/calendar.js";
import type { ModelBooks } from "../model/compute-books.js";
import { type Exact, exact, sum, toTwelve, ZERO } from "../model/exact.js";
import { LAST } from "./agreed.js";
import type { Statement } from "./books.js";

/** What a story has cost. Cycles that come to 0 are left out. */
export interface Outcome {
  /** By the cycle's start and currency: its invoice with all later corrections. */
  readonly totals: Record<string, string>;
  readonly balance?: string;
}

function totalsOf(amounts: readonly { periodStart: string; currency: string; amount: string }[]): Outcome["totals"] {
  const sums = new Map<string, Exact>();
  for (const { periodStart, currency, amount } of amounts) {
    const key = `${microsOf(periodStart) < microsOf(LAST) ? periodStart : "later"} ${currency}`;
    sums.set(key, exact(amount).plus(sums.get(key) ?? ZERO));
  }
  const shown = [...sums].filter(([key, total]) => !total.isZero() && !key.startsWith("later"));
  return Object.fromEntries(shown.map(([key, total]) => [key, total.toFixed()]));
}

export function outcomeOf({ invoices, left }: Statement, counts = (_: InvoiceLine) => true): Outcome {
  // A member's correction names its own cycle's time, and its payer's invoice.
  const starts = new Map(invoices.map(({ id, periodStart }) => [id, periodStart]));
  const amounts = invoices.flatMap(({ lines, periodStart, currency }) =>
    lines.filter(counts).map(({ amount, corrects }) => {
      return { periodStart: starts.get(corrects?.invoiceId) ?? corrects?.periodStart ?? periodStart, currency, amount };
    }),
  );
  return { totals: totalsOf(amounts), balance: toTwelve(sum(left.map(exact))) };
}

/** It draws on a commitment or on a payer's grant, or is a true-up. */
export const isShared = ({ commitment, description }: InvoiceLine): boolean =>
  commitment !== undefined || description.endsWith("in the account tree");

export function auditedOutcome({ invoices, wallets }: ModelBooks): Outcome {
  const totals = totalsOf(invoices.map((invoice) => ({ ...invoice, amount: invoice.total })));
  return { totals, balance: toTwelve(wallets.get("acme")?.balance ?? "0") };
}

/** What a reader sees of each line that has an amount or a quantity, with its cycle. A threshold's depend on when usage came. */
export function linesOf({ invoices }: Statement, counts = (_: InvoiceLine) => true): string[] {
  return invoices
    .flatMap(({ periodStart, lines }) =>
      lines
        .filter(({ kind }) => kind !== "threshold")
        .filter((line) => counts(line) && !(exact(line.amount).isZero() && exact(line.quantity).isZero()))
        .map(({ kind, charge, group, from, to, quantity, covered, amount }) =>
          JSON.stringify([
            periodStart,
            kind,
            charge,
            Object.entries(group).sort(),
            from,
            to,
            quantity,
            covered,
            amount,
          ]),
        ),
    )
    .sort();
}
