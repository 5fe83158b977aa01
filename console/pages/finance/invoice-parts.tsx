import type { JSX } from "preact";
import type { Answer } from "../../../sdk/client/index.js";
import type { InvoiceLine } from "../../api/answers.js";
import { useQuery } from "../../api/use-query.js";
import { figure, quantity } from "../../format/numbers.js";
import { period } from "../../format/times.js";
import { linkTo } from "../../route.js";
import { Loaded } from "../../ui/loaded.js";
import { PagedTable } from "../../ui/paged-table.js";
import { type Column, Table } from "../../ui/table.js";
import { LineFacts } from "../line-facts.js";
import type { Slice } from "./breakdown.js";
import { filtersOf, nameOf } from "./groups.js";

type Row = Answer<"get", "/revenue/invoices">["data"][number];

const MOST_LINES = 100;

const LINES: readonly Column<InvoiceLine>[] = [
  {
    head: "Line",
    kind: "text",
    cell: ({ description }) => description,
  },
  { head: "Quantity", kind: "figure", cell: (line) => line.meter !== null && quantity(line.quantity) },
  { head: "Amount", kind: "figure", cell: ({ amount }) => figure(amount) },
];

export function InvoiceParts({ slice, customer }: { readonly slice: Slice; readonly customer: string }): JSX.Element {
  const total = useQuery("/revenue/invoices", { query: { ...slice, customer, limit: 1 } }).data?.total;
  const chargeOf = (row: Row): string => nameOf(filtersOf(row, "charge"));
  const columns: Column<Row>[] = [
    {
      head: "Charge",
      kind: "text",
      cell: (row) => (
        <>
          {chargeOf(row)} {row.member && <span class="muted id">{row.member}</span>}
        </>
      ),
    },
    { head: "Plan", kind: "text", cell: ({ plan }) => plan },
    {
      head: "Invoice",
      cell: ({ invoice, number }) =>
        invoice ? (
          <a href={linkTo(["invoices", invoice])}>{number === null ? "Draft" : `Invoice ${number}`}</a>
        ) : (
          "None"
        ),
    },
    { head: `Earned, ${slice.currency}`, kind: "figure", cell: ({ amount }) => figure(amount) },
  ];
  return (
    <PagedTable
      label={`Revenue in ${slice.currency} by invoice`}
      route="/revenue/invoices"
      params={{ query: { ...slice, customer } }}
      columns={columns}
      keyOf={({ invoice, plan, kind, charge, meter, member }) =>
        JSON.stringify([invoice, plan, kind, charge, meter, member])
      }
      total={total === undefined ? undefined : ["Total", figure(total)]}
      empty="None of it came from this customer."
      opens={{
        label: (row) => `Lines of ${chargeOf(row)}${row.member ? ` for ${row.member}` : ""}`,
        to: (row) =>
          row.invoice ? <Lines id={row.invoice} row={row} /> : <p class="muted">No invoice has a line for this.</p>,
      }}
    />
  );
}

function isOf({ kind, charge, meter, member }: Row, line: InvoiceLine): boolean {
  if ((line.customer ?? null) !== member) return false;
  if (kind === "usage" || kind === "flat")
    return line.kind === "usage" && line.charge === charge && line.meter === meter;
  return line.kind === (kind === "boughtCredit" ? "credit" : kind) && line.deducts === undefined;
}

function Lines({ id, row }: { readonly id: string; readonly row: Row }): JSX.Element {
  const query = useQuery("/invoices/{id}", { path: { id } });
  return (
    <Loaded query={query}>
      {(invoice) => {
        const matching = invoice.lines.filter((line) => isOf(row, line));
        const lines = matching.length > 0 ? matching : invoice.lines;
        return (
          <>
            <p class="muted">
              As billed for {period(invoice.periodStart, invoice.periodEnd)}. A month earns the share that falls on its
              days.{" "}
              {lines.length > MOST_LINES && <a href={linkTo(["invoices", id])}>See all {figure(lines.length)} lines</a>}
            </p>
            <Table
              label="Lines"
              columns={LINES}
              rows={lines.slice(0, MOST_LINES)}
              keyOf={(line) => line.id}
              empty="The invoice has no lines now."
              opens={{
                label: ({ description }) => `Facts of ${description}`,
                to: (line) => <LineFacts invoice={invoice} line={line} />,
              }}
            />
          </>
        );
      }}
    </Loaded>
  );
}
