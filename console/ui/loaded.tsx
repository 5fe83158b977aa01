import type { ComponentChildren, JSX } from "preact";
import type { Query } from "../api/use-query.js";

interface LoadedProps<Answer> {
  readonly query: Query<Answer>;
  readonly waiting?: string;
  readonly children: (answer: Answer) => ComponentChildren;
}

/** What a failed refresh leaves on show is marked as old. */
export function Loaded<Answer>({ query, waiting = "Loading…", children }: LoadedProps<Answer>): JSX.Element {
  const { data, error, reload } = query;
  return (
    <>
      {error && (
        <div class="notice bad" role="alert">
          <span>
            {data !== undefined && <strong>These figures may be out of date. </strong>}
            {error.message}
          </span>
          {error.code !== "notFound" && (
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
