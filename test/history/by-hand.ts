import type { Sql } from "../../infra/db/database.js";

const FACT_COLUMNS = `context_id, sequence, event_time, "offset", quota_outcome, raw_quantity, derived_quantity,
  transformed_quantity, billable_overflow, pricing_quantity, cumulative_quantity, quota_consumed, unit_cost, total_cost,
  cumulative_cost, wallet_debit_amount, credit_amount`;
const EVENT_COLUMNS = `"offset", event_time, arrived_at, lane, customer, type, source, quantity, properties, leases, payload, headers`;

/** Gives every entry a block to itself, with its values in the block's own columns. */
const LOOSEN = {
  raw_events: `with gone as (delete from event_blocks)
    insert into event_blocks (id_text, ${EVENT_COLUMNS}) select id, ${EVENT_COLUMNS} from raw_events`,
  facts: `with gone as (delete from fact_blocks)
    insert into fact_blocks (event_id_text, ${FACT_COLUMNS}) select raw_event_id, ${FACT_COLUMNS} from facts`,
};
const TABLES: Record<string, string> = { raw_events: "event_blocks", facts: "fact_blocks" };
const VIEW = /(?<=(?:update|from|into) )(raw_events|facts)\b/;

/** The table that holds a view's rows. Any other name stays. */
export const tableOf = (name: string) => TABLES[name] ?? name;

/** Runs a statement past the triggers that guard history. One on `raw_events` or `facts` works on single entries. */
export async function runByHand(tx: Sql, statement: string): Promise<unknown[]> {
  await tx.query("set local session_replication_role = replica");
  const view = VIEW.exec(statement)?.[0] as keyof typeof LOOSEN | undefined;
  if (view) await tx.query(LOOSEN[view]);
  return tx.query(statement.replace(VIEW, tableOf));
}
