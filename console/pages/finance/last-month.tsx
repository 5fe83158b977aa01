import type { JSX } from "preact";
import { useQuery } from "../../api/use-query.js";
import { figure } from "../../format/numbers.js";
import { Loaded } from "../../ui/loaded.js";
import { Panel } from "../../ui/panel.js";
import { Table } from "../../ui/table.js";
import { Breakdown, earnedLink, earnerColumns, type Slice } from "./breakdown.js";
import { monthAfter, monthName, thisMonth } from "./months.js";
import { Reckoned } from "./reckoned.js";

const TOP_CUSTOMERS = 8;

/** What the last whole month earned, and from whom. */
export function LastMonth(): JSX.Element {
  const month = monthAfter(thisMonth(), -1);
  return (
    <Panel title={`Last month: ${monthName(month)}`} note="Earned before tax, and after free credit">
      <Reckoned first={month} last={month}>
        {([figures], asOf) => {
          const earning = figures?.currencies.filter(({ parts }) => parts.length > 0) ?? [];
          if (earning.length === 0) return <p class="placeholder">Nothing was earned in {monthName(month)}.</p>;
          return earning.map(({ currency, revenue, parts }) => (
            <section key={currency} class="earned" aria-label={`Earned in ${currency}`}>
              <a class="value" href={earnedLink({ month, currency })}>
                {figure(revenue)} <small>{currency}</small>
              </a>
              <div class="columns">
                <TopCustomers key={asOf} slice={{ month, currency }} />
                <Breakdown parts={parts} way="meter" slice={{ month, currency }} />
              </div>
            </section>
          ));
        }}
      </Reckoned>
    </Panel>
  );
}

function TopCustomers({ slice }: { readonly slice: Slice }): JSX.Element {
  const query = useQuery("/revenue/customers", { query: { ...slice, limit: TOP_CUSTOMERS } });
  return (
    <div class="stack">
      <Loaded query={query}>
        {({ data, next }) => (
          <>
            <Table
              label={`Revenue in ${slice.currency} by customer`}
              columns={earnerColumns(slice)}
              rows={data}
              keyOf={({ customer }) => customer}
            />
            {next && <a href={earnedLink(slice)}>All customers</a>}
          </>
        )}
      </Loaded>
    </div>
  );
}
