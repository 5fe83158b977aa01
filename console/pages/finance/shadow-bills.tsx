import type { JSX } from "preact";
import type { Schemas } from "../../../sdk/client/index.js";
import { useCanWrite } from "../../api/access.js";
import { request } from "../../api/request.js";
import { useAction } from "../../api/use-action.js";
import { LIVE_MS, useQuery } from "../../api/use-query.js";
import { figure } from "../../format/numbers.js";
import { time } from "../../format/times.js";
import { type Filters, linkTo } from "../../route.js";
import { Badge } from "../../ui/badge.js";
import { Loaded } from "../../ui/loaded.js";
import { Panel } from "../../ui/panel.js";
import { Refusal } from "../../ui/refusal.js";
import { type Column, Table } from "../../ui/table.js";
import { rawBody } from "../raw-body.js";
import { Working } from "../working.js";
import { FinanceFrame } from "./finance-frame.js";
import { SHADOW_PATH, ShadowBill } from "./shadow-bill.js";

const MOST_MEGABYTES = 20;

const COLUMNS: readonly Column<Schemas["ShadowBill"]>[] = [
  { head: "File", kind: "text", cell: ({ id, name }) => <a href={linkTo(SHADOW_PATH, { id })}>{name}</a> },
  { head: "Compared", cell: ({ createdAt }) => time(createdAt) },
  {
    head: "Result",
    cell: ({ status, summary }) =>
      summary ? (
        <span class={`badge ${summary.agrees ? "good" : "warn"}`}>{summary.agrees ? "Agrees" : "Differs"}</span>
      ) : (
        <Badge status={status} />
      ),
  },
  {
    head: "Differences",
    kind: "figure",
    cell: ({ summary }) =>
      summary &&
      figure(Object.entries(summary.counts).reduce((sum, [name, count]) => sum + (name === "agrees" ? 0 : count), 0)),
  },
];

export function ShadowBills({ filters: { id, status } }: { readonly filters: Filters }): JSX.Element {
  return id ? <ShadowBill key={id} id={id} status={status} /> : <AllBills />;
}

function AllBills(): JSX.Element {
  const query = useQuery("/shadow-bills", {}, LIVE_MS);
  return (
    <FinanceFrame
      report="shadow"
      title="Shadow bills"
      subtitle="Another system's invoices beside ours, before tax. No bill changes."
    >
      {useCanWrite() && <Upload />}
      <Panel title="Comparisons">
        <Loaded query={query}>
          {({ data }) => (
            <Table
              label="Shadow bills"
              columns={COLUMNS}
              rows={data}
              keyOf={({ id }) => id}
              empty="No file has been compared."
            />
          )}
        </Loaded>
      </Panel>
    </FinanceFrame>
  );
}

function Upload(): JSX.Element {
  const action = useAction([{ name: "tolerance", label: "Tolerance" }]);
  async function send(form: FormData): Promise<void> {
    const file = form.get("file") as File;
    if (file.size > MOST_MEGABYTES * 2 ** 20)
      throw new Error(`A file is at most ${MOST_MEGABYTES} MB. Choose fewer months.`);
    const given = [...form].filter(([name, value]) => name !== "file" && value !== "");
    const params = { query: { name: file.name, ...Object.fromEntries(given) } };
    const { id } = await request((client) => client.post("/shadow-bills", { ...rawBody(file), params }));
    location.assign(linkTo(SHADOW_PATH, { id }));
  }
  return (
    <Panel
      title="Compare a file"
      note="A CSV or workbook with customer, period_start and total, or Stripe's or Lago's invoices as JSON."
    >
      <Refusal of={action} />
      <form
        class="form upload"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          void action.run(() => send(form));
        }}
      >
        <label class="field">
          Their invoices
          <input type="file" name="file" required />
        </label>
        <label class="field">
          Tolerance
          <input name="tolerance" inputMode="decimal" placeholder="0.01" autocomplete="off" />
        </label>
        <label class="field">
          Order of dates
          <select name="dates">
            <option value="">Automatic</option>
            <option value="dayFirst">Day first</option>
            <option value="monthFirst">Month first</option>
          </select>
        </label>
        <label class="check">
          <input type="checkbox" name="onlyListed" value="true" />
          Only the file's periods
        </label>
        <button type="submit" class="primary" aria-disabled={action.busy}>
          Compare
        </button>
      </form>
      {action.busy && <Working>Reading the file…</Working>}
    </Panel>
  );
}
