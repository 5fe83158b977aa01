import type { JSX } from "preact";
import type { Invoice } from "../api/answers.js";
import { figure } from "../format/numbers.js";
import type { Labelled } from "../format/problems.js";
import { invoicePeriod } from "../format/times.js";
import { invoiceKind } from "../format/words.js";
import { type Filters, linkTo } from "../route.js";
import { Badge } from "../ui/badge.js";
import { CustomerLink } from "../ui/customer-link.js";
import { PagedTable } from "../ui/paged-table.js";
import type { Column } from "../ui/table.js";
import { isOverdue } from "./is-overdue.js";

const COLUMNS: readonly Column<Invoice>[] = [
  { head: "Period", cell: (invoice) => <a href={linkTo(["invoices", invoice.id])}>{invoicePeriod(invoice)}</a> },
  { head: "Number", cell: ({ number }) => number },
  { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
  { head: "For", kind: "text", cell: ({ kind, plan }) => (kind === "cycle" && plan) || invoiceKind(kind) },
  { head: "Status", cell: (invoice) => <Badge status={standingOf(invoice)} /> },
  {
    head: "Total with tax",
    kind: "figure",
    cell: ({ totalWithTax, currency }) => `${figure(totalWithTax)} ${currency}`,
  },
];

/** The one word that says most about it. */
function standingOf({ status, creditNote, held, paymentStatus, dueAt }: Invoice): string {
  if (status === "draft") return held ? "held" : status;
  if (creditNote) return "creditNote";
  return isOverdue(paymentStatus, dueAt) ? "overdue" : paymentStatus;
}

interface InvoiceListProps {
  readonly filters: Filters;
  readonly limit?: number;
  readonly refreshMs?: number;
  readonly inputs?: readonly Labelled[];
}

export function InvoiceList({ filters, ...props }: InvoiceListProps): JSX.Element {
  const columns = COLUMNS.filter(({ head }) => head !== "Customer" || !filters.customer);
  return (
    <PagedTable
      {...props}
      label="Invoices"
      route="/invoices"
      params={{ query: { order: "newest", ...filters } }}
      columns={columns}
      keyOf={({ id }) => id}
      empty={
        Object.keys(filters).some((name) => name !== "customer") ? "No invoice matches." : "There are no invoices yet."
      }
    />
  );
}
