import type { JSX } from "preact";
import { useQuery } from "../api/use-query.js";
import { amount, money } from "../format/numbers.js";
import { Badge } from "../ui/badge.js";
import { Fields } from "../ui/fields.js";
import { Loaded } from "../ui/loaded.js";
import { Panel } from "../ui/panel.js";
import { Table } from "../ui/table.js";
import { Chart } from "./chart.js";
import { localFormat, localPeriod } from "./local-times.js";
import { REFRESH_MS, type SummaryProps } from "./summary.js";

const LEAST_DAYS = 7;
/** A draft settles credit over its whole cycle, while the wallet is drawn only as events arrive. */
const NEW_CREDIT = " New credit can also pay for this cycle's earlier usage, so less may be left once it is invoiced.";

// Many customers have neither, so each panel shows only once it has something to say.

export function CreditPanel({ summary }: SummaryProps): JSX.Element | null {
  const query = useQuery("/customers/{id}/wallet", { path: { id: summary.id } }, REFRESH_MS);
  const { balance = "0", currency, grants = [] } = query.data ?? {};
  if (!query.error && grants.length === 0) return null;
  const date = localFormat(summary.timezone, "date");
  const cycleStartMs = summary.forecast ? Date.parse(summary.forecast.periodStart) : Infinity;
  const hasNewCredit = grants.some(
    ({ id, status, createdAt }) =>
      !id.startsWith("plan:") && status === "active" && Date.parse(createdAt) > cycleStartMs,
  );
  return (
    <Panel title="Credit" note={currency && `${money(balance, currency)} is left.${hasNewCredit ? NEW_CREDIT : ""}`}>
      <Loaded query={query}>
        {() => (
          <>
            <Balances summary={summary} />
            <Table
              label="Credit"
              rows={grants.filter(({ status }) => status === "active" || status === "scheduled")}
              keyOf={({ id }) => id}
              empty="All credit has ended."
              columns={[
                {
                  head: "Credit",
                  kind: "text",
                  cell: ({ id, start, createdAt }) =>
                    id.startsWith("plan:") ? "Included in your plan" : `From ${date(start ?? createdAt)}`,
                },
                { head: "Expires", cell: ({ expires }) => (expires ? date(expires) : "Never") },
                { head: "Amount", kind: "figure", cell: (grant) => money(grant.amount, grant.currency) },
                { head: "Left", kind: "figure", cell: (grant) => money(grant.remaining, grant.currency) },
              ]}
            />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Balances({ summary: { id, timezone } }: SummaryProps): JSX.Element {
  const day = localFormat(timezone, "day");
  return (
    <Loaded query={useQuery("/customers/{id}/wallet/burn-down", { path: { id } })}>
      {({ currency, days: all }) => {
        const first = all.findIndex(({ used, balance }) => used !== "0" || balance !== "0");
        const days = all.slice(Math.min(first, all.length - LEAST_DAYS));
        if (currency === null || first < 0) return null;
        return (
          <Chart
            label="Credit used and left on each day"
            times={days.map(({ start }) => day(start))}
            series={[
              { name: "Left", values: days.map(({ balance }) => balance) },
              { name: "Used that day", values: days.map(({ used }) => used), muted: true },
            ]}
            write={(value) => amount(value, currency)}
            stacked
          />
        );
      }}
    </Loaded>
  );
}

export function CommitmentsPanel({ summary: { id, timezone } }: SummaryProps): JSX.Element | null {
  const query = useQuery("/customers/{id}/commitments", { path: { id }, query: { limit: 1000 } });
  if (!query.error && !query.data?.data.length) return null;
  const date = localFormat(timezone, "date");
  return (
    <Panel title="Commitments">
      <Loaded query={query}>
        {({ data }) =>
          data.toReversed().map(({ id, type, status, start, end, currency, used, remaining, runsOutAt, burnDown }) => (
            <div class="entry" key={id}>
              <h3>
                {localPeriod(timezone, start, end)} <Badge status={status} />
              </h3>
              <progress
                class="wide"
                aria-label="Commitment used"
                value={Number(used)}
                max={Number(used) + Number(remaining)}
              />
              <Fields
                of={{
                  Used: money(used, currency),
                  [type === "prepaid" ? "Prepaid and left" : "Left to use"]: money(remaining, currency),
                  "Runs out": runsOutAt && `About ${date(runsOutAt)}`,
                }}
              />
              {status === "active" && burnDown.length > 0 && (
                <Chart
                  label="Commitment used and left in each cycle"
                  times={burnDown.map((cycle) => date(cycle.start))}
                  series={[
                    { name: "Left", values: burnDown.map((cycle) => cycle.remaining) },
                    { name: "Used in the cycle", values: burnDown.map((cycle) => cycle.used), muted: true },
                  ]}
                  write={(value) => amount(value, currency)}
                  stacked
                />
              )}
            </div>
          ))
        }
      </Loaded>
    </Panel>
  );
}
