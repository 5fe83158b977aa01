import { sequenceBlock } from "../../migrations/index.js";
import type { RowKind } from "../rows.js";

/** How one kind of row is stored. `s` is a span, `c` what its blocks belong to, and `f` one of a block's entries. */
export interface Layout {
  readonly table: string;
  readonly view: string;
  /** A `select` of each `c` of the span. `$1` is the start of its month. */
  readonly owners: string;
  /** Names `c` in a text, and selects it again by the text `s.owner`. */
  readonly owner: readonly [name: string, find: string];
  /** The condition that the block or entry with this name belongs to `c`. */
  owns(name: string): string;
  /** Numbers the runs of blocks that an index finds together, and finds the run `s.stretch` in the view. */
  readonly stretch: readonly [number: string, find: string];
  readonly steps: string;
  /** Whether the entry was stored by the moment that the row `cut` stands for. */
  readonly isStored: string;
  /** The entry as the port gives it. */
  readonly row: string;
  /** The entry as a block of its own. */
  readonly alone: readonly [columns: string, values: string];
}

/** What a flat row has of a row `c` of `replay_lines`, or of `fact_contexts`. */
export const OF_LINE = `c.customer, c.revision, c.period_id as "periodId", c.line_id as "lineId", c.plan, c.charge, c.meter,
  c."group"::text as "group", c.currency`;
export const OF_CONTEXT = `${OF_LINE}, c.epoch, c.lane, c.key as context, c.kind, c.line_kind as "lineKind",
  c.invoice_id as "invoiceId", c.sign, c.event_code as "eventCode", c.source`;
const OF_FACT = `f.sequence, f."offset", f.event_time as "timeUs", f.raw_event_id as "eventId"`;

const AMOUNTS =
  `raw_quantity, cumulative_quantity, unit_cost, total_cost, cumulative_cost, quota_consumed, derived_quantity,
  transformed_quantity, billable_overflow, pricing_quantity`.split(/,\s+/);
const WALLET_AMOUNTS = ["wallet_debit_amount", "coalesce(total_cost, 0) - wallet_debit_amount", "credit_amount"];

/** From the view's columns, since a row of version 1 has no figures. */
function figuresOf(amounts: readonly string[]): string {
  return `rtrim(concat(f.quota_outcome, ${amounts.map((amount) => `',', trim_scale(${amount})`)}), ',')`;
}

const [PUBLISHED_FIGURES, REPLAYED_FIGURES] = [figuresOf([...AMOUNTS, ...WALLET_AMOUNTS]), figuresOf(AMOUNTS)];

/** The columns that block and view name alike, and then the others. */
function alone(alike: string, columns: string, values: string): Layout["alone"] {
  return [`${alike}, ${columns}`, `${alike.split(/,\s+/).map((name) => `f.${name}`)}, ${values}`];
}

function stretchOf(column: string, inView: string): Layout["stretch"] {
  return [`${column} >> 12`, `${inView} >= s.stretch << 12 and ${inView} < (s.stretch + 1) << 12`];
}

const IN_SPAN = "customer = s.customer and period_start < s.to_at and period_end >= $1::timestamptz";

export const LAYOUTS: Readonly<Record<RowKind, Layout>> = {
  events: {
    table: "event_blocks",
    view: "raw_events",
    owners: "select lane::smallint from lanes",
    owner: ["c.lane::text", "select s.owner::smallint as lane"],
    owns: (name) => `${name}.customer = s.customer and ${name}.lane = c.lane`,
    stretch: stretchOf(`"offset"`, "block_offset"),
    steps: "offset_steps",
    isStored: `f."offset" < cut.offsets[c.lane + 1]`,
    row: `f.customer, f.lane, f."offset", f.event_time as "timeUs", f.arrived_at as "arrivedUs", f.id, f.type, f.source,
      trim_scale(f.quantity) as quantity, f.properties, f.leases, f.payload, f.headers`,
    alone: alone(
      `customer, lane, "offset", event_time, arrived_at, type, source, quantity, properties, leases, payload, headers`,
      "id_text",
      "f.id",
    ),
  },
  facts: {
    table: "fact_blocks",
    view: "facts",
    owners: `select * from fact_contexts where ${IN_SPAN}`,
    owner: ["c.id::text", "select * from fact_contexts where id = s.owner::bigint"],
    owns: (name) => `${name}.context_id = c.id`,
    stretch: [sequenceBlock("sequence"), `${sequenceBlock("block_sequence")} = s.stretch`],
    steps: "sequence_steps",
    isStored: "f.sequence <= cut.sequences[c.lane + 1]",
    row: `${OF_CONTEXT}, ${OF_FACT}, ${PUBLISHED_FIGURES} as figures`,
    alone: alone(
      `context_id, sequence, "offset", event_time`,
      "event_id_text, figures",
      `f.raw_event_id, ${PUBLISHED_FIGURES}`,
    ),
  },
  replayed: {
    table: "replay_fact_blocks",
    view: "replay_fact_rows",
    owners: `select * from replay_lines where ${IN_SPAN} and revision <= s.revision`,
    owner: [
      "c.line_id::text || c.revision",
      "select * from replay_lines where line_id = left(s.owner, 36)::uuid and revision = substr(s.owner, 37)::int",
    ],
    owns: (name) => `${name}.line_id = c.line_id and ${name}.revision = c.revision`,
    stretch: stretchOf("sequence", "block_sequence"),
    steps: "sequence_steps",
    isStored: "true",
    row: `${OF_LINE}, f.lane, f.event_code as "eventCode", f.source, ${OF_FACT}, ${REPLAYED_FIGURES} as figures`,
    alone: alone(
      `line_id, revision, lane, event_code, source, sequence, "offset", event_time`,
      "event_id_text, figures",
      `f.raw_event_id, ${REPLAYED_FIGURES}`,
    ),
  },
};
