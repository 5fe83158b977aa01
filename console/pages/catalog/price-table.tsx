import type { JSX } from "preact";
import { counted, figure } from "../../format/numbers.js";
import { Panel } from "../../ui/panel.js";
import { type Column, Table } from "../../ui/table.js";

type Amounts = Readonly<Record<string, string | number | null>>;

/** As it was written. */
export interface WrittenTable {
  readonly by?: string;
  readonly currency?: string;
  readonly per?: string | number;
  readonly rows: Readonly<Record<string, Amounts>>;
}

/** An imported table has thousands. */
const MOST_ROWS = 100;

export function PriceTable({ name, table }: { readonly name: string; readonly table: WrittenTable }): JSX.Element {
  const { by = "model", currency, per } = table;
  const all = Object.entries(table.rows);
  const rows = all.slice(0, MOST_ROWS);
  const heads = new Set(rows.flatMap(([, amounts]) => Object.keys(amounts)));
  const columns: Column<[string, Amounts]>[] = [
    { head: by, kind: "text", cell: ([row]) => row },
    ...[...heads].map(
      (head): Column<[string, Amounts]> => ({
        head,
        kind: "figure",
        cell: ([, amounts]) => Object.hasOwn(amounts, head) && figure(amounts[head] ?? ""),
      }),
    ),
  ];
  return (
    <Panel title={`Price table ${name}`} note={`${currency ?? "Amounts"} per ${per ? `${figure(per)} units` : "unit"}`}>
      <Table label={`Prices in ${name}`} columns={columns} rows={rows} keyOf={([row]) => row} empty="It has no rows." />
      {all.length > rows.length && (
        <p class="muted">The whole document, below, has {counted(all.length - rows.length, "more row")}.</p>
      )}
    </Panel>
  );
}
