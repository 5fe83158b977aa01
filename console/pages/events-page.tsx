import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { REASONS, STATUSES } from "../../domain/events/verdict.js";
import { useCanWrite } from "../api/access.js";
import type { StoredEvent } from "../api/answers.js";
import { spanOfDays } from "../format/times.js";
import { type Filters, search } from "../route.js";
import { VoidByFilter, VoidPicked, whereOf } from "../tasks/void-events.js";
import { Form, type Input } from "../ui/form.js";
import { Page } from "../ui/page.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import { DAYS, EVENT_COLUMNS, nameOf, placeOf } from "./event-columns.js";
import { RawEvent } from "./raw-event.js";

const INPUTS: readonly Input[] = [
  { name: "customer", label: "Customer id" },
  { name: "id", label: "Event id" },
  { name: "type", label: "Type" },
  { name: "source", label: "Source" },
  { name: "property", field: "where", label: "Property" },
  { name: "value", label: "Value" },
  { name: "status", label: "Verdict", options: [...STATUSES, "pending"] },
  { name: "reason", label: "Reason", options: REASONS.toSorted() },
  ...DAYS,
];

/** A void takes the event that holds an identity, so picking a repeat would void the one that it repeats. */
function canBeVoided({ status, reason }: StoredEvent): boolean {
  return status === "rated" || (status === "unrated" && reason !== "voided");
}

export function EventsPage({ filters }: { readonly filters: Filters }): JSX.Element {
  const { first, last, property, value, ...given } = filters;
  const query = { ...spanOfDays(first, last), where: whereOf(filters) as never, order: "newest", ...given };
  const [picked, setPicked] = useState<readonly StoredEvent[]>([]);
  function pick(event: StoredEvent): JSX.Element | false {
    const others = picked.filter((each) => placeOf(each) !== placeOf(event));
    const isPicked = others.length < picked.length;
    return (
      canBeVoided(event) && (
        <input
          type="checkbox"
          aria-label={`Pick ${nameOf(event)}`}
          checked={isPicked}
          onChange={() => setPicked(isPicked ? others : [...others, event])}
        />
      )
    );
  }
  return (
    <Page
      title="Events"
      subtitle="Every record, the last to arrive first."
      actions={<VoidByFilter filters={filters} />}
    >
      <Panel>
        <Form inputs={INPUTS} values={filters} submit="Search" onSubmit={(values) => search(["events"], values)} />
        <PagedTable
          label="Events"
          route="/events"
          params={{ query }}
          inputs={INPUTS}
          columns={EVENT_COLUMNS}
          keyOf={placeOf}
          empty={Object.keys(filters).length > 0 ? "No event matches." : "No event has arrived yet."}
          pick={useCanWrite() ? pick : undefined}
          opens={{ label: (event) => `Details of ${nameOf(event)}`, to: (event) => <RawEvent event={event} /> }}
        />
        {picked.length > 0 && (
          <div class="actions picked">
            <VoidPicked events={picked} />
            <button type="button" onClick={() => setPicked([])}>
              Pick none
            </button>
          </div>
        )}
      </Panel>
    </Page>
  );
}
