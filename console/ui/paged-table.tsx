import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Page } from "../api/answers.js";
import { useQuery } from "../api/use-query.js";
import { type Filters, pathOf } from "../route.js";
import { Loaded } from "./loaded.js";
import { Table, type TableProps } from "./table.js";

interface PagedTableProps<Row> extends Omit<TableProps<Row>, "rows"> {
  readonly path: readonly string[];
  readonly filters?: Filters;
  readonly limit?: number;
  readonly refreshMs?: number;
}

/** A list of the API, one page at a time. Another path or filter starts again at the first. */
export function PagedTable<Row>(props: PagedTableProps<Row>): JSX.Element {
  return <Pages key={pathOf(props.path, props.filters)} {...props} />;
}

function Pages<Row>({ path, filters, limit = 25, refreshMs, ...table }: PagedTableProps<Row>): JSX.Element {
  const [cursors, setCursors] = useState<readonly string[]>([]);
  const query = useQuery<Page<Row>>(pathOf(path, { ...filters, limit: `${limit}`, cursor: cursors.at(-1) }), refreshMs);
  const next = query.data?.next;
  const first = cursors.length === 0;
  const hasPages = useRef(false);
  hasPages.current ||= Boolean(next);
  // `aria-disabled`, because a button that is disabled drops the keyboard's focus.
  return (
    <>
      <Loaded query={query}>{({ data }) => <Table {...table} rows={data} />}</Loaded>
      {hasPages.current && (
        <nav class="pager" aria-label={`Pages of ${table.label}`}>
          <span class="muted" aria-live="polite">
            Page {cursors.length + 1}
          </span>
          <button type="button" aria-disabled={first} onClick={() => setCursors(cursors.slice(0, -1))}>
            Previous
          </button>
          <button type="button" aria-disabled={!next} onClick={() => next && setCursors([...cursors, next])}>
            Next
          </button>
        </nav>
      )}
    </>
  );
}
