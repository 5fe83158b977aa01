import { excerpt } from "../../domain/events/index.js";
import { decimal } from "../../domain/values/index.js";
import { historyIn } from "../history/index.js";
import type { Page } from "./books.js";
import type { Findings } from "./discrepancy.js";

/** By line id. A transaction is written with its fact's outbox row, so it is never behind the counters. */
export async function sumTransactions({ tx, customers }: Page): Promise<Map<string, string>> {
  const rows = await tx.query<{ line_id: string; amount: string }>(
    "select line_id, sum(amount) as amount from wallet_amounts where customer = any($1::text[]) group by line_id",
    [customers],
  );
  return new Map(rows.map((row) => [row.line_id, row.amount]));
}

/** What a grant has given is the sum of its transactions, over all time. */
export async function checkGrants({ tx, customers, periods }: Page, findings: Findings): Promise<void> {
  for (const { customer, grantId, stored, summed } of await historyIn(tx).wallet.unlikeSums(customers))
    findings.compare(
      "walletMismatch",
      { customer },
      [`The sum kept for the grant ${excerpt(grantId)}`, summed],
      ["its transactions", stored],
    );
  const rows = await tx.query<{
    customer: string;
    id: string;
    periodId: string | null;
    used: string | null;
    moved: string;
  }>(
    `select customer, id, period_id as "periodId", used, coalesce(moved, 0) as moved
     from (select * from grants where customer = any($1::text[])) g
     full join (select customer, grant_id as id, sum(amount) as moved from wallet_amounts
                where customer = any($1::text[]) group by 1, 2) t using (customer, id)
     where coalesce(used, 0) <> coalesce(moved, 0) order by 1, 2`,
    [customers],
  );
  for (const { customer, id, periodId, used, moved } of rows) {
    // There the transactions are what is damaged.
    if (findings.hasFor(customer, "walletMismatch")) continue;
    const place = { customer, period: periods.find((period) => period.id === periodId) };
    const transactions = [`The transactions of the grant ${excerpt(id)}`, decimal(moved)] as const;
    findings.compare(used === null ? "grantMissing" : "grantMismatch", place, transactions, [
      "used",
      decimal(used ?? "0"),
    ]);
  }
}
