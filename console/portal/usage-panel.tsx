import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useQuery } from "../api/use-query.js";
import { amount, quantity } from "../format/numbers.js";
import { DAY_MS } from "../format/times.js";
import { useViewState } from "../route.js";
import { DownloadButton } from "../ui/download-button.js";
import { Loaded } from "../ui/loaded.js";
import { Panel } from "../ui/panel.js";
import { Chart } from "./chart.js";
import { type Bucket, chartSeries, type UsageRow } from "./chart-series.js";
import { Choice } from "./choice.js";
import { monthStart } from "./local-times.js";
import { meterName, type Summary, type SummaryProps } from "./summary.js";

const ROUTE = "/customers/{id}/usage/series";
const MAX_ROWS = 10_000;
const MEMBERS = [
  ["sum", "All together"],
  ["each", "Each apart"],
  ["none", "Only this one"],
] as const;

type Span = { readonly bucket: Bucket; readonly from?: string; readonly to?: string };

/** The first is the default. */
function spansOf({ forecast, timezone }: Summary, nowMs: number): Map<string, readonly [label: string, span: Span]> {
  const hourMs = DAY_MS / 24;
  const at = (laterMs: number): string => new Date(Math.ceil(nowMs / hourMs) * hourMs + laterMs).toISOString();
  const firstMonth = monthStart(timezone, nowMs, -11);
  const cycleDays = forecast ? (Date.parse(forecast.periodEnd) - Date.parse(forecast.periodStart)) / DAY_MS : 30;
  const bucket = cycleDays <= 2 ? "hour" : cycleDays <= 100 ? "day" : "month";
  const cycles: [string, [string, Span]][] = forecast
    ? [
        ["cycle", ["This cycle", { bucket }]],
        ["previous", ["Previous cycle", { bucket, to: forecast.periodStart }]],
      ]
    : [];
  return new Map([
    ...cycles,
    ["months", ["Last 12 months", { bucket: "month", from: firstMonth, to: at(0) }]],
    ["hours", ["Last 48 hours", { bucket: "hour", from: at(-2 * DAY_MS), to: at(0) }]],
  ]);
}

export function UsagePanel({ summary }: SummaryProps): JSX.Element {
  const { id, meters, timezone, forecast, isPayer, children } = summary;
  const [nowMs] = useState(() => (forecast ? Date.parse(forecast.asOf) : Date.now()));
  const [askedSpan, setSpan] = useViewState("span");
  const [askedMeter, setMeter] = useViewState("meter");
  const [askedSplit, setSplit] = useViewState("by");
  const [askedField, setField] = useViewState("show");
  const [askedMembers, setMembers] = useViewState("members");
  const [members] = (isPayer && MEMBERS.find(([name]) => name === askedMembers)) || MEMBERS[0];
  const spans = spansOf(summary, nowMs);
  const spanName = spans.has(askedSpan) ? askedSpan : ([...spans.keys()][0] as string);
  const [, span] = spans.get(spanName) as [string, Span];
  const meter = meters.length === 1 ? meters[0] : meters.find((each) => each.meter === askedMeter);
  const by = meter?.dimensions.find((name) => name === askedSplit);
  const hasCost = by === undefined || meter?.additive === true;
  const field = meter && (askedField === "quantity" || !hasCost) ? "quantity" : "cost";
  const params = { path: { id }, query: { ...span, meter: meter?.meter, groupBy: by, members } };
  const query = useQuery(ROUTE, { ...params, query: { ...params.query, limit: MAX_ROWS } });

  const currencies = [...new Set(query.data?.series.map(({ currency }) => currency))];
  const [currency = "USD"] = currencies;
  const accounts = new Map([summary, ...children].map((each) => [each.id, each.name]));
  function nameOf(row: UsageRow): string {
    const account = row.customer === undefined ? [] : [accounts.get(row.customer) || row.customer];
    const parts = [...account, ...(by === undefined ? [] : [row.group[by] ?? `No ${by}`])];
    const name = parts.length > 0 ? parts.join(", ") : meterName(summary, row.meter);
    return field === "cost" && currencies.length > 1 ? `${name}, ${row.currency}` : name;
  }
  const adds = field === "cost" ? currencies.length === 1 : meter?.additive === true;
  const what = field === "cost" ? `Cost${currencies.length === 1 ? ` in ${currency}` : ""}` : "Quantity";
  const csv = (
    <DownloadButton
      label="Download CSV"
      fileName="usage.csv"
      ask={(client) =>
        client.get(ROUTE, { params: { ...params, query: { ...params.query, format: "csv" } }, parseAs: "stream" })
      }
    />
  );
  return (
    <Panel title="Usage" note={`${what} by ${span.bucket} (${timezone.replaceAll("_", " ")})`} actions={csv}>
      <div class="form">
        <Choice
          label="Time"
          value={spanName}
          choices={[...spans].map(([name, [label]]) => [name, label])}
          onChoose={setSpan}
        />
        {isPayer && <Choice label="Accounts" value={members} choices={MEMBERS} onChoose={setMembers} />}
        {meters.length > 1 && (
          <Choice
            label="Of"
            value={meter?.meter ?? ""}
            choices={[
              ["", "Everything"],
              ...meters.map((each) => [each.meter, meterName(summary, each.meter)] as const),
            ]}
            onChoose={setMeter}
          />
        )}
        {meter && meter.dimensions.length > 0 && (
          <Choice
            label="Split by"
            value={by ?? ""}
            choices={[["", "Nothing"], ...meter.dimensions.map((name) => [name, name] as const)]}
            onChoose={setSplit}
          />
        )}
        {meter && hasCost && (
          <Choice
            label="Show"
            value={field}
            choices={[
              ["cost", "Cost"],
              ["quantity", "Quantity"],
            ]}
            onChoose={setField}
          />
        )}
      </div>
      <Loaded query={query}>
        {(answer) => {
          const chart = chartSeries(answer, span.bucket, { field, nameOf, rest: adds });
          if (chart.series.length === 0) {
            return (
              <p class="placeholder">
                {answer.series.length > 0 ? "This usage cost nothing." : "There is no usage in this time."}
              </p>
            );
          }
          return (
            <>
              {answer.next && (
                <p class="notice warn">The chart stops short, as there is too much to draw. The CSV has it all.</p>
              )}
              <Chart
                {...chart}
                label={`${what} by ${span.bucket}`}
                write={field === "cost" ? (value) => amount(value, currency) : quantity}
                stacked={adds}
              />
              {forecast && answer.series.some(({ start }) => Date.parse(start) > Date.parse(forecast.asOf)) && (
                <p class="muted">What you hold now, such as seats, is counted up to the end of the cycle.</p>
              )}
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}
