import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Answer, Schemas } from "../../../sdk/client/index.js";
import { useQuery } from "../../api/use-query.js";
import { counted, figure, quantity, signed } from "../../format/numbers.js";
import { date, time } from "../../format/times.js";
import { linkTo } from "../../route.js";
import { CustomerLink } from "../../ui/customer-link.js";
import { Loaded } from "../../ui/loaded.js";
import { PagedTable } from "../../ui/paged-table.js";
import { Panel } from "../../ui/panel.js";
import { Stat } from "../../ui/stat.js";
import { type Column, Table } from "../../ui/table.js";
import { Working } from "../working.js";
import { FinanceFrame } from "./finance-frame.js";
import { isMonth, shortMonth } from "./months.js";

type Period = Answer<"get", "/shadow-bills/{id}/periods">["data"][number];
type Summary = NonNullable<Schemas["ShadowBill"]["summary"]>;

export const SHADOW_PATH = ["finance", "shadow"];

const PROGRESS_MS = 500;

const RESULTS: Readonly<Record<Period["status"], readonly [label: string, tone: string]>> = {
  differs: ["Differs", "warn"],
  onlyTheirs: ["Only theirs", "bad"],
  onlyOurs: ["Only ours", "bad"],
  agrees: ["Agrees", "good"],
};

const PERIODS: readonly Column<Period>[] = [
  {
    head: "Customer",
    kind: "text",
    cell: ({ customer, ours }) => (ours === null ? customer : <CustomerLink id={customer} />),
  },
  {
    head: "Period from",
    cell: ({ periodStart: start }) =>
      isMonth(start) ? shortMonth(start) : Number.isNaN(Date.parse(start)) ? start : date(start),
  },
  { head: "Result", cell: ({ status }) => <span class={`badge ${RESULTS[status][1]}`}>{RESULTS[status][0]}</span> },
  { head: "Ours", kind: "figure", cell: ({ ours }) => ours && figure(ours) },
  { head: "Theirs", kind: "figure", cell: ({ theirs }) => theirs && figure(theirs) },
  {
    head: "Difference",
    kind: "figure",
    cell: ({ difference, currency }) => <strong>{`${signed(difference)} ${currency ?? ""}`}</strong>,
  },
];

const LINES: readonly Column<Period["lines"][number]>[] = [
  {
    head: "Line",
    kind: "text",
    cell: ({ line, theirLine }) => [...new Set([line, theirLine])].filter(Boolean).join(" / "),
  },
  { head: "Our quantity", kind: "figure", cell: ({ ourQuantity }) => ourQuantity && quantity(ourQuantity) },
  { head: "Their quantity", kind: "figure", cell: ({ theirQuantity }) => theirQuantity && quantity(theirQuantity) },
  { head: "Ours", kind: "figure", cell: ({ ours }) => ours && figure(ours) },
  { head: "Theirs", kind: "figure", cell: ({ theirs }) => theirs && figure(theirs) },
  { head: "Difference", kind: "figure", cell: ({ difference }) => difference && signed(difference) },
];

export function ShadowBill({ id, status }: { readonly id: string; readonly status: string | undefined }): JSX.Element {
  const hasEnded = useRef(false);
  const query = useQuery("/shadow-bills/{id}", { path: { id } }, hasEnded.current ? undefined : PROGRESS_MS);
  const bill = query.data;
  hasEnded.current = query.error?.code === "notFound" || (bill !== undefined && bill.status !== "running");
  return (
    <FinanceFrame
      report="shadow"
      title={bill?.name ?? "Shadow bill"}
      subtitle={bill && `Compared on ${time(bill.createdAt)}, before tax. A difference is ours less theirs.`}
    >
      <Loaded query={query}>
        {({ progress, error, summary }) => {
          if (summary) return <Result id={id} summary={summary} status={status} />;
          if (error)
            return (
              <p class="notice bad" role="alert">
                {error}
              </p>
            );
          return (
            <Working share={progress.done / Math.max(progress.customers, 1)}>
              Comparing: {figure(progress.done)} of {counted(progress.customers, "customer")}
            </Working>
          );
        }}
      </Loaded>
    </FinanceFrame>
  );
}

function Result({
  id,
  summary,
  status,
}: {
  readonly id: string;
  readonly summary: Summary;
  readonly status: string | undefined;
}): JSX.Element {
  const results = (
    <nav class="segments wrapping" aria-label="Result">
      <a href={linkTo(SHADOW_PATH, { id })} aria-current={!status}>
        All
      </a>
      {Object.entries(RESULTS).map(([name, [label]]) => (
        <a key={name} href={linkTo(SHADOW_PATH, { id, status: name })} aria-current={name === status}>
          {label} ({figure(summary.counts[name as Period["status"]] ?? 0)})
        </a>
      ))}
    </nav>
  );
  return (
    <>
      {summary.agrees && <p class="notice good">Every period agrees, to within {summary.tolerance}.</p>}
      {summary.totals.map(({ currency, ours, theirs, difference }) => (
        <dl key={currency} class="stats">
          <Stat label="Ours" value={figure(ours)} unit={currency} />
          <Stat label="Theirs" value={figure(theirs)} unit={currency} note={!currency && "In no known currency"} />
          <Stat label="Difference" value={signed(difference)} unit={currency} />
        </dl>
      ))}
      <Panel title="Periods" note="The largest difference first" actions={results}>
        <PagedTable
          label="Periods"
          route="/shadow-bills/{id}/periods"
          params={{ path: { id }, query: { status } }}
          columns={PERIODS}
          keyOf={({ customer, periodStart, currency }) => JSON.stringify([customer, periodStart, currency])}
          empty="No period has this result."
          opens={{ label: ({ customer }) => `Lines of ${customer}`, to: (period) => <Lines of={period} /> }}
        />
      </Panel>
    </>
  );
}

function Lines({ of: { note, lines, invoices, draft, references } }: { readonly of: Period }): JSX.Element {
  return (
    <>
      {note && <p>{note}</p>}
      {lines.length > 0 && (
        <Table label="Compared lines" columns={LINES} rows={lines} keyOf={(line) => lines.indexOf(line)} />
      )}
      <p class="links muted">
        {invoices.map((invoice, index) => (
          <a key={invoice} href={linkTo(["invoices", invoice])}>
            Our invoice{invoices.length > 1 && ` ${index + 1} of ${invoices.length}`}
          </a>
        ))}
        {invoices.length === 0 && <span>We have no invoice for it.</span>}
        {draft && <span>Ours could still change.</span>}
        {references.length > 0 && <span>Theirs: {references.join(", ")}</span>}
      </p>
    </>
  );
}
