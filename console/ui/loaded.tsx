import type { ComponentChildren, JSX } from "preact";
import type { Query } from "../api/use-query.js";
import { inWords, type Labelled } from "../format/problems.js";

interface LoadedProps<Answer> {
  readonly query: Query<Answer>;
  readonly waiting?: string;
  /** The form that gave the query, whose labels a refusal uses. */
  readonly inputs?: readonly Labelled[];
  readonly children: (answer: Answer) => ComponentChildren;
}

/** What a failed refresh leaves on show is marked as old. */
export function Loaded<Answer>({
  query,
  waiting = "Loading…",
  inputs = [],
  children,
}: LoadedProps<Answer>): JSX.Element {
  const { data, error, reload } = query;
  return (
    <>
      {error && (
        <div class="notice bad" role="alert">
          <span>
            {data !== undefined && <strong>These figures may be out of date. </strong>}
            {inWords(error, inputs)}
          </span>
          {error.code !== "notFound" && error.problem?.status !== 400 && (
            <button type="button" onClick={reload}>
              Try again
            </button>
          )}
        </div>
      )}
      {data === undefined
        ? !error && (
            <p class="placeholder loading" role="status">
              {waiting}
            </p>
          )
        : children(data)}
    </>
  );
}
