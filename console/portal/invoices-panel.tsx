import type { JSX } from "preact";
import type { Invoice } from "../api/answers.js";
import { figure } from "../format/numbers.js";
import { Badge } from "../ui/badge.js";
import { DownloadButton } from "../ui/download-button.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import { localFormat, localPeriod } from "./local-times.js";
import type { SummaryProps } from "./summary.js";

/** These tell apart the invoices of one period. */
const KINDS: Partial<Record<Invoice["kind"], string>> = {
  advance: ", in advance",
  threshold: ", usage so far",
  oneOff: ", one-off",
};

function titleOf({ creditNote, number }: Invoice): string {
  return `${creditNote ? "Credit note" : "Invoice"} ${number}`;
}

export function InvoicesPanel({ summary: { id, timezone } }: SummaryProps): JSX.Element {
  const zoneOf = (invoice: Invoice): string => invoice.timezone ?? timezone;
  return (
    <Panel title="Invoices">
      <PagedTable
        label="Invoices"
        route="/invoices"
        params={{ query: { customer: id, status: "final", order: "newest" } }}
        limit={12}
        keyOf={(invoice) => invoice.id}
        empty="No invoice has been issued to this account."
        columns={[
          { head: "Invoice", kind: "text", cell: (invoice) => `${titleOf(invoice)}${KINDS[invoice.kind] ?? ""}` },
          { head: "For", cell: (invoice) => localPeriod(zoneOf(invoice), invoice.periodStart, invoice.periodEnd) },
          { head: "Due", cell: (invoice) => invoice.dueAt && localFormat(zoneOf(invoice), "date")(invoice.dueAt) },
          { head: "Status", cell: ({ creditNote, paymentStatus }) => !creditNote && <Badge status={paymentStatus} /> },
          {
            head: "Total",
            kind: "figure",
            cell: ({ totalWithTax, currency }) => `${figure(totalWithTax)} ${currency}`,
          },
          {
            head: "Download",
            kind: "figure",
            cell: (invoice) => (
              <DownloadButton
                label="PDF"
                fileName={`${titleOf(invoice)}.pdf`}
                ask={(client) =>
                  client.get("/invoices/{id}/pdf", { params: { path: { id: invoice.id } }, parseAs: "stream" })
                }
              />
            ),
          },
        ]}
      />
    </Panel>
  );
}
