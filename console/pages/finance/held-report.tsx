import type { JSX } from "preact";
import type { Answer } from "../../../sdk/client/index.js";
import { useQuery } from "../../api/use-query.js";
import { counted, figure } from "../../format/numbers.js";
import { period } from "../../format/times.js";
import { pairs } from "../../format/words.js";
import { linkTo } from "../../route.js";
import { CustomerLink } from "../../ui/customer-link.js";
import { PagedTable } from "../../ui/paged-table.js";
import { Panel } from "../../ui/panel.js";
import type { Column } from "../../ui/table.js";
import { unratedLink } from "../unrated-link.js";
import { FinanceFrame } from "./finance-frame.js";

type Held = Answer<"get", "/held-drafts">["data"][number];

const COLUMNS: readonly Column<Held>[] = [
  {
    head: "Draft",
    cell: ({ id, periodStart, periodEnd }) => <a href={linkTo(["invoices", id])}>{period(periodStart, periodEnd)}</a>,
  },
  { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
  { head: "Why", kind: "text", cell: ({ reason }) => reason.replace(/\{".*\}/, groupText) },
  {
    head: "Unrated",
    kind: "figure",
    cell: (draft) =>
      draft.unratedEvents > 0 && <a href={unratedLink(draft)}>{counted(draft.unratedEvents, "event")}</a>,
  },
  { head: "Before tax", kind: "figure", cell: ({ total, currency }) => `${figure(total)} ${currency}` },
];

/** A reason names a group in JSON, which it may have cut short. */
function groupText(json: string): string {
  try {
    return `(${pairs(JSON.parse(json))})`;
  } catch {
    return json;
  }
}

export function HeldReport(): JSX.Element {
  const count = useQuery("/held-drafts", { query: { limit: 1 } }).data?.count;
  return (
    <FinanceFrame report="held" title="Held drafts" subtitle="They will not be finalized until somebody acts">
      <Panel
        title={count ? counted(count, "draft") : undefined}
        note="The earliest end first. Mend the cause, or finalize the draft as it is."
      >
        <PagedTable
          label="Held drafts"
          route="/held-drafts"
          params={{}}
          columns={COLUMNS}
          keyOf={({ id }) => id}
          empty="No draft is held."
        />
      </Panel>
    </FinanceFrame>
  );
}
