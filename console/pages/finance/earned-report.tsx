import type { JSX } from "preact";
import { figure } from "../../format/numbers.js";
import { type Filters, linkTo } from "../../route.js";
import { PagedTable } from "../../ui/paged-table.js";
import { Panel } from "../../ui/panel.js";
import { Stat } from "../../ui/stat.js";
import { Breakdown, earnedLink, earnerColumns, type Slice } from "./breakdown.js";
import { FinanceFrame, MonthSteps } from "./finance-frame.js";
import { isIn, nameOf, type Part, totalOf } from "./groups.js";
import { InvoiceParts } from "./invoice-parts.js";
import { isMonth, monthName, thisMonth } from "./months.js";
import { Reckoned } from "./reckoned.js";

/** One figure of a month, opened: to its customers, or to one customer's invoices. */
export function EarnedReport({ filters }: { readonly filters: Filters }): JSX.Element {
  const { plan, noPlan, kind, charge, meter, customer } = filters;
  const month = isMonth(filters.month) ? filters.month : thisMonth();
  const narrowings: [label: string, own: Filters][] = [
    [plan ? `Plan ${plan}` : "No plan", { plan, noPlan }],
    [charge ? `Charge ${charge}` : nameOf({ kind }), { kind, charge }],
    [`Meter ${meter}`, { meter }],
    [`Customer ${customer}`, { customer }],
  ];
  const given = narrowings.filter(([, own]) => Object.values(own).some(Boolean));
  return (
    <FinanceFrame
      report=""
      title={`Revenue in ${monthName(month)}`}
      subtitle="Earned in the month, before tax, whether or not it is invoiced yet"
      actions={
        <MonthSteps
          month={month}
          by={1}
          path={["finance", "earned"]}
          filters={(other) => ({ ...filters, month: other })}
        />
      }
    >
      {given.length > 0 && (
        <nav class="chips" aria-label="Filters">
          {given.map(([label, own]) => (
            <a
              key={label}
              aria-label={`Remove the filter ${label}`}
              href={earnedLink({ ...filters, ...Object.fromEntries(Object.keys(own).map((name) => [name, ""])) })}
            >
              {label}
            </a>
          ))}
        </nav>
      )}
      <Reckoned first={month} last={month}>
        {([figures], asOf) => {
          const found = (figures?.currencies ?? [])
            .map(({ currency, parts }) => ({ currency, parts: parts.filter((part) => isIn(part, filters)) }))
            .filter(({ currency, parts }) => currency === (filters.currency ?? currency) && parts.length > 0);
          if (found.length === 0) {
            return (
              <Panel>
                <p class="placeholder">
                  Nothing {given.length > 0 && "of this "}was earned in {monthName(month)}.
                </p>
              </Panel>
            );
          }
          return found.map(({ currency, parts }) => {
            const slice = { month, currency, plan, noPlan, kind, charge, meter };
            if (!customer) return <Opened key={currency} slice={slice} parts={parts} asOf={asOf} />;
            return (
              <Panel
                key={currency}
                title={`Invoices in ${currency}`}
                note="Open a row to see its lines, and a line to see its events."
                actions={<a href={linkTo(["customers", customer])}>Go to the customer</a>}
              >
                <InvoiceParts key={asOf} slice={slice} customer={customer} />
              </Panel>
            );
          });
        }}
      </Reckoned>
    </FinanceFrame>
  );
}

function Opened({
  slice,
  parts,
  asOf,
}: {
  readonly slice: Slice;
  readonly parts: readonly Part[];
  readonly asOf: string;
}): JSX.Element {
  const { currency } = slice;
  return (
    <>
      <dl class="stats">
        <Stat label="Earned" value={figure(totalOf(parts, currency))} unit={currency} />
      </dl>
      <div class="columns">
        <Panel title="By customer" note="The largest first">
          <PagedTable
            key={asOf}
            label={`Revenue in ${currency} by customer`}
            route="/revenue/customers"
            params={{ query: slice }}
            columns={earnerColumns(slice)}
            keyOf={({ customer }) => customer}
            empty="It adds up to nothing for each customer."
          />
        </Panel>
        <div class="stack">
          <Panel title="By plan">
            <Breakdown parts={parts} way="plan" slice={slice} />
          </Panel>
          <Panel title="By charge">
            <Breakdown parts={parts} way="charge" slice={slice} />
          </Panel>
        </div>
      </div>
    </>
  );
}
