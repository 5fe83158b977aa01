import type { JSX } from "preact";
import type { Wallet, WalletTransaction } from "../api/answers.js";
import type { Query } from "../api/use-query.js";
import { fine, money } from "../format/numbers.js";
import { moment, time } from "../format/times.js";
import { grantName, sentence } from "../format/words.js";
import { GrantCredit } from "../tasks/customer-money.js";
import { Badge } from "../ui/badge.js";
import { Loaded } from "../ui/loaded.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import { type Column, Table } from "../ui/table.js";

const GRANTS: readonly Column<Wallet["grants"][number]>[] = [
  { head: "Grant", kind: "text", cell: ({ id }) => grantName(id) },
  { head: "Status", cell: ({ status }) => <Badge status={status} /> },
  {
    head: "Pays for",
    kind: "text",
    cell: ({ charges, where }) =>
      `${charges?.join(", ") ?? "All usage"}${where ? ` where ${JSON.stringify(where)}` : ""}`,
  },
  { head: "Expires", cell: ({ expires }) => (expires ? moment(expires) : "Never") },
  { head: "Granted", kind: "figure", cell: ({ amount, currency }) => money(amount, currency) },
  { head: "Remaining", kind: "figure", cell: ({ remaining, currency }) => money(remaining, currency) },
];

const TRANSACTIONS: readonly Column<WalletTransaction>[] = [
  { head: "Time", cell: (transaction) => time(transaction.time) },
  { head: "Kind", cell: ({ kind }) => sentence(kind) },
  { head: "Grant", kind: "text", cell: ({ grantId }) => grantName(grantId) },
  { head: "Fact", cell: ({ factId }) => factId },
  {
    head: "Amount",
    kind: "figure",
    cell: ({ amount, currency }) => `${amount.startsWith("-") ? "" : "+"}${fine(amount)} ${currency}`,
  },
];

export function WalletPanel({
  customer,
  query,
}: {
  readonly customer: string;
  readonly query: Query<Wallet>;
}): JSX.Element {
  const taken = query.data?.grants.map(({ id }) => id) ?? [];
  return (
    <Panel title="Wallet" actions={<GrantCredit customer={customer} currency={query.data?.currency} taken={taken} />}>
      <Loaded query={query}>
        {({ grants }) => (
          <>
            <Table
              label="Grants"
              columns={GRANTS}
              rows={grants}
              keyOf={({ id }) => id}
              empty="This customer has no grants."
            />
            {grants.length > 0 && (
              <details>
                <summary>Transactions, newest first</summary>
                <PagedTable
                  label="Wallet transactions"
                  route="/customers/{id}/wallet/transactions"
                  params={{ path: { id: customer }, query: { order: "newest" } }}
                  columns={TRANSACTIONS}
                  keyOf={({ id }) => id}
                />
              </details>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
