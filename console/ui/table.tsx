import type { ComponentChildren, JSX } from "preact";
import { tagOf, useViewState } from "../route.js";

export interface Column<Row> {
  readonly head: string;
  /** `text` wraps, `figure` is set to the right, and a cell of neither kind stays on one line. */
  readonly kind?: "text" | "figure";
  readonly cell: (row: Row) => ComponentChildren;
}

export interface TableProps<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string | number;
  readonly empty?: string;
  /** What a row opens to, and the name of its button. */
  readonly opens?: { readonly label: (row: Row) => string; readonly to: (row: Row) => ComponentChildren };
  /** A box before each row, for choosing some. */
  readonly pick?: (row: Row) => ComponentChildren;
  readonly total?: readonly [label: string, figure: string];
}

/** On a phone, each row of a table with more columns is a card, so that no figure is out of sight. */
const NARROW_COLUMNS = 2;

export function Table<Row>(props: TableProps<Row>): JSX.Element {
  const { label, columns, rows, keyOf, empty = "There is nothing to show.", opens, pick, total } = props;
  if (rows.length === 0) return <p class="placeholder">{empty}</p>;
  return (
    <div class={columns.length > NARROW_COLUMNS ? "table cards" : "table"}>
      <table aria-label={label}>
        <thead>
          <tr>
            {opens && <td class="opener" />}
            {pick && <td class="pick" />}
            {columns.map(({ head, kind }) => (
              <th key={head} scope="col" class={kind}>
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <TableRow
              key={keyOf(row)}
              tag={tagOf([label, keyOf(row)])}
              row={row}
              columns={columns}
              opens={opens}
              pick={pick}
            />
          ))}
        </tbody>
        {total && (
          <tfoot>
            <tr>
              {opens && <td class="opener" />}
              <th scope="row" colSpan={columns.length - 1}>
                {total[0]}
              </th>
              <td class="figure">{total[1]}</td>
            </tr>
          </tfoot>
        )}
      </table>
    </div>
  );
}

function TableRow<Row>({
  row,
  tag,
  columns,
  opens,
  pick,
}: Pick<TableProps<Row>, "columns" | "opens" | "pick"> & { row: Row; tag: string }): JSX.Element {
  const [state, setState] = useViewState(`open-${tag}`);
  const open = opens !== undefined && state !== "";
  return (
    <>
      <tr class={open ? "open" : undefined}>
        {opens && (
          <td class="opener">
            <button
              type="button"
              aria-expanded={open}
              aria-label={opens.label(row)}
              onClick={() => setState(open ? "" : "1")}
            />
          </td>
        )}
        {pick && <td class="pick">{pick(row)}</td>}
        {columns.map(({ head, kind, cell }) => (
          <td key={head} class={kind} data-label={head}>
            {cell(row)}
          </td>
        ))}
      </tr>
      {open && (
        <tr class="opened">
          <td colSpan={columns.length + (pick ? 2 : 1)}>
            <div class="inset">{opens?.to(row)}</div>
          </td>
        </tr>
      )}
    </>
  );
}
