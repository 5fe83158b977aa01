import type { JSX } from "preact";
import type { Answer } from "../../../sdk/client/index.js";
import { useQuery } from "../../api/use-query.js";
import { counted, figure } from "../../format/numbers.js";
import { date } from "../../format/times.js";
import { type Filters, linkTo } from "../../route.js";
import { CustomerLink } from "../../ui/customer-link.js";
import { Loaded } from "../../ui/loaded.js";
import { PagedTable } from "../../ui/paged-table.js";
import { Panel } from "../../ui/panel.js";
import { Stat } from "../../ui/stat.js";
import type { Column } from "../../ui/table.js";
import { FinanceFrame } from "./finance-frame.js";

type Overdue = Answer<"get", "/overdue-invoices">["data"][number];

const PATH = ["finance", "overdue"];
const AGES: Readonly<Record<string, string>> = {
  "1-30": "1 to 30 days",
  "31-60": "31 to 60 days",
  "61-90": "61 to 90 days",
  over90: "Over 90 days",
};

const COLUMNS: readonly Column<Overdue>[] = [
  { head: "Invoice", cell: ({ id, number }) => <a href={linkTo(["invoices", id])}>Invoice {number}</a> },
  { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
  { head: "Due on", cell: ({ dueAt }) => date(dueAt) },
  { head: "Days overdue", kind: "figure", cell: ({ daysOverdue }) => figure(daysOverdue) },
  { head: "Total", kind: "figure", cell: ({ totalWithTax }) => figure(totalWithTax) },
  {
    head: "Still owed",
    kind: "figure",
    cell: ({ amountDue, currency }) => <strong>{`${figure(amountDue)} ${currency}`}</strong>,
  },
];

export function OverdueReport({ filters: { currency, age } }: { readonly filters: Filters }): JSX.Element {
  const query = useQuery("/overdue-invoices/totals", {});
  const narrowed = [currency, age && AGES[age]].filter(Boolean).join(", ");
  const listing = (invoices: number, filters: Filters): JSX.Element | string =>
    invoices === 0 ? "No invoices" : <a href={linkTo(PATH, filters)}>{counted(invoices, "invoice")}</a>;
  return (
    <FinanceFrame report="overdue" title="Overdue invoices" subtitle="Owed past their due date, with tax">
      <Loaded query={query}>
        {({ totals }) =>
          totals.map(({ currency: unit, invoices, amountDue, ages }) => (
            <dl key={unit} class="stats aging">
              <Stat
                label={`Overdue in ${unit}`}
                value={figure(amountDue)}
                note={listing(invoices, { currency: unit })}
              />
              {ages.map((own) => (
                <Stat
                  key={own.age}
                  label={AGES[own.age] as string}
                  value={figure(own.amountDue)}
                  note={listing(own.invoices, { currency: unit, age: own.age })}
                />
              ))}
            </dl>
          ))
        }
      </Loaded>
      <Panel
        title={narrowed ? `Invoices: ${narrowed}` : "Invoices"}
        note="The longest overdue first"
        actions={narrowed && <a href={linkTo(PATH)}>Show all</a>}
      >
        <PagedTable
          label="Overdue invoices"
          route="/overdue-invoices"
          params={{ query: { currency, age } }}
          columns={COLUMNS}
          keyOf={({ id }) => id}
          empty={narrowed ? "No such invoice is overdue." : "No invoice is overdue."}
        />
      </Panel>
    </FinanceFrame>
  );
}
