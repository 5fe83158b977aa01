import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Invoice, InvoiceLine } from "../api/answers.js";
import { LIVE_MS, useQuery } from "../api/use-query.js";
import { counted, figure, fine, quantity } from "../format/numbers.js";
import { date, invoicePeriod } from "../format/times.js";
import { linkTo } from "../route.js";
import { Finalize, IssueCreditNote } from "../tasks/invoice-tasks.js";
import { Badge } from "../ui/badge.js";
import { CustomerLink } from "../ui/customer-link.js";
import { DownloadButton } from "../ui/download-button.js";
import { Fields } from "../ui/fields.js";
import { Loaded } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { type Column, Table } from "../ui/table.js";
import { InvoiceLink, titleOf } from "./invoice-link.js";
import { LineFacts } from "./line-facts.js";
import { PaymentsPanel } from "./payments-panel.js";
import { unratedLink } from "./unrated-link.js";

export function InvoicePage({ id }: { readonly id: string }): JSX.Element {
  const [isFinal, setFinal] = useState(false);
  const query = useQuery("/invoices/{id}", { path: { id } }, isFinal ? undefined : LIVE_MS);
  const invoice = query.data;
  useEffect(() => setFinal(invoice?.status === "final"), [invoice?.status]);
  return (
    <Page
      title={invoice ? titleOf(invoice) : "Invoice"}
      subtitle={invoice && <span class="screen-only">Open a line to see its facts, and a fact to see its event.</span>}
      parent={["Invoices", linkTo(["invoices"])]}
      actions={invoice && <Actions invoice={invoice} />}
    >
      <Loaded query={query}>{(loaded) => <Sheet invoice={loaded} />}</Loaded>
      {invoice?.status === "final" && <PaymentsPanel invoice={invoice} />}
    </Page>
  );
}

function Actions({ invoice }: { readonly invoice: Invoice }): JSX.Element {
  const { id, kind, status, creditNote, total, periodStart, periodEnd } = invoice;
  const isDue = Date.parse(kind === "cycle" ? periodEnd : periodStart) <= Date.now();
  return (
    <>
      <DownloadButton
        label="Download PDF"
        fileName={`${titleOf(invoice)}.pdf`}
        ask={(client) => client.get("/invoices/{id}/pdf", { params: { path: { id } }, parseAs: "stream" })}
      />
      <a class="button" href={linkTo(["audit"], { target: `invoice:${id}` })}>
        Audit log
      </a>
      <button type="button" onClick={() => print()}>
        Print
      </button>
      {status === "draft" && isDue && <Finalize invoice={invoice} />}
      {status === "final" && !creditNote && Number(total) > 0 && <IssueCreditNote invoice={invoice} />}
    </>
  );
}

function Sheet({ invoice }: { readonly invoice: Invoice }): JSX.Element {
  const { customer, currency, total, taxes, totalWithTax, unratedEvents, held } = invoice;
  const name = useQuery("/customers/{id}", { path: { id: customer } }).data?.name;
  return (
    <article class="panel sheet">
      <div class="parties">
        <dl>
          <dt>Billed to</dt>
          {name && <dd class="value">{name}</dd>}
          <dd class={name ? undefined : "value"}>
            <CustomerLink id={customer} />
          </dd>
        </dl>
        <dl>
          <dt>{invoice.status === "draft" ? "Total so far" : "Total"}</dt>
          <dd class="value">
            {figure(totalWithTax)} <small>{currency}</small>
          </dd>
        </dl>
      </div>
      <Fields
        of={{
          Period: invoicePeriod(invoice),
          Against: invoice.corrects && <InvoiceLink id={invoice.corrects.invoiceId} />,
          Status: <Badge status={invoice.status} />,
          Issued: invoice.finalizedAt && date(invoice.finalizedAt),
          Due: invoice.dueAt && date(invoice.dueAt),
          Tax: taxes.map(({ code, percent, amount }) => `${figure(amount)} (${code}, ${percent}%)`).join(" + "),
          Plan: invoice.plan,
          Catalog: (
            <a href={linkTo(["catalog"], { version: `${invoice.catalogVersion}` })}>Version {invoice.catalogVersion}</a>
          ),
        }}
      />
      <Table
        label="Lines"
        columns={lineColumns(customer, currency)}
        rows={invoice.lines}
        keyOf={({ id }) => id}
        empty="Nothing is billed in this period."
        opens={{
          label: ({ description }) => `Facts of ${description}`,
          to: (line) => <LineFacts invoice={invoice} line={line} />,
        }}
        total={[taxes.length > 0 ? "Before tax" : "Total", `${figure(total)} ${currency}`]}
      />
      {held && <p class="notice warn screen-only">This draft will not be finalized by itself. {held}</p>}
      {unratedEvents > 0 && (
        <p class="notice warn screen-only">
          <span>This total leaves out {counted(unratedEvents, "event")} that no charge priced.</span>
          <a href={unratedLink(invoice)}>See unrated events</a>
        </p>
      )}
      <p class="muted reference">Reference {invoice.id}. Dates in a line are the customer's own, and all others UTC.</p>
    </article>
  );
}

function lineColumns(payer: string, currency: string): Column<InvoiceLine>[] {
  const metered = (head: string, field: "quantity" | "covered" | "billable" | "unitCost"): Column<InvoiceLine> => ({
    head,
    kind: "figure",
    cell: (line) => line.meter !== null && (field === "unitCost" ? fine : quantity)(line[field]),
  });
  return [
    {
      head: "Description",
      kind: "text",
      cell: ({ description, customer }) => (
        <>
          {description}{" "}
          {customer && customer !== payer && (
            <span class="muted">
              for <CustomerLink id={customer} />
            </span>
          )}
        </>
      ),
    },
    metered("Quantity", "quantity"),
    metered("Included", "covered"),
    metered("Billable", "billable"),
    metered("Unit price", "unitCost"),
    { head: `Amount, ${currency}`, kind: "figure", cell: ({ amount }) => figure(amount) },
  ];
}
