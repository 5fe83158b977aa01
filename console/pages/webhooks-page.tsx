import type { JSX } from "preact";
import type { Delivery } from "../api/answers.js";
import { request } from "../api/request.js";
import { LIVE_MS } from "../api/use-query.js";
import { time } from "../format/times.js";
import { type Filters, search } from "../route.js";
import { Badge } from "../ui/badge.js";
import { Fields } from "../ui/fields.js";
import { Form, type Input } from "../ui/form.js";
import { Page } from "../ui/page.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import type { Column } from "../ui/table.js";
import { Task } from "../ui/task.js";

const INPUTS: readonly Input[] = [{ name: "status", label: "Status", options: ["pending", "delivered", "failed"] }];

const COLUMNS: readonly Column<Delivery>[] = [
  { head: "Raised", cell: ({ createdAt }) => time(createdAt) },
  { head: "Type", cell: ({ type }) => type },
  { head: "Endpoint", kind: "text", cell: ({ url }) => url },
  { head: "Status", cell: ({ status }) => <Badge status={status} /> },
  { head: "Last error", kind: "text", cell: ({ lastError }) => lastError },
  { head: "Attempts", kind: "figure", cell: ({ attempts }) => attempts },
];

export function WebhooksPage({ filters }: { readonly filters: Filters }): JSX.Element {
  return (
    <Page title="Webhooks" subtitle="Newest first. Open one to see its body, or to resend it.">
      <Panel>
        <Form inputs={INPUTS} values={filters} submit="Search" onSubmit={(values) => search(["webhooks"], values)} />
        <PagedTable
          label="Webhooks"
          route="/webhooks/deliveries"
          params={{ query: { status: filters.status, order: "newest" } }}
          refreshMs={LIVE_MS}
          inputs={INPUTS}
          columns={COLUMNS}
          keyOf={({ id }) => id}
          empty={
            filters.status
              ? "No webhook has this status."
              : "No webhook has been raised. Endpoints are set in the catalog, under webhooks."
          }
          opens={{
            label: ({ type, id }) => `Details of ${type} ${id}`,
            to: (delivery) => <Details delivery={delivery} />,
          }}
        />
      </Panel>
    </Page>
  );
}

function Details({ delivery }: { readonly delivery: Delivery }): JSX.Element {
  const { id, url, lastAttemptAt, nextAttemptAt, payload } = delivery;
  return (
    <>
      <div class="spread">
        <Fields
          of={{
            Id: id,
            "Last attempt": lastAttemptAt && time(lastAttemptAt),
            "Next attempt": nextAttemptAt && time(nextAttemptAt),
          }}
        />
        <Task
          name={`resend-${id}`}
          label="Resend"
          title="Resend this webhook?"
          confirm="Resend"
          act={async () => {
            await request((client) => client.post("/webhooks/deliveries/{id}/retry", { params: { path: { id } } }));
            return { said: "The webhook is queued." };
          }}
        >
          <p>It goes to {url} with the same id, so a receiver that has it already can tell.</p>
        </Task>
      </div>
      <pre>{JSON.stringify(payload, null, 2)}</pre>
    </>
  );
}
