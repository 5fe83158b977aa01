import type { JSX } from "preact";
import { grouped } from "../../../domain/values/grouped.js";
import type { Answer, Schemas } from "../../../sdk/client/index.js";
import { useQuery } from "../../api/use-query.js";
import { figure } from "../../format/numbers.js";
import { period, spanOfDays } from "../../format/times.js";
import { type Filters, linkTo } from "../../route.js";
import { Loaded } from "../../ui/loaded.js";
import { PagedTable } from "../../ui/paged-table.js";
import { Panel } from "../../ui/panel.js";
import { Stat } from "../../ui/stat.js";
import { type Column, Table } from "../../ui/table.js";
import { CustomerName, type Slice } from "./breakdown.js";
import { FinanceFrame, MonthSteps } from "./finance-frame.js";
import { type Figures, totalOf } from "./groups.js";
import { isMonth, monthAfter, monthName, thisMonth } from "./months.js";
import { Reckoned } from "./reckoned.js";

type Deferrer = Answer<"get", "/revenue/deferred">["data"][number];
type Entry = Schemas["JournalEntry"];

const PATH = ["finance", "deferred"];

const CAUSES: Readonly<Partial<Record<Entry["cause"], string>>> = {
  earned: "Earned",
  invoice: "Invoiced",
  grant: "Credit bought",
  expiry: "Expired",
  revocation: "Revoked",
  correction: "Correction of a closed month",
};

/** A row has the month's entries of one cause and invoice, which are mostly one a day. */
function entryColumns(currency: string): Column<readonly [Entry, ...Entry[]]>[] {
  const sum = (entries: readonly Entry[], side: "credit" | "debit"): string | false => {
    const total = totalOf(
      entries.map((entry) => ({ amount: entry[side] })),
      currency,
    );
    return Number(total) !== 0 && figure(total);
  };
  return [
    { head: "Days", cell: (own) => period(own[0].date, spanOfDays(undefined, own.at(-1)?.date).to as string) },
    { head: "Cause", kind: "text", cell: ([{ cause }]) => CAUSES[cause] ?? cause },
    { head: "Source", cell: ([{ invoice }]) => invoice && <a href={linkTo(["invoices", invoice])}>Invoice</a> },
    { head: "Added", kind: "figure", cell: (own) => sum(own, "credit") },
    { head: "Released", kind: "figure", cell: (own) => sum(own, "debit") },
  ];
}

export function DeferredReport({ filters }: { readonly filters: Filters }): JSX.Element {
  const month = isMonth(filters.month) ? filters.month : thisMonth();
  return (
    <FinanceFrame
      report="deferred"
      title={`Deferred revenue in ${monthName(month)}`}
      subtitle="Billed or paid ahead, and not earned yet"
      actions={<MonthSteps month={month} by={1} path={PATH} filters={(other) => ({ month: other })} />}
    >
      <Reckoned first={month} last={month}>
        {([figures], asOf) => {
          const found = figures?.currencies.filter(({ deferred }) => Object.values(deferred).some(Number)) ?? [];
          if (found.length > 0)
            return found.map((each) => <InCurrency key={each.currency} month={month} figures={each} asOf={asOf} />);
          return (
            <Panel>
              <p class="placeholder">Nothing is deferred in {monthName(month)}.</p>
            </Panel>
          );
        }}
      </Reckoned>
    </FinanceFrame>
  );
}

function InCurrency({
  month,
  figures: { currency, deferred },
  asOf,
}: {
  readonly month: string;
  readonly figures: Figures;
  readonly asOf: string;
}): JSX.Element {
  const earlier = linkTo(PATH, { month: monthAfter(month, -1) });
  const columns: Column<Deferrer>[] = [
    {
      head: "Customer",
      kind: "text",
      cell: (row) => <CustomerName of={row} href={linkTo(["customers", row.customer])} />,
    },
    {
      head: "Opening",
      kind: "figure",
      cell: ({ opening }) => (Number(opening) ? <a href={earlier}>{figure(opening)}</a> : figure(opening)),
    },
    { head: "Added", kind: "figure", cell: ({ added }) => figure(added) },
    { head: "Released", kind: "figure", cell: ({ released }) => figure(released) },
    { head: "Closing", kind: "figure", cell: ({ closing }) => <strong>{figure(closing)}</strong> },
  ];
  return (
    <>
      <dl class="stats">
        <Stat label="Opening" value={figure(deferred.opening)} unit={currency} />
        <Stat label="Added" value={figure(deferred.added)} unit={currency} note="Billed or paid ahead" />
        <Stat label="Released" value={figure(deferred.released)} unit={currency} note="Earned, expired or given back" />
        <Stat
          label={month === thisMonth() ? "Deferred now" : "Closing"}
          value={figure(deferred.closing)}
          unit={currency}
        />
      </dl>
      <Panel title={`By customer, in ${currency}`} note="Open a row to see its journal entries and their invoices.">
        <PagedTable
          key={asOf}
          label={`Deferred revenue in ${currency}`}
          route="/revenue/deferred"
          params={{ query: { month, currency } }}
          columns={columns}
          keyOf={({ customer }) => customer}
          opens={{
            label: ({ customer }) => `Entries of ${customer}`,
            to: ({ customer }) => <Entries slice={{ month, currency, customer }} />,
          }}
        />
      </Panel>
    </>
  );
}

function Entries({ slice: { month, currency, customer } }: { readonly slice: Slice }): JSX.Element {
  const query = useQuery("/journal", { query: { month, customer } });
  const keyOf = ({ cause, invoice }: Entry): string => `${cause} ${invoice}`;
  return (
    <Loaded query={query}>
      {(journal) => {
        const own = (journal as { entries: Entry[] }).entries.filter(
          (entry) => entry.account === "deferred" && entry.currency === currency,
        );
        const rows = [...grouped(own, keyOf).values()] as [Entry, ...Entry[]][];
        return (
          <Table
            label="Entries"
            columns={entryColumns(currency)}
            rows={rows}
            keyOf={([entry]) => keyOf(entry)}
            empty="The balance did not move in this month."
          />
        );
      }}
    </Loaded>
  );
}
