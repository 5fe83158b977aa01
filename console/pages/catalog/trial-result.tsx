import type { JSX } from "preact";
import { useQuery } from "../../api/use-query.js";
import { counted } from "../../format/numbers.js";
import { linkTo } from "../../route.js";
import { Loaded } from "../../ui/loaded.js";
import { BillChanges } from "../bill-changes.js";
import { JobProgress, useJob } from "../job-progress.js";

export function TrialResult({ id }: { readonly id: string }): JSX.Element {
  const query = useJob(id);
  return (
    <Loaded query={query}>
      {(job) => (
        <>
          <JobProgress job={job} />
          {job.error && (
            <p class="notice bad" role="alert">
              {job.error}
            </p>
          )}
          {job.status === "cancelled" && <p class="notice">This trial was cancelled.</p>}
          {job.status === "ready" && <Outcome id={id} customers={job.progress.compared} />}
        </>
      )}
    </Loaded>
  );
}

function Outcome({ id, customers }: { readonly id: string; readonly customers: number }): JSX.Element {
  const query = useQuery("/replay/{jobId}/diff", { path: { jobId: id }, query: { limit: 1 } });
  if (customers === 0) return <p class="placeholder">No customer has a whole cycle behind it yet.</p>;
  return (
    <Loaded query={query}>
      {({ totals }) => (
        <>
          <p class="muted">
            {counted(customers, "customer")} tried, before tax and commitments. The difference includes any earlier
            price change since that cycle. <a href={linkTo(["replays", id])}>See each changed line</a>
          </p>
          {totals.length === 0 && <p class="placeholder">Every customer would have been billed the same.</p>}
          <BillChanges id={id} totals={totals} />
        </>
      )}
    </Loaded>
  );
}
