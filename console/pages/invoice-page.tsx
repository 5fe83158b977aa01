import type { JSX } from "preact";
import type { Invoice, InvoiceLine } from "../api/answers.js";
import { request } from "../api/request.js";
import { useAction } from "../api/use-action.js";
import { useQuery } from "../api/use-query.js";
import { counted, figure } from "../format/numbers.js";
import { date, period } from "../format/times.js";
import { linkTo } from "../route.js";
import { Badge } from "../ui/badge.js";
import { CustomerLink } from "../ui/customer-link.js";
import { Fields } from "../ui/fields.js";
import { Loaded } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { type Column, Table } from "../ui/table.js";
import { LineFacts } from "./line-facts.js";

export function InvoicePage({ id }: { readonly id: string }): JSX.Element {
  const query = useQuery("/invoices/{id}", { path: { id } });
  const invoice = query.data;
  const download = useAction();
  return (
    <Page
      title={invoice ? titleOf(invoice) : "Invoice"}
      subtitle={invoice && <span class="screen-only">Open a line to see its facts, and a fact to see its event.</span>}
      parent={["Invoices", linkTo(["invoices"])]}
      actions={
        invoice && (
          <>
            <button type="button" disabled={download.busy} onClick={() => download.run(() => savePdf(invoice))}>
              Download PDF
            </button>
            <button type="button" onClick={() => print()}>
              Print
            </button>
          </>
        )
      }
    >
      {download.error && <p class="notice warn screen-only">{download.error}</p>}
      <Loaded query={query}>{(loaded) => <Sheet invoice={loaded} />}</Loaded>
    </Page>
  );
}

async function savePdf(invoice: Invoice): Promise<void> {
  const options = { params: { path: { id: invoice.id } }, parseAs: "blob" } as const;
  const pdf: unknown = await request((client) => client.get("/invoices/{id}/pdf", options));
  const href = URL.createObjectURL(pdf as Blob);
  Object.assign(document.createElement("a"), { href, download: `${titleOf(invoice)}.pdf` }).click();
  URL.revokeObjectURL(href);
}

function titleOf({ status, creditNote, number }: Invoice): string {
  return status === "draft" ? "Draft invoice" : `${creditNote ? "Credit note" : "Invoice"} ${number}`;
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
          Period: period(invoice.periodStart, invoice.periodEnd),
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
        columns={lineColumns(currency)}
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
          <a href={linkTo(["events"], { customer, status: "unrated" })}>See unrated events</a>
        </p>
      )}
      <p class="muted reference">Reference {invoice.id}. Dates in a line are the customer's own, and all others UTC.</p>
    </article>
  );
}

function lineColumns(currency: string): Column<InvoiceLine>[] {
  const metered = (head: string, field: "quantity" | "covered" | "billable" | "unitCost"): Column<InvoiceLine> => ({
    head,
    kind: "figure",
    cell: (line) => line.meter !== null && figure(line[field]),
  });
  return [
    { head: "Description", kind: "text", cell: ({ description }) => description },
    metered("Quantity", "quantity"),
    metered("Included", "covered"),
    metered("Billable", "billable"),
    metered("Unit price", "unitCost"),
    { head: `Amount, ${currency}`, kind: "figure", cell: ({ amount }) => figure(amount) },
  ];
}
