import type { JSX } from "preact";
import type { ChangedEvent, JobReport } from "../api/answers.js";
import { request } from "../api/request.js";
import { useQuery } from "../api/use-query.js";
import { counted, figure, money } from "../format/numbers.js";
import { moment, time } from "../format/times.js";
import { pairs } from "../format/words.js";
import { linkTo } from "../route.js";
import { Badge } from "../ui/badge.js";
import { CustomerLink } from "../ui/customer-link.js";
import { Fields } from "../ui/fields.js";
import { Loaded } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { PagedTable } from "../ui/paged-table.js";
import { Panel } from "../ui/panel.js";
import { Stat } from "../ui/stat.js";
import { type Column, Table } from "../ui/table.js";
import { Task } from "../ui/task.js";
import { hasDifference } from "./job-progress.js";

const PROGRESS_MS = 1000;

const MEANINGS: Readonly<Record<JobReport["status"], string>> = {
  queued: "Waiting for a worker with the replay role.",
  running: "Working out what this takes off the bills.",
  ready: "No bill has changed yet.",
  promoting: "Taking the events off the bills.",
  promoted: "The events are off the bills.",
  cancelled: "It was discarded.",
  failed: "It stopped.",
};

const IDENTITY: readonly Column<JobReport["unknownEvents"][number]>[] = [
  { head: "Event", kind: "text", cell: ({ id }) => id },
  { head: "Customer", kind: "text", cell: ({ customer }) => <CustomerLink id={customer} /> },
  { head: "Type", kind: "text", cell: ({ type }) => type },
  { head: "Source", kind: "text", cell: ({ source }) => source },
];
const MATCHED: readonly Column<ChangedEvent>[] = [...IDENTITY, { head: "Time", cell: (event) => time(event.time) }];

export function VoidPage({ id }: { readonly id: string }): JSX.Element {
  const query = useQuery("/replay/{jobId}", { path: { jobId: id } }, PROGRESS_MS);
  const job = query.data;
  return (
    <Page
      title="Void events"
      subtitle={job?.reason}
      parent={["Events", linkTo(["events"])]}
      actions={job?.kind === "void" && job.status === "ready" && <VoidDecision job={job} />}
    >
      <Loaded query={query}>
        {(loaded) =>
          loaded.kind === "void" ? (
            <Report job={loaded} />
          ) : (
            <a href={linkTo(["replays", id])}>This job is no void. Open it as a replay.</a>
          )
        }
      </Loaded>
    </Page>
  );
}

export function VoidDecision({ job: { jobId, voided } }: { readonly job: JobReport }): JSX.Element {
  const ask = (step: "promote" | "cancel"): Promise<object> =>
    request((client) => client.post(`/replay/{jobId}/${step}`, { params: { path: { jobId } } }));
  const events = counted(voided?.events ?? 0, "event");
  const amounts = voided?.totals.map(({ amount, currency }) => money(amount, currency)).join(" and ");
  return (
    <>
      <Task
        name="discard"
        label="Discard"
        title="Discard this void?"
        confirm="Discard"
        act={() => ask("cancel").then(() => ({}))}
      >
        <p>The events stay on the bills.</p>
      </Task>
      {Boolean(voided?.events) && (
        <Task
          primary
          name="confirm"
          label={`Void ${events}`}
          title={`Void ${events}?`}
          confirm="Void"
          act={() => ask("promote").then(() => ({}))}
        >
          <p>
            This takes {amounts || "nothing"} off the bills, and cannot be undone. Drafts change at once. A final
            invoice stays as it is, and a later one gets an adjustment.
          </p>
        </Task>
      )}
    </>
  );
}

function Report({ job }: { readonly job: JobReport }): JSX.Element {
  const { jobId, status, progress, filter } = job;
  const isKnown = hasDifference(job);
  const done = status === "promoting" ? progress.promoted : progress.compared;
  return (
    <>
      <Panel>
        <div class="spread">
          <p class="state" role="status">
            <Badge status={status} /> {MEANINGS[status]}
          </p>
          <a href={linkTo(["replays", jobId])}>{isKnown ? "See the change in each invoice" : "See the job"}</a>
        </div>
        {["queued", "running", "promoting"].includes(status) && (
          <div class="working">
            <progress class="wide" aria-label="Progress" {...(done > 0 && { max: progress.accounts, value: done })} />
            <p class="muted">
              {counted(progress.events, "event")} read, and {figure(done)} of {counted(progress.accounts, "customer")}{" "}
              done
            </p>
          </div>
        )}
        {job.error && (
          <p class="notice bad" role="alert">
            {job.error}
          </p>
        )}
        {filter && (
          <Fields
            of={{
              Customer: job.customer !== null && <CustomerLink id={job.customer} />,
              From: job.from && moment(job.from),
              Until: job.to && moment(job.to),
              Type: filter.type,
              Source: filter.source,
              Properties: filter.where && pairs(filter.where),
            }}
          />
        )}
      </Panel>
      <Voided job={job} />
      {isKnown && (
        <Panel title="Events that match">
          <PagedTable
            label="Events that match"
            route="/replay/{jobId}/events"
            params={{ path: { jobId } }}
            columns={MATCHED}
            keyOf={({ partition, offset }) => `${partition} ${offset}`}
            empty="Nothing is left to void."
          />
        </Panel>
      )}
    </>
  );
}

/** What a void takes off, and which of the events that it names do not exist. */
export function Voided({ job }: { readonly job: JobReport }): JSX.Element {
  return (
    <>
      {hasDifference(job) && <Figures job={job} />}
      {job.unknownEvents.length > 0 && (
        <Panel title="Not found" note="No event has this id with this customer, type and source.">
          <Table
            label="Not found"
            columns={IDENTITY}
            rows={job.unknownEvents}
            keyOf={(identity) => JSON.stringify(identity)}
          />
        </Panel>
      )}
    </>
  );
}

function Figures({ job: { voided, namedEvents, unknownEvents } }: { readonly job: JobReport }): JSX.Element {
  const { events = 0, totals = [] } = voided ?? {};
  const spent = (namedEvents ?? 0) - events - unknownEvents.length;
  return (
    <>
      {namedEvents !== null && events < namedEvents && (
        <p class="notice warn">
          Only {figure(events)} of the {counted(namedEvents, "event")} matched.
          {unknownEvents.length > 0 && ` Not found: ${figure(unknownEvents.length)}.`}
          {spent > 0 && ` Voided before, or never billable: ${figure(spent)}.`}
        </p>
      )}
      <dl class="stats">
        <Stat label="Events" value={figure(events)} unit={namedEvents === null ? null : `of ${figure(namedEvents)}`} />
        {totals.map(({ currency, amount, credit }) => (
          <Stat
            key={currency}
            label="Off the bills"
            value={figure(amount)}
            unit={currency}
            note={Number(credit) !== 0 && `${money(credit, currency)} of it goes back to wallets`}
          />
        ))}
      </dl>
    </>
  );
}
