import type { JSX } from "preact";
import { figure } from "../../format/numbers.js";
import { type Filters, linkTo } from "../../route.js";
import { BarChart } from "../../ui/bar-chart.js";
import { Panel } from "../../ui/panel.js";
import { type Column, Table } from "../../ui/table.js";
import { FinanceFrame, MonthSteps } from "./finance-frame.js";
import { groupsOf, isIn, type Month, type Part, totalOf } from "./groups.js";
import { isMonth, monthAfter, monthName, shortMonth, thisMonth } from "./months.js";
import { Reckoned } from "./reckoned.js";

const MOST_SERIES = 6;
const LEAST_MONTHS = 3;

export function RevenueReport({ filters }: { readonly filters: Filters }): JSX.Element {
  const last = isMonth(filters.last) ? filters.last : thisMonth();
  const way = filters.by === "charge" ? "charge" : "plan";
  const actions = (
    <>
      <nav class="segments" aria-label="Breakdown">
        {["plan", "charge"].map((by) => (
          <a key={by} href={linkTo(["finance"], { ...filters, by })} aria-current={by === way}>
            By {by}
          </a>
        ))}
      </nav>
      <MonthSteps month={last} by={12} path={["finance"]} filters={(month) => ({ ...filters, last: month })} />
    </>
  );
  return (
    <FinanceFrame
      report=""
      title="Revenue"
      subtitle={`Earned from ${monthName(monthAfter(last, -11))} to ${monthName(last)}, before tax`}
      actions={actions}
    >
      <Reckoned last={last}>
        {(months) => {
          const currencies = [
            ...new Set(
              months.flatMap((month) =>
                month.currencies.flatMap(({ currency, parts }) => (parts.length > 0 ? currency : [])),
              ),
            ),
          ].sort();
          if (currencies.length > 0)
            return currencies.map((currency) => (
              <InCurrency key={currency} months={months} currency={currency} way={way} />
            ));
          return (
            <Panel>
              <p class="placeholder">Nothing was earned in these months.</p>
            </Panel>
          );
        }}
      </Reckoned>
    </FinanceFrame>
  );
}

interface InCurrencyProps {
  readonly months: readonly Month[];
  readonly currency: string;
  readonly way: "plan" | "charge";
}

function InCurrency({ months: all, currency, way }: InCurrencyProps): JSX.Element {
  const partsOf = (month: Month): readonly Part[] =>
    month.currencies.find((each) => each.currency === currency)?.parts ?? [];
  const months = all.slice(
    Math.min(
      all.findIndex((month) => partsOf(month).length > 0),
      all.length - LEAST_MONTHS,
    ),
  );
  const size = ({ amount }: { amount: string }): number => Math.abs(Number(amount));
  const groups = groupsOf(months.flatMap(partsOf), way, currency).sort((a, b) => size(b) - size(a));
  const shown = groups.length > MOST_SERIES ? groups.slice(0, MOST_SERIES - 1) : groups;
  const isOther = (part: Part): boolean => !shown.some(({ filters }) => isIn(part, filters));
  const series = [
    ...shown.map(({ name, filters }) => ({ name, filters, has: (part: Part) => isIn(part, filters), muted: false })),
    ...(shown.length < groups.length ? [{ name: "All others", filters: {}, has: isOther, muted: true }] : []),
  ];
  const opening = (month: Month, parts: readonly Part[], filters: Filters): JSX.Element | null =>
    parts.length === 0 ? null : (
      <a href={linkTo(["finance", "earned"], { month: month.month, currency, ...filters })}>
        {figure(totalOf(parts, currency))}
      </a>
    );
  const columns: Column<Month>[] = [
    {
      head: "Month",
      cell: ({ month, closed }) => (
        <>
          {shortMonth(month)}{" "}
          {closed ? <span class="badge">Closed</span> : month === thisMonth() && <span class="badge info">So far</span>}
        </>
      ),
    },
    ...series.map(
      ({ name, filters, has }): Column<Month> => ({
        head: name,
        kind: "figure",
        cell: (month) => opening(month, partsOf(month).filter(has), filters),
      }),
    ),
    {
      head: `Total, ${currency}`,
      kind: "figure",
      cell: (month) => <strong>{opening(month, partsOf(month), {}) ?? figure(totalOf([], currency))}</strong>,
    },
  ];
  const label = `Revenue in ${currency} by month and ${way}`;
  return (
    <Panel title={`Revenue in ${currency}`} note="Open a figure to see its customers, invoices, lines and events.">
      <BarChart
        label={label}
        stacked
        categories={months.map(({ month }) => shortMonth(month))}
        series={series.map(({ name, has, muted }) => ({
          name,
          muted,
          values: months.map((month) => totalOf(partsOf(month).filter(has), currency)),
        }))}
        write={figure}
      />
      <Table
        label={label}
        columns={columns}
        rows={months.toReversed()}
        keyOf={({ month }) => month}
        total={["In all", figure(totalOf(months.flatMap(partsOf), currency))]}
      />
    </Panel>
  );
}
