import type { JSX } from "preact";
import type { ChangedEvent, LineDiff, PeriodDiff } from "../api/answers.js";
import { useQuery } from "../api/use-query.js";
import { counted, figure, quantity, signed } from "../format/numbers.js";
import { date, period, time } from "../format/times.js";
import { pairs, sentence } from "../format/words.js";
import { Badge } from "../ui/badge.js";
import { CustomerLink } from "../ui/customer-link.js";
import { Loaded } from "../ui/loaded.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import { type Column, Table } from "../ui/table.js";
import { BillChanges } from "./bill-changes.js";

const PERIODS: readonly Column<PeriodDiff>[] = [
  { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
  { head: "Period", cell: ({ periodStart, periodEnd }) => period(periodStart, periodEnd) },
  { head: "Billed", cell: ({ closed }) => (closed ? "As an adjustment" : "In its draft") },
  { head: "Before", kind: "figure", cell: ({ before }) => figure(before) },
  { head: "After", kind: "figure", cell: ({ after }) => figure(after) },
  {
    head: "Difference",
    kind: "figure",
    cell: ({ difference, currency }) => (
      <strong>
        {signed(difference)} {currency}
      </strong>
    ),
  },
];

const LINES: readonly Column<LineDiff>[] = [
  {
    head: "Line",
    kind: "text",
    cell: ({ kind, charge, group }) => (
      <>
        {charge ?? sentence(kind)} <span class="muted">{pairs(group)}</span>
      </>
    ),
  },
  {
    head: "Quantity before",
    kind: "figure",
    cell: ({ kind, before }) => kind === "usage" && quantity(before.quantity),
  },
  { head: "Quantity after", kind: "figure", cell: ({ kind, after }) => kind === "usage" && quantity(after.quantity) },
  { head: "Amount before", kind: "figure", cell: ({ before }) => figure(before.amount) },
  { head: "Amount after", kind: "figure", cell: ({ after }) => figure(after.amount) },
];

const EVENTS: readonly Column<ChangedEvent>[] = [
  { head: "Time", cell: (event) => time(event.time) },
  { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
  { head: "Event", kind: "text", cell: ({ id }) => id },
  { head: "Before", cell: ({ before }) => <Badge status={before.status} /> },
  { head: "After", cell: ({ after }) => <Badge status={after.status} /> },
];

export function ReplayDiff({ id }: { readonly id: string }): JSX.Element {
  const query = useQuery("/replay/{jobId}/diff", { path: { jobId: id }, query: { limit: 1 } });
  return (
    <Loaded query={query}>
      {({ totals, events }) => (
        <>
          {totals.length > 0 && (
            <Panel title="Difference by customer">
              <BillChanges id={id} totals={totals} />
            </Panel>
          )}
          <Panel title="Difference by period" note="The largest change first">
            <PagedTable
              label="Difference by period"
              route="/replay/{jobId}/diff"
              params={{ path: { jobId: id } }}
              columns={PERIODS}
              keyOf={({ invoiceId }) => invoiceId}
              empty="This replay changes no bill."
              opens={{
                label: ({ customer, periodStart }) => `Lines of ${customer} from ${date(periodStart)}`,
                to: ({ lines }) => (
                  <Table label="Changed lines" columns={LINES} rows={lines} keyOf={(line) => line.id} />
                ),
              }}
            />
          </Panel>
          {events.count > 0 && (
            <Panel title="Changed verdicts" note={counted(events.count, "event")}>
              <PagedTable
                label="Changed verdicts"
                route="/replay/{jobId}/events"
                params={{ path: { jobId: id } }}
                limit={10}
                columns={EVENTS}
                keyOf={({ partition, offset }) => `${partition} ${offset}`}
              />
            </Panel>
          )}
        </>
      )}
    </Loaded>
  );
}
