import type { JSX } from "preact";
import { REASONS, statusOfReason } from "../../domain/events/verdict.js";
import type { StoredEvent } from "../api/answers.js";
import { LIVE_MS, useQuery } from "../api/use-query.js";
import { spanOfDays, time } from "../format/times.js";
import { type Filters, linkTo, search } from "../route.js";
import { RateAgain, ResendEvent } from "../tasks/resend-event.js";
import { Form, type Input } from "../ui/form.js";
import { Loaded } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import { DAYS, EVENT_COLUMNS, nameOf, placeOf } from "./event-columns.js";
import { RawEvent } from "./raw-event.js";

const KINDS = {
  rejected: {
    label: "Rejected",
    about: "Records that were not valid, and are not billed. Open one to mend and resend it.",
  },
  unrated: { label: "Unrated", about: "Valid events that no charge priced. Open one to rate it again." },
};

const COLUMNS = EVENT_COLUMNS.filter(({ head }) => head !== "Verdict");

export function DeadLettersPage({ filters }: { readonly filters: Filters }): JSX.Element {
  const { customer, reason, first, last } = filters;
  const status = filters.status === "unrated" ? "unrated" : "rejected";
  const inputs: readonly Input[] = [
    { name: "customer", label: "Customer id" },
    { name: "reason", label: "Reason", options: REASONS.filter((each) => statusOfReason(each) === status).sort() },
    ...DAYS,
  ];
  const noMatch = `No dead letter matches.${customer ? " Each member of an account tree has its own." : ""}`;
  const kinds = (
    <nav class="segments" aria-label="Kinds of dead letter">
      {Object.entries(KINDS).map(([kind, { label }]) => (
        <a
          key={kind}
          href={linkTo(["dead-letters"], { status: kind, customer, first, last })}
          aria-current={kind === status}
        >
          {label}
        </a>
      ))}
    </nav>
  );
  return (
    <Page title="Dead letters" subtitle={KINDS[status].about} actions={kinds}>
      <Panel>
        <Form
          inputs={inputs}
          values={filters}
          submit="Search"
          onSubmit={(values) => search(["dead-letters"], { status, ...values })}
        />
        <PagedTable
          label="Dead letters"
          route="/events"
          params={{ query: { status, customer, reason, ...spanOfDays(first, last), order: "newest" } }}
          inputs={inputs}
          columns={COLUMNS}
          keyOf={placeOf}
          empty={customer || reason || first || last ? noMatch : `No record is ${status}.`}
          opens={{ label: (event) => `Details of ${nameOf(event)}`, to: (event) => <DeadLetter event={event} /> }}
        />
      </Panel>
    </Page>
  );
}

function DeadLetter({ event }: { readonly event: StoredEvent }): JSX.Element {
  const { status, reason, id } = event;
  return (
    <>
      <RawEvent event={event} />
      {status === "rejected" && reason !== "conflict" && id !== null && <Successor event={event} id={id} />}
      <div class="actions">
        {status === "rejected" ? <ResendEvent event={event} /> : reason !== "voided" && <RateAgain event={event} />}
      </div>
    </>
  );
}

/** A rejected record stays rejected, so this is how to tell that it has been dealt with. */
function Successor({ event, id }: { readonly event: StoredEvent; readonly id: string }): JSX.Element {
  const filters = { id, customer: event.customer ?? undefined, type: event.type ?? undefined, status: "rated" };
  return (
    <Loaded query={useQuery("/events", { query: { ...filters, limit: 1 } }, LIVE_MS)}>
      {({ data: [rated] }) =>
        rated && (
          <p class="notice good">
            <span>An event with this id arrived on {time(rated.arrivedAt)}, and is rated.</span>
            <a href={linkTo(["events"], filters)}>See it</a>
          </p>
        )
      }
    </Loaded>
  );
}
