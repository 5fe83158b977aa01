import { decimal } from "../../domain/values/index.js";
import { type Column, fits } from "../../infra/archive/parquet-table.js";
import { FIGURES, type FigureName, OUTCOMES, placeOf } from "../../infra/codecs/fact-figures.js";
import type { ReplayedRow, RowKind, Rows } from "../history/index.js";

function amountOf(figures: readonly string[], name: FigureName): string {
  const place = placeOf(name);
  const implied = FIGURES[place]?.[1];
  return figures[place + 1] || (implied ? amountOf(figures, implied) : "0");
}

const split = new WeakMap<ReplayedRow, string[]>();

function figuresOf(row: ReplayedRow): string[] {
  const figures = split.get(row) ?? row.figures.split(",");
  split.set(row, figures);
  return figures;
}

/** They are for other readers: `figures` has them all, also one of more than 20 digits before the point. */
const AMOUNTS = FIGURES.map(([name]): Column<ReplayedRow> => {
  const column = name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  return [
    column,
    "decimal",
    (row) => {
      const amount = decimal(amountOf(figuresOf(row), name));
      return fits(amount) ? amount : null;
    },
  ];
});

const OF_FACT: readonly Column<ReplayedRow>[] = [
  ["customer", "text", "customer"],
  ["event_time", "instant", "timeUs"],
  ["lane", "int", "lane"],
  ["sequence", "long", "sequence"],
  ["offset", "long", "offset"],
  ["raw_event_id", "text", "eventId"],
  ["event_code", "text", "eventCode"],
  ["source", "text", "source"],
  ["period_id", "text", "periodId"],
  ["line_id", "text", "lineId"],
  ["plan", "text", "plan"],
  ["charge", "text", "charge"],
  ["meter", "text", "meter"],
  ["group", "text", "group"],
  ["currency", "text", "currency"],
  ["revision", "int", "revision"],
  ["quota_outcome", "text", (row) => OUTCOMES[Number(figuresOf(row)[0])] ?? null],
  ...AMOUNTS,
  ["figures", "text", "figures"],
];

/** Files that have been written depend on these. The customer comes first. */
export const COLUMNS: { readonly [Kind in RowKind]: readonly Column<Rows[Kind]>[] } = {
  events: [
    ["customer", "text", "customer"],
    ["event_time", "instant", "timeUs"],
    ["arrived_at", "instant", "arrivedUs"],
    ["lane", "int", "lane"],
    ["offset", "long", "offset"],
    ["id", "text", "id"],
    ["type", "text", "type"],
    ["source", "text", "source"],
    ["quantity", "decimal", "quantity"],
    ["properties", "text", "properties"],
    ["leases", "text", "leases"],
    ["payload", "bytes", "payload"],
    ["headers", "text", "headers"],
  ],
  facts: [
    ...OF_FACT,
    ["fact_id", "text", ({ epoch, lane, sequence }) => `${epoch}-${lane}-${sequence}`],
    ["epoch", "int", "epoch"],
    ["kind", "text", "kind"],
    ["line_kind", "text", "lineKind"],
    ["invoice_id", "text", "invoiceId"],
    ["sign", "int", "sign"],
    ["context", "text", "context"],
  ],
  replayed: OF_FACT,
};
