import { expect, it } from "vitest";
import { RECORDED_TABLES } from "../../store/ledger/index.js";
import { MIGRATIONS } from "../../store/migrations/index.js";

/** Why a restore may lose rows of each table that the ledger does not record. */
const UNRECORDED = {
  "rating the usage topic again gives them": `
    cursors daily_events daily_totals dedup_keys fact_contexts fact_totals facts lane_ends line_windows lines outbox
    daily_verdicts event_ids event_offsets gauge_levels moved_unrated moved_wallet_sums overview_periods raw_events
    unique_values verdicts wallet_transactions`,
  "redoing a close or a promotion gives them": `
    awaited_invoices gauge_seals invoice_counter invoices recovered_events replay_claims replay_diffs replay_fact_rows replay_lanes
    replay_lines replay_verdicts`,
  "a source reads again, and its repeats are duplicates": "source_mappings source_partitions source_sends",
  "a notice is sent again under the same id":
    "alert_checks alert_cursor alert_readings fired_alerts low_balances webhook_deliveries",
  "no bill depends on them": "budget_counts leases partition_holders reservations",
  "the journal gives them again": "deferred_totals revenue_customers revenue_months revenue_parts revenue_totals",
  "a recovery puts the rows of later files back, and they are archived again":
    "archive_cuts archive_parts archived_months archived_periods",
  "comparing the file again gives them": "shadow_bills shadow_periods",
  "redoing a close settles its contracts again": "pots settled",
  "they belong to the recovery or the upgrade itself":
    "accounts_to_upgrade epochs lane_gaps ledger ledger_changes ledger_entries ledger_tables",
};

it("every table is recorded in the ledger, or has a reason not to be", () => {
  const schema = Object.values(MIGRATIONS).flat().join("\n");
  const tables = [...schema.matchAll(/create table (\w+)/g)].map(([, name]) => name);
  const known = [...RECORDED_TABLES.map(({ name }) => name), ...Object.values(UNRECORDED).join(" ").split(/\s+/)];
  expect(tables).toContain("invoices");
  expect(tables.filter((name) => !known.includes(name))).toEqual([]);
});
