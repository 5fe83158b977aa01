import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Answer, PathOf } from "../../sdk/client/index.js";
import { type Params, type Query, useQuery } from "../api/use-query.js";
import type { Labelled } from "../format/problems.js";
import { tagOf, useViewState } from "../route.js";
import { Loaded } from "./loaded.js";
import { Table, type TableProps } from "./table.js";

interface Page<Row> {
  readonly data: readonly Row[];
  readonly next: string | null;
}

type RowOf<Path extends PathOf<"get">> = Answer<"get", Path> extends Page<infer Row> ? Row : never;

interface PagedTableProps<Path extends PathOf<"get">> extends Omit<TableProps<RowOf<NoInfer<Path>>>, "rows"> {
  readonly route: Path;
  readonly params: Params<NoInfer<Path>>;
  readonly limit?: number;
  readonly refreshMs?: number;
  /** The form that gave the filters, whose labels a refusal uses. */
  readonly inputs?: readonly Labelled[];
}

/** A list of the API, one page at a time. The address keeps the page, and another filter starts again at the first. */
export function PagedTable<Path extends PathOf<"get">>(props: PagedTableProps<Path>): JSX.Element {
  const tag = tagOf([props.route, props.params]);
  return <Pages<Path> key={tag} tag={tag} {...props} />;
}

function Pages<Path extends PathOf<"get">>(props: PagedTableProps<Path> & { readonly tag: string }): JSX.Element {
  const { route, params, limit = 25, refreshMs, inputs, tag, ...table } = props;
  const [place, setPlace] = useViewState(`page-${tag}`);
  const [, number = "1", cursor] = /^(\d+)\.(.+)$/.exec(place) ?? [];
  const paged = { ...params, query: { ...params.query, limit, cursor } };
  const query = useQuery(route, paged, refreshMs) as Query<unknown> as Query<Page<RowOf<Path>>>;
  const next = query.data?.next;
  const hasPages = useRef(false);
  hasPages.current ||= Boolean(next ?? cursor);
  // A cursor leads only forward, so the tab remembers the way back. An address from elsewhere has none.
  const wayBack = (from: string): string => `meterline.before.${tag}.${tagOf(from)}`;
  const previous = sessionStorage.getItem(wayBack(place));
  function forward(): void {
    const following = `${Number(number) + 1}.${next}`;
    sessionStorage.setItem(wayBack(following), place);
    setPlace(following, "step");
  }
  // `aria-disabled`, because a button that is disabled drops the keyboard's focus.
  return (
    <>
      <Loaded query={query} inputs={inputs}>
        {({ data }) => <Table {...table} rows={data} />}
      </Loaded>
      {hasPages.current && (
        <nav class="pager" aria-label={`Pages of ${table.label}`}>
          <span class="muted" aria-live="polite">
            Page {number}
          </span>
          <button type="button" aria-disabled={!cursor} onClick={() => cursor && setPlace(previous ?? "", "step")}>
            {cursor && previous === null ? "First" : "Previous"}
          </button>
          <button type="button" aria-disabled={!next} onClick={() => next && forward()}>
            Next
          </button>
        </nav>
      )}
    </>
  );
}
