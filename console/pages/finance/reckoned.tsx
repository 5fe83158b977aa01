import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { request } from "../../api/request.js";
import { useAction } from "../../api/use-action.js";
import { reloadQueries, useQuery } from "../../api/use-query.js";
import { counted, figure } from "../../format/numbers.js";
import { time } from "../../format/times.js";
import { Loaded } from "../../ui/loaded.js";
import { Refusal } from "../../ui/refusal.js";
import { Working } from "../working.js";
import type { Month } from "./groups.js";

interface ReckonedProps {
  readonly first?: string;
  readonly last: string;
  /** `asOf` changes with the figures, so it is a key for the lists that open them. */
  readonly children: (months: readonly Month[], asOf: string) => ComponentChildren;
}

/** The journal's months, once each has figures. Older figures stay on show while newer ones are worked out. */
export function Reckoned({ first, last, children }: ReckonedProps): JSX.Element {
  const query = useQuery("/revenue", { query: { first, last } });
  const update = useAction();
  // Each request works out more.
  useEffect(() => {
    if (query.data?.progress) query.reload();
  }, [query.data]);
  async function refresh(): Promise<void> {
    await request((client) => client.get("/revenue", { params: { query: { first, last, refresh: "true" } } }));
    reloadQueries();
  }
  return (
    <Loaded query={query} waiting="Adding up the journal…">
      {({ months, progress }) => {
        const [asOf] = months.flatMap((month) => (month.closed ? [] : (month.asOf ?? []))).sort();
        const isWhole = months.every((month) => month.asOf !== null);
        return (
          <>
            {progress && (
              <Working share={progress.done / Math.max(progress.customers, 1)}>
                {isWhole ? "Updating the figures" : "Adding up the journal"}: {figure(progress.done)} of{" "}
                {counted(progress.customers, "customer")}
              </Working>
            )}
            {isWhole && children(months, asOf ?? "")}
            <Refusal of={update} />
            {isWhole && (
              <p class="as-of muted">
                {asOf ? `From the journal as of ${time(asOf)}.` : "From the journal, which is closed for this time."}
                {asOf && (
                  <button
                    type="button"
                    aria-disabled={update.busy || progress !== null}
                    onClick={() => progress || update.run(refresh)}
                  >
                    Update
                  </button>
                )}
              </p>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
