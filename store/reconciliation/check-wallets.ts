import { excerpt } from "../../domain/events/verdict.js";
import { decimal } from "../../domain/values/decimal.js";
import type { Books } from "./books.js";
import type { Findings } from "./discrepancy.js";

/** By line id. A transaction is written with its fact's outbox row, so it is never behind the counters. */
export async function sumTransactions({ tx, scope }: Books): Promise<Map<string, string>> {
  const rows = await tx.query<{ line_id: string; amount: string }>(
    `select line_id, sum(amount) as amount from wallet_transactions
     where $1::text is null or customer = $1 group by line_id`,
    [scope.customer ?? null],
  );
  return new Map(rows.map((row) => [row.line_id, row.amount]));
}

/** What a grant has given is the sum of its transactions, over all time. */
export async function checkGrants({ tx, scope, periods }: Books, findings: Findings): Promise<void> {
  const rows = await tx.query<{ customer: string; id: string; periodId: string | null; used: string; moved: string }>(
    `select customer, id, period_id as "periodId", coalesce(used, 0) as used, coalesce(moved, 0) as moved
     from (select * from grants where $1::text is null or customer = $1) g
     full join (select customer, grant_id as id, sum(amount) as moved from wallet_transactions
                where $1::text is null or customer = $1 group by 1, 2) t using (customer, id)
     where coalesce(used, 0) <> coalesce(moved, 0) order by 1, 2`,
    [scope.customer ?? null],
  );
  const byId = new Map<string | null, Books["periods"][number]>(periods.map((period) => [period.id, period]));
  for (const { customer, id, periodId, used, moved } of rows) {
    const transactions = [`The transactions of the grant ${excerpt(id)}`, decimal(moved)] as const;
    findings.compare("grantMismatch", { customer, period: byId.get(periodId) }, transactions, ["used", decimal(used)]);
  }
}
