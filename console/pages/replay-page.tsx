import type { JSX } from "preact";
import { useCanWrite } from "../api/access.js";
import type { JobReport } from "../api/answers.js";
import { request } from "../api/request.js";
import { useAction } from "../api/use-action.js";
import { counted, figure } from "../format/numbers.js";
import { time } from "../format/times.js";
import { pairs, sentence } from "../format/words.js";
import { linkTo } from "../route.js";
import { Badge } from "../ui/badge.js";
import { ConfirmButton } from "../ui/confirm-button.js";
import { CustomerLink } from "../ui/customer-link.js";
import { Fields } from "../ui/fields.js";
import { Loaded } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { Panel } from "../ui/panel.js";
import { Refusal } from "../ui/refusal.js";
import { hasDifference, JobProgress, useJob } from "./job-progress.js";
import { ReplayDiff } from "./replay-diff.js";
import { VoidDecision, Voided } from "./void-page.js";

const MEANINGS: Readonly<Record<JobReport["status"], string>> = {
  queued: "Waiting for a worker with the replay role.",
  running: "Rating again, apart from the live bills.",
  ready: "No bill has changed yet. Read the difference, then promote or cancel.",
  promoting: "Changing the live bills, one customer at a time.",
  promoted: "The live bills have this revision.",
  cancelled: "It was cancelled, and can be resumed.",
  failed: "It stopped, and can be resumed.",
};

const WHEN_READY: Readonly<Partial<Record<JobReport["kind"], string>>> = {
  trial: "A trial changes no bill. This is what its catalog would have billed.",
  void: "No bill has changed yet. Read the difference, then void the events or discard it.",
};

export function ReplayPage({ id }: { readonly id: string }): JSX.Element {
  const query = useJob(id);
  const canWrite = useCanWrite();
  const action = useAction();
  const job = query.data;
  function ask(step: "promote" | "cancel" | "resume"): void {
    void action.run(async () => {
      await request((client) => client.post(`/replay/{jobId}/${step}`, { params: { path: { jobId: id } } }));
      query.reload();
    });
  }
  const actions = job && canWrite && (
    <>
      {!["promoted", "cancelled"].includes(job.status) && (
        <ConfirmButton label="Cancel the replay" question="Cancel this replay?" onConfirm={() => ask("cancel")}>
          <p>Customers that are already promoted stay so, and no other bill changes. It can be resumed.</p>
        </ConfirmButton>
      )}
      {["failed", "cancelled"].includes(job.status) && (
        <button type="button" class="primary" onClick={() => ask("resume")}>
          Resume
        </button>
      )}
      {job.status === "ready" && job.kind !== "trial" && (
        <ConfirmButton
          primary
          label="Promote"
          question={`Promote revision ${job.revision}?`}
          onConfirm={() => ask("promote")}
        >
          <p>
            Draft invoices change at once. Final invoices stay as they are, and their difference is billed as an
            adjustment in a later period. Only another replay can undo it.
          </p>
          {job.catalogVersion !== null && job.customer === null && job.eventCode === null && job.offsets === null && (
            <p>
              If catalog version {job.catalogVersion} has only been tried, this also applies it, to every customer's
              later periods.
            </p>
          )}
        </ConfirmButton>
      )}
    </>
  );
  return (
    <Page
      title={job ? `Revision ${job.revision}` : "Replay"}
      subtitle={job?.reason}
      parent={["Replays", linkTo(["replays"])]}
      actions={job?.kind === "void" && job.status === "ready" ? <VoidDecision job={job} /> : actions}
    >
      <Refusal of={action} />
      <Loaded query={query}>
        {(loaded) => (
          <>
            {loaded.error && (
              <p class="notice bad" role="alert">
                {loaded.error}
              </p>
            )}
            <Progress job={loaded} />
            {loaded.kind === "void" && <Voided job={loaded} />}
            {hasDifference(loaded) && <ReplayDiff key={loaded.status === "promoted"} id={id} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Progress({ job }: { readonly job: JobReport }): JSX.Element {
  const { status, progress, catalogVersion } = job;
  return (
    <Panel>
      <p class="state" role="status">
        <Badge status={status} /> {(status === "ready" && WHEN_READY[job.kind]) || MEANINGS[status]}
      </p>
      <JobProgress job={job} />
      <Fields
        of={{
          Kind: sentence(job.kind),
          Customer: job.customer !== null && <CustomerLink id={job.customer} />,
          From: job.from && time(job.from),
          To: job.to && time(job.to),
          "Event type": job.eventCode,
          Offsets: job.offsets && pairs(job.offsets),
          Catalog: catalogVersion !== null && (
            <a href={linkTo(["catalog"], { version: `${catalogVersion}` })}>Version {catalogVersion}</a>
          ),
          Started: time(job.createdAt),
          Read: counted(progress.events, "event"),
          Compared: `${figure(progress.compared)} of ${counted(progress.accounts, "customer")}`,
          Promoted: progress.promoted > 0 && counted(progress.promoted, "customer"),
          Failed: progress.failed > 0 && counted(progress.failed, "customer"),
        }}
      />
    </Panel>
  );
}
