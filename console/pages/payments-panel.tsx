import type { JSX } from "preact";
import type { Invoice, Payment } from "../api/answers.js";
import { LIVE_MS, useQuery } from "../api/use-query.js";
import { money } from "../format/numbers.js";
import { moment } from "../format/times.js";
import { sentence } from "../format/words.js";
import { RecordPayment } from "../tasks/invoice-tasks.js";
import { Badge } from "../ui/badge.js";
import { Fields } from "../ui/fields.js";
import { Loaded } from "../ui/loaded.js";
import { Panel } from "../ui/panel.js";
import { type Column, Table } from "../ui/table.js";
import { InvoiceLink } from "./invoice-link.js";

const COLUMNS: readonly Column<Payment>[] = [
  { head: "Time", cell: ({ time }) => moment(time) },
  { head: "Kind", cell: ({ kind }) => sentence(kind) },
  {
    head: "Reference",
    kind: "text",
    cell: ({ id, otherInvoiceId }) => (otherInvoiceId === null ? id : <InvoiceLink id={otherInvoiceId} />),
  },
  { head: "Amount", kind: "figure", cell: ({ amount, currency }) => money(amount, currency) },
];

export function PaymentsPanel({ invoice }: { readonly invoice: Invoice }): JSX.Element {
  const query = useQuery("/invoices/{id}/payments", { path: { id: invoice.id } }, LIVE_MS);
  const record = query.data && (
    <RecordPayment invoice={invoice} due={query.data.amountDue} taken={query.data.data.map(({ id }) => id)} />
  );
  return (
    <div class="screen-only">
      <Panel title="Payments" actions={record}>
        <Loaded query={query}>
          {({ data, amountDue, paymentStatus, stripe }) => (
            <>
              <Fields
                of={{
                  "Amount due": <strong>{money(amountDue, invoice.currency)}</strong>,
                  Payment: <Badge status={paymentStatus} />,
                  Stripe: stripe && [sentence(stripe.status), stripe.stripeId, stripe.error].filter(Boolean).join(", "),
                }}
              />
              <Table
                label="Payments"
                columns={COLUMNS}
                rows={data.toReversed()}
                keyOf={({ id }) => id}
                empty="Nothing is recorded yet."
              />
            </>
          )}
        </Loaded>
      </Panel>
    </div>
  );
}
