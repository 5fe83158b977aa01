import type { JSX } from "preact";
import type { Invoice, InvoiceLine } from "../api/answers.js";
import { figure } from "../format/numbers.js";
import { invoicePeriod } from "../format/times.js";
import { invoiceKind } from "../format/words.js";
import { type Column, Table } from "../ui/table.js";

const COLUMNS: readonly Column<InvoiceLine>[] = [
  { head: "Description", kind: "text", cell: ({ description }) => description },
  { head: "Amount", kind: "figure", cell: ({ amount }) => figure(amount) },
];

interface InvoicePreviewProps {
  readonly invoices: readonly Invoice[];
  /** The drafts as they are now. */
  readonly drafts: readonly Invoice[];
}

export function InvoicePreview({ invoices, drafts }: InvoicePreviewProps): JSX.Element {
  return (
    <>
      <p class="notice info">
        Nothing has changed yet.{" "}
        {invoices.length === 0
          ? "After this change there is no draft invoice to show."
          : "After this change the drafts read as follows, with the usage so far."}
      </p>
      {invoices.map((invoice) => {
        const { id, kind, lines, total, totalWithTax, taxes, currency } = invoice;
        const now = drafts.find((draft) => draft.id === id)?.total;
        const change =
          now === undefined ? "It comes to" : now === total ? "It stays at" : `It goes from ${figure(now)} to`;
        return (
          <section key={id} class="entry">
            <div>
              <h3>
                {invoiceKind(kind)}, {invoicePeriod(invoice)}
              </h3>
              <p>
                {change}{" "}
                <strong>
                  {figure(total)} {currency}
                </strong>
                {taxes.length > 0 && ` before tax, which is ${figure(totalWithTax)} with it`}.
              </p>
            </div>
            <Table
              label="Previewed lines"
              columns={COLUMNS}
              rows={lines}
              keyOf={(line) => line.id}
              empty="Nothing is billed."
              total={[taxes.length > 0 ? "Before tax" : "Total", `${figure(total)} ${currency}`]}
            />
          </section>
        );
      })}
    </>
  );
}
