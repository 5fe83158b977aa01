import type { JSX } from "preact";
import { useCanWrite } from "../api/access.js";
import type { JobReport } from "../api/answers.js";
import { request } from "../api/request.js";
import { useAction } from "../api/use-action.js";
import { LIVE_MS } from "../api/use-query.js";
import { figure } from "../format/numbers.js";
import { spanOfDays, time } from "../format/times.js";
import { sentence } from "../format/words.js";
import { type Filters, linkTo } from "../route.js";
import { Badge } from "../ui/badge.js";
import { Form, type Input } from "../ui/form.js";
import { Page } from "../ui/page.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import { Refusal } from "../ui/refusal.js";
import type { Column } from "../ui/table.js";

const INPUTS: readonly Input[] = [
  { name: "customer", label: "Customer id", hint: "All" },
  { name: "first", field: "from", label: "First day", type: "date" },
  { name: "last", field: "to", label: "Last day", type: "date" },
  { name: "catalogVersion", label: "Catalog version", type: "number", hint: "Keep prices" },
  { name: "reason", label: "Reason" },
];

const COLUMNS: readonly Column<JobReport>[] = [
  { head: "Replay", cell: ({ jobId, revision }) => <a href={linkTo(["replays", jobId])}>Revision {revision}</a> },
  { head: "Status", cell: ({ status }) => <Badge status={status} /> },
  { head: "Kind", cell: ({ kind }) => sentence(kind) },
  { head: "Customer", kind: "text", cell: ({ customer }) => customer },
  { head: "Reason", kind: "text", cell: ({ reason }) => reason },
  { head: "Started", cell: ({ createdAt }) => time(createdAt) },
  { head: "Events read", kind: "figure", cell: ({ progress }) => figure(progress.events) },
];

export function ReplaysPage(): JSX.Element {
  const action = useAction(INPUTS);
  const canWrite = useCanWrite();
  function start({ first, last, ...rest }: Filters): void {
    void action.run(async () => {
      const body = { ...rest, ...spanOfDays(first, last), dryRun: true };
      const { jobId } = await request((client) => client.post("/replay", { body }));
      location.assign(linkTo(["replays", jobId]));
    });
  }
  return (
    <Page title="Replays" subtitle="A replay rates stored usage again, as a new revision.">
      {canWrite && (
        <Panel title="Try a replay" note="No bill changes until you have seen the difference and promote it.">
          <Refusal of={action} />
          <Form inputs={INPUTS} submit="Start a dry run" onSubmit={start} />
        </Panel>
      )}
      <Panel title="History">
        <PagedTable
          label="Replays"
          route="/replay"
          params={{}}
          refreshMs={LIVE_MS}
          columns={COLUMNS}
          keyOf={({ jobId }) => jobId}
          empty="Nothing has been replayed."
        />
      </Panel>
    </Page>
  );
}
