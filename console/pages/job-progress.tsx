import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { JobReport } from "../api/answers.js";
import { LIVE_MS, type Query, useQuery } from "../api/use-query.js";
import { counted, figure } from "../format/numbers.js";
import { Working } from "./working.js";

const PROGRESS_MS = 500;

function isActive({ status }: JobReport): boolean {
  return status === "queued" || status === "running" || status === "promoting";
}

export function hasDifference({ status }: JobReport): boolean {
  return status === "ready" || status === "promoting" || status === "promoted";
}

/** It is asked for often while it works. */
export function useJob(id: string): Query<JobReport> {
  const isResting = useRef(false);
  const query = useQuery("/replay/{jobId}", { path: { jobId: id } }, isResting.current ? LIVE_MS : PROGRESS_MS);
  isResting.current = query.error !== undefined || (query.data !== undefined && !isActive(query.data));
  return query;
}

/** Of the phase in hand: reading the log, comparing the accounts, or promoting them. Nothing once it rests. */
export function JobProgress({ job }: { readonly job: JobReport }): JSX.Element | null {
  const { status, progress, cursor } = job;
  if (!isActive(job)) return null;
  if (status === "queued") return <Working>Waiting for its turn…</Working>;
  const offsetsTo = (end: "next" | "until"): number => cursor.reduce((sum, lane) => sum + lane[end] - lane.from, 0);
  if (status === "running" && offsetsTo("next") < offsetsTo("until")) {
    return (
      <Working share={offsetsTo("next") / offsetsTo("until")}>
        Rating again: {counted(progress.events, "event")} so far
      </Working>
    );
  }
  const [verb, done] = status === "promoting" ? ["Promoting", progress.promoted] : ["Comparing", progress.compared];
  return (
    <Working share={done / Math.max(progress.accounts, 1)}>
      {verb}: {figure(done)} of {counted(progress.accounts, "customer")}
    </Working>
  );
}
