import type { JSX } from "preact";
import type { Discrepancy, Reconciliation } from "../api/answers.js";
import { useAction } from "../api/use-action.js";
import { counted, figure, fine } from "../format/numbers.js";
import { date, spanOfDays, time } from "../format/times.js";
import { sentence } from "../format/words.js";
import { type Filters, linkTo } from "../route.js";
import { CustomerLink } from "../ui/customer-link.js";
import { Form, type Input } from "../ui/form.js";
import { Loaded } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { Panel } from "../ui/panel.js";
import { Stat } from "../ui/stat.js";
import { type Column, Table } from "../ui/table.js";
import { Remedy } from "./remedy.js";
import { type DatedReport, useReport } from "./use-report.js";
import { Working } from "./working.js";

const INPUTS: readonly Input[] = [
  { name: "customer", label: "Customer id", hint: "All" },
  { name: "eventCode", label: "Event type", hint: "All" },
  { name: "first", field: "from", label: "First day", type: "date" },
  { name: "last", field: "to", label: "Last day", type: "date" },
];

const DISCREPANCIES: readonly Column<Discrepancy>[] = [
  { head: "Kind", cell: ({ code }) => sentence(code) },
  { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
  { head: "Period from", cell: ({ periodStart }) => periodStart && date(periodStart) },
  { head: "Charge", kind: "text", cell: ({ charge }) => charge },
  { head: "What differs", kind: "text", cell: ({ message }) => message },
];

const MONEY: readonly Column<[string, Reconciliation["byCurrency"][string]]>[] = [
  { head: "Currency", cell: ([currency]) => currency },
  { head: "Paid by credit", kind: "figure", cell: ([, sums]) => fine(sums.walletDebitAmount) },
  { head: "Accrued", kind: "figure", cell: ([, sums]) => fine(sums.accruedAmount) },
  { head: "Cost", kind: "figure", cell: ([, sums]) => fine(sums.totalCost) },
];

const STEPS: readonly Column<readonly [string, number]>[] = [
  { head: "Step", kind: "text", cell: ([step]) => step },
  { head: "Count", kind: "figure", cell: ([, count]) => figure(count) },
];

/** A run reads every event in its scope, so it starts only when asked. `run` in the address says that it was. */
export function ReconciliationPage({ filters }: { readonly filters: Filters }): JSX.Element {
  const { run, customer, eventCode, first, last } = filters;
  const scope = { customer, eventCode, ...spanOfDays(first, last) };
  const action = useAction();
  function start(values: Filters): void {
    void action.run(async () =>
      location.assign(linkTo(["reconciliation"], { ...values, run: Date.now().toString(36) })),
    );
  }
  return (
    <Page
      title="Reconciliation"
      subtitle="Checks the raw events, facts, counters, wallets and invoices against each other."
    >
      <Panel>
        <Form inputs={INPUTS} values={filters} submit="Reconcile" onSubmit={start} />
        {!run && (
          <p class="placeholder">
            A run reads every event in its scope. With many events, name a customer or some days.
          </p>
        )}
      </Panel>
      {run && <Run key={JSON.stringify([run, scope])} run={run} scope={scope} />}
    </Page>
  );
}

function Run({ run, scope }: { readonly run: string; readonly scope: Filters }): JSX.Element {
  const query = useReport(run, scope);
  if (!query.data && !query.error) return <Working>Reconciling. You can leave this page and come back.</Working>;
  return (
    <Loaded query={query} inputs={INPUTS}>
      {(dated) => <Report of={dated} onMend={query.mend} />}
    </Loaded>
  );
}

function Report({
  of: { report, at },
  onMend,
}: {
  readonly of: DatedReport;
  readonly onMend: () => Promise<void>;
}): JSX.Element {
  const { events, checked, discrepancies, deltaExplanation: delta, leftOut, gaps, repeats } = report;
  const steps = [
    ["Events read", events.read],
    ["Events that are not rated", delta.notRated],
    ["Rated only by a replay", delta.ratedByReplay],
    ["Unrated by a replay", delta.unratedByReplay],
    ["Further charges of the same events", delta.furtherLines],
    ["Fees, corrections and other facts with no event", delta.withoutEvent],
  ] as const;
  return (
    <>
      <p class={`notice ${report.balanced ? "good" : "bad"}`} role="status">
        <span>
          <strong>
            {report.balanced ? "Balanced." : `Not balanced: ${counted(report.discrepancyCount, "difference")}.`}
          </strong>{" "}
          {counted(checked.periods, "period")} and {counted(checked.invoices, "invoice")} were checked on {time(at)}.
        </span>
      </p>
      {!report.complete && (
        <p class="notice warn">
          This run left out what was still on its way: a lag of {figure(report.lag)}, and{" "}
          {counted(leftOut.periodCount, "period")}. Run it again to check them.
        </p>
      )}
      {gaps.length > 0 && (
        <p class="notice warn">
          The log has {counted(gaps.length, "gap")} that an operator accepted. Their records are in no count.
        </p>
      )}
      {repeats.count > 0 && (
        <p class="notice warn">{counted(repeats.count, "event")} came again outside the deduplication window.</p>
      )}
      <dl class="stats">
        {Object.entries(events).map(([status, count]) => (
          <Stat key={status} label={sentence(status)} value={figure(count)} />
        ))}
      </dl>
      {discrepancies.length > 0 && (
        <Panel
          title="Differences"
          note={discrepancies.length < report.discrepancyCount && `The first ${figure(discrepancies.length)}`}
        >
          <Table
            label="Differences"
            columns={DISCREPANCIES}
            rows={discrepancies}
            keyOf={(row) => discrepancies.indexOf(row)}
            opens={{
              label: ({ code }) => `Remedy for ${sentence(code)}`,
              to: (row) => <Remedy of={row} onMend={onMend} />,
            }}
          />
        </Panel>
      )}
      <div class="columns">
        <Panel title="From events to facts">
          <Table
            label="From events to facts"
            columns={STEPS}
            rows={steps}
            keyOf={([step]) => step}
            total={["Facts", figure(report.factCount)]}
          />
        </Panel>
        <Panel title="Money" note="Before rounding">
          <Table
            label="Money"
            columns={MONEY}
            rows={Object.entries(report.byCurrency)}
            keyOf={([currency]) => currency}
            empty="Nothing in this scope has a cost."
          />
        </Panel>
      </div>
    </>
  );
}
