import type { JSX } from "preact";
import { STATUSES } from "../../domain/events/verdict.js";
import type { StoredEvent } from "../api/answers.js";
import { time } from "../format/times.js";
import { sentence } from "../format/words.js";
import { type Filters, search } from "../route.js";
import { Badge } from "../ui/badge.js";
import { CustomerLink } from "../ui/customer-link.js";
import { Form, type Input } from "../ui/form.js";
import { Page } from "../ui/page.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import type { Column } from "../ui/table.js";
import { RawEvent } from "./raw-event.js";

const INPUTS: readonly Input[] = [
  { name: "customer", label: "Customer id" },
  { name: "id", label: "Event id" },
  { name: "type", label: "Type" },
  { name: "status", label: "Verdict", options: [...STATUSES, "pending"] },
];

const COLUMNS: readonly Column<StoredEvent>[] = [
  { head: "Time", cell: (event) => time(event.time) },
  { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
  { head: "Event", kind: "text", cell: ({ id }) => id },
  { head: "Type", kind: "text", cell: ({ type }) => type },
  { head: "Verdict", cell: ({ status }) => <Badge status={status} /> },
  { head: "Reason", cell: ({ reason }) => reason && sentence(reason) },
];

export function EventsPage({ filters }: { readonly filters: Filters }): JSX.Element {
  return (
    <Page
      title="Events"
      subtitle="Every record that arrived, in the order of its partition. An id is found sooner with its customer."
    >
      <Panel>
        <Form inputs={INPUTS} values={filters} submit="Search" onSubmit={(values) => search(["events"], values)} />
        <PagedTable
          label="Events"
          route="/events"
          params={{ query: filters }}
          columns={COLUMNS}
          keyOf={({ partition, offset }) => `${partition} ${offset}`}
          empty={Object.keys(filters).length > 0 ? "No event matches." : "No event has arrived yet."}
          opens={{
            label: ({ id, offset }) => `Details of event ${id ?? `at offset ${offset}`}`,
            to: (event) => <RawEvent event={event} />,
          }}
        />
      </Panel>
    </Page>
  );
}
