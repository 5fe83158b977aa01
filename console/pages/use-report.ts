import { useEffect, useState } from "preact/hooks";
import type { ApiError } from "../../sdk/client/index.js";
import type { Reconciliation } from "../api/answers.js";
import { request } from "../api/request.js";
import type { Query } from "../api/use-query.js";
import type { Filters } from "../route.js";
import { keep, recall } from "./tab-store.js";

export interface DatedReport {
  /** Its scope and its run. */
  readonly name: string;
  readonly at: string;
  readonly report: Reconciliation;
}

const KEPT_REPORTS = 3;

/** A run goes on while the user is on another page. */
const running = new Map<string, Promise<DatedReport>>();

function keptReports(): DatedReport[] {
  return recall<DatedReport[]>("reports") ?? [];
}

function kept(name: string, report: Reconciliation): DatedReport {
  const dated = { name, at: new Date().toISOString(), report };
  const others = keptReports().filter((other) => other.name !== name);
  if (!keep("reports", [dated, ...others].slice(0, KEPT_REPORTS))) keep("reports", [dated]);
  return dated;
}

/** A run reads every event in its scope, so the tab keeps its report for Back and for a reload. */
export function useReport(run: string, query: Filters): Query<DatedReport> & { mend(): Promise<void> } {
  const name = JSON.stringify([run, query]);
  const [state, setState] = useState<{ data?: DatedReport; error?: ApiError }>(() => ({
    data: keptReports().find((each) => each.name === name),
  }));
  function load(): void {
    const work =
      running.get(name) ??
      request((client) => client.get("/reconciliation", { params: { query } }))
        .then((report) => kept(name, report))
        .finally(() => running.delete(name));
    running.set(name, work);
    setState({});
    work.then(
      (data) => setState({ data }),
      (error: ApiError) => setState({ error }),
    );
  }
  useEffect(() => {
    if (state.data === undefined) load();
  }, []);
  async function mend(): Promise<void> {
    setState({
      data: kept(name, await request((client) => client.post("/reconciliation/mend", { params: { query } }))),
    });
  }
  return { ...state, reload: load, mend };
}
