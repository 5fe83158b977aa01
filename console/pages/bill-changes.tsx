import type { JSX } from "preact";
import type { Answer } from "../../sdk/client/index.js";
import type { DiffReport } from "../api/answers.js";
import { useQuery } from "../api/use-query.js";
import { counted, figure, signed } from "../format/numbers.js";
import { BarChart } from "../ui/bar-chart.js";
import { CustomerLink } from "../ui/customer-link.js";
import { Loaded } from "../ui/loaded.js";
import { PagedTable } from "../ui/paged-table.js";
import { Stat } from "../ui/stat.js";
import { type Column, Table } from "../ui/table.js";

type Movers = Answer<"get", "/replay/{jobId}/customers">;
type Mover = Movers["data"][number];
type Band = Movers["spread"][number];

const CHARTED = 20;

const BANDS: readonly Column<Band>[] = [
  { head: "Change", cell: bandText },
  { head: "Customers", kind: "figure", cell: ({ customers }) => figure(customers) },
];

/** What a replay does to the bills, in each currency and for each customer. */
export function BillChanges({
  id,
  totals,
}: {
  readonly id: string;
  readonly totals: DiffReport["totals"];
}): JSX.Element {
  return (
    <>
      {totals.map(({ currency, before, after, difference, periods }) => (
        <section key={currency} class="stack" aria-label={`Changes in ${currency}`}>
          <dl class="stats">
            <Stat
              label="Before"
              value={figure(before)}
              unit={currency}
              note={`In the ${counted(periods, "period")} that it changes`}
            />
            <Stat label="After" value={figure(after)} unit={currency} />
            <Stat
              label="Difference"
              value={signed(difference)}
              unit={currency}
              note={percent({ before, difference })}
            />
          </dl>
          <ByCustomer id={id} currency={currency} />
        </section>
      ))}
    </>
  );
}

function ByCustomer({ id, currency }: { readonly id: string; readonly currency: string }): JSX.Element {
  const params = { path: { jobId: id }, query: { currency } };
  const query = useQuery("/replay/{jobId}/customers", { ...params, query: { currency, limit: CHARTED } });
  const columns: Column<Mover>[] = [
    { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
    { head: "Before", kind: "figure", cell: ({ before }) => figure(before) },
    { head: "After", kind: "figure", cell: ({ after }) => figure(after) },
    { head: "Share", kind: "figure", cell: percent },
    { head: `Change, ${currency}`, kind: "figure", cell: ({ difference }) => <strong>{signed(difference)}</strong> },
  ];
  return (
    <Loaded query={query}>
      {({ data, next, spread }) =>
        data.length === 0 ? (
          <p class="placeholder">Lines change, but no customer's total in {currency} does.</p>
        ) : (
          <>
            <h3>
              {next ? `The ${CHARTED} largest changes in ${currency}` : `The change for each customer, in ${currency}`}
            </h3>
            <ChangeBars label={`The largest changes in ${currency}`} movers={data} />
            {next && <Spread bands={spread} />}
            <h3>Largest movers</h3>
            <PagedTable
              label={`Largest movers in ${currency}`}
              route="/replay/{jobId}/customers"
              params={params}
              limit={10}
              columns={columns}
              keyOf={({ customer }) => customer}
            />
          </>
        )
      }
    </Loaded>
  );
}

/** A bar for each customer, from a common zero. Only a bar's length is a float. */
function ChangeBars({ label, movers }: { readonly label: string; readonly movers: readonly Mover[] }): JSX.Element {
  const sizes = movers.map(({ difference }) => Number(difference));
  const [least, most] = [Math.min(0, ...sizes), Math.max(0, ...sizes)];
  const share = (size: number): string => `${(100 * size) / (most - least)}%`;
  return (
    <div class="bars" role="img" aria-label={label}>
      {movers.map(({ customer, difference }) => {
        const size = Number(difference);
        return (
          <div key={customer}>
            <span title={customer}>{customer}</span>
            <span class="track" style={{ "--zero": share(-least) }}>
              <span
                class={size < 0 ? "down" : "up"}
                style={{ marginLeft: share(Math.min(size, 0) - least), width: share(Math.abs(size)) }}
              />
            </span>
            <span class="figure">{signed(difference)}</span>
          </div>
        );
      })}
    </div>
  );
}

function Spread({ bands }: { readonly bands: readonly Band[] }): JSX.Element {
  const label = "Customers by the change in their bill";
  const all = bands.reduce((sum, { customers }) => sum + customers, 0);
  const series = [{ name: "Customers", values: bands.map(({ customers }) => `${customers}`) }];
  return (
    <>
      <h3>All {counted(all, "customer")} whose bill changes</h3>
      <BarChart label={label} categories={bands.map(bandText)} series={series} write={figure} />
      <details>
        <summary>Show as a table</summary>
        <Table label={label} columns={BANDS} rows={bands} keyOf={bandText} />
      </details>
    </>
  );
}

function bandText({ fromPercent, toPercent }: Band): string {
  if (fromPercent === null) return `Below ${signed(`${toPercent}`)}%`;
  return toPercent === null
    ? `${signed(`${fromPercent}`)}% or more`
    : `${signed(`${fromPercent}`)} to ${signed(`${toPercent}`)}%`;
}

function percent({ before, difference }: Pick<Mover, "before" | "difference">): string {
  const share = (100 * Number(difference)) / Math.abs(Number(before));
  return Math.abs(share) < 1e9 ? `${signed(share.toFixed(1).replace(/^-(?=0\.0$)/, ""))}%` : "—";
}
