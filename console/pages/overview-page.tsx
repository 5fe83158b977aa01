import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Overview } from "../api/answers.js";
import { LIVE_MS, useQuery } from "../api/use-query.js";
import { amount, counted, figure, quantity } from "../format/numbers.js";
import { DAY_MS, date } from "../format/times.js";
import { sentence } from "../format/words.js";
import { type Filters, linkTo, useViewState } from "../route.js";
import { Badge } from "../ui/badge.js";
import type { Series } from "../ui/bar-chart.js";
import { DailyChart } from "../ui/daily-chart.js";
import { Loaded } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { Panel } from "../ui/panel.js";
import { Stat } from "../ui/stat.js";
import { type Column, Table } from "../ui/table.js";
import { LastMonth } from "./finance/last-month.js";

const SPANS_DAYS = [7, 30, 90, 365];
const FRESH_MS = 2 * LIVE_MS;

const reasonColumns = (first: string | undefined): Column<Overview["reasons"][number]>[] => [
  { head: "Verdict", cell: ({ status }) => <Badge status={status} /> },
  {
    head: "Reason",
    kind: "text",
    cell: ({ status, reason }) => <a href={linkTo(["events"], { status, reason, first })}>{sentence(reason)}</a>,
  },
  { head: "Events", kind: "figure", cell: ({ count }) => figure(count) },
];

const LANES: readonly Column<Overview["lanes"][number]>[] = [
  { head: "Lane", cell: ({ lane }) => lane },
  { head: "State", cell: ({ stopped }) => <Badge status={stopped === null ? "open" : "stopped"} /> },
  { head: "Events waiting", kind: "figure", cell: ({ records }) => figure(records) },
  { head: "Facts waiting", kind: "figure", cell: ({ facts }) => figure(facts) },
];

export function OverviewPage({ filters }: { readonly filters: Filters }): JSX.Element {
  const days = SPANS_DAYS.find((span) => `${span}` === filters.days) ?? 30;
  const from = new Date((Math.floor(Date.now() / DAY_MS) - days + 1) * DAY_MS).toISOString();
  const query = useQuery("/overview", { query: { from } }, LIVE_MS);
  const isFresh = useIsRecent(query.data) && query.error === undefined;
  const spans = (
    <nav class="segments" aria-label="Span">
      {SPANS_DAYS.map((span) => (
        <a key={span} href={linkTo([], { days: `${span}` })} aria-current={span === days}>
          {span} days
        </a>
      ))}
    </nav>
  );
  return (
    <Page title="Overview" subtitle={`From ${date(from)} to now, by event time`} actions={spans}>
      <Loaded query={query}>
        {(overview) => (
          <>
            {overview.lanes
              .filter(({ stopped }) => stopped !== null)
              .map(({ lane, stopped }) => (
                <p key={lane} class="notice bad" role="alert">
                  Lane {lane} has stopped: {stopped}
                </p>
              ))}
            {overview.staleInvoices > 0 && (
              <p class="notice warn">
                Fees and rounding are not yet up to date for {counted(overview.staleInvoices, "invoice")}.
              </p>
            )}
            <Headlines overview={overview} isFresh={isFresh} />
          </>
        )}
      </Loaded>
      <LastMonth />
      {query.data && <Details overview={query.data} />}
    </Page>
  );
}

function Details({ overview }: { readonly overview: Overview }): JSX.Element {
  return (
    <>
      <Revenue overview={overview} />
      <div class="columns">
        <Usage overview={overview} />
        <div class="stack">
          <Panel title="Not billed">
            <Table
              label="Events that are not billed"
              columns={reasonColumns(overview.days[0]?.slice(0, 10))}
              rows={overview.reasons}
              keyOf={({ status, reason }) => status + reason}
              empty="No event in this span is unrated, rejected or a duplicate."
            />
          </Panel>
          <Panel title="Lanes">
            <Table label="Lanes" columns={LANES} rows={overview.lanes} keyOf={({ lane }) => lane} />
          </Panel>
        </div>
      </div>
    </>
  );
}

/** False once an answer has stood for longer than the next should have taken. */
function useIsRecent(answer: unknown): boolean {
  const [old, setOld] = useState<unknown>();
  useEffect(() => {
    const timer = setTimeout(() => setOld(answer), FRESH_MS);
    return () => clearTimeout(timer);
  }, [answer]);
  return old !== answer;
}

function Headlines({ overview, isFresh }: { readonly overview: Overview; readonly isFresh: boolean }): JSX.Element {
  const { revenue, events, reasons, lag } = overview;
  const countOf = (wanted: string): number =>
    reasons.reduce((sum, { status, count }) => sum + (status === wanted ? count : 0), 0);
  const [unrated, rejected] = [countOf("unrated"), countOf("rejected")];
  return (
    <dl class="stats">
      {revenue.length === 0 && <Stat label="Revenue" value="—" note="Nothing rated" />}
      {revenue.map(({ currency, total, credit }) => (
        <Stat
          key={currency}
          label="Revenue"
          value={amount(total, currency)}
          unit={currency}
          note={credit === "0" ? "Drafts included" : `Before ${amount(credit, currency)} of credit`}
        />
      ))}
      <Stat
        label="Events"
        value={figure(events.read)}
        note={`Including ${counted(countOf("duplicate"), "duplicate")}`}
      />
      <Stat
        label="Unrated or rejected"
        value={figure(unrated + rejected)}
        note={`${figure(unrated)} unrated, ${figure(rejected)} rejected`}
      />
      <Stat
        label="Lag"
        value={isFresh ? figure(lag) : "Unknown"}
        note={
          !isFresh
            ? "No recent answer, so these figures may be old"
            : lag === 0
              ? "Everything is rated and stored"
              : "Events and facts on their way"
        }
      />
    </dl>
  );
}

function Revenue({ overview: { revenue, days } }: { readonly overview: Overview }): JSX.Element {
  if (revenue.length === 0) {
    return (
      <Panel title="Revenue">
        <p class="placeholder">
          Nothing was rated in this span. Send usage to <code>POST /events</code>, or choose a longer span.
        </p>
      </Panel>
    );
  }
  return (
    <>
      {revenue.map((one) => (
        <RevenueChart key={one.currency} days={days} revenue={one} />
      ))}
    </>
  );
}

interface RevenueChartProps {
  readonly days: readonly string[];
  readonly revenue: Overview["revenue"][number];
}

function RevenueChart({ days, revenue: { currency, meters } }: RevenueChartProps): JSX.Element {
  const [hidden, setHidden] = useViewState(`no-fees-${currency}`);
  const asked = hidden === "";
  const fees = meters.find(({ meter }) => meter === null);
  const series: Series[] = meters.flatMap(({ meter, daily }) =>
    meter === null ? [] : [{ name: meter, values: daily }],
  );
  const choice = fees && series.length > 0 && (
    <label class="check">
      <input type="checkbox" checked={asked} onChange={() => setHidden(asked ? "1" : "")} />
      Show fees and other terms ({amount(fees.total, currency)})
    </label>
  );
  if (fees && (asked || !choice)) series.push({ name: "Fees and other terms", values: fees.daily, muted: true });
  return (
    <Panel
      title={`Revenue in ${currency}`}
      note="By day and meter. Fees are spread over their period."
      actions={choice}
    >
      <DailyChart
        label={`Daily revenue in ${currency}`}
        days={days}
        series={series}
        write={(value) => amount(value, currency)}
      />
    </Panel>
  );
}

function Usage({ overview: { usage, events, days } }: { readonly overview: Overview }): JSX.Element {
  const [picked, choose] = useViewState("usage");
  const chosen = picked === "all" ? "" : picked.slice("of ".length) || (usage[0]?.meter ?? "");
  const meter = usage.find(({ meter }) => meter === chosen);
  const name = meter?.meter ?? "Events";
  const choice = (
    <select
      aria-label="Meter"
      value={meter ? chosen : ""}
      onChange={(event) => choose(event.currentTarget.value ? `of ${event.currentTarget.value}` : "all")}
    >
      <option value="">All events</option>
      {usage.map(({ meter }) => (
        <option key={meter} value={meter}>
          {meter}
        </option>
      ))}
    </select>
  );
  return (
    <Panel title="Usage" note={`${quantity(meter?.total ?? `${events.read}`)} in all`} actions={choice}>
      {events.read === 0 && !meter ? (
        <p class="placeholder">There are no events in this span.</p>
      ) : (
        <DailyChart
          label={`Daily usage: ${name}`}
          days={days}
          series={[{ name, values: meter?.daily ?? events.daily.map(String) }]}
          write={quantity}
        />
      )}
    </Panel>
  );
}
