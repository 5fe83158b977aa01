/** A table whose changes go to the ledger. It needs a primary key, and a default for each column that is added later. */
export interface RecordedTable {
  readonly name: string;
  /** The columns to record besides the key. By default all, less `derived`. */
  readonly only?: readonly string[];
  /** Columns that a recovery works out again, each with what a restored row begins with; null for its default. */
  readonly derived?: Readonly<Record<string, string | null>>;
  /** The rows to record, as a condition on the row that it is given. */
  where?(row: string): string;
  /** The statements to record, as a trigger names them. By default every insert, update and delete. */
  readonly on?: "insert" | "insert or update" | `update of ${string}`;
  /** Only a row's coming to meet `where` is recorded. */
  readonly once?: boolean;
  /** Writing its rows back is not enough: services/recovery does again what they stand for. */
  readonly redone?: boolean;
  /** No bill depends on when its rows changed, so a recovery writes them back before anything else. */
  readonly timeless?: boolean;
}

/**
 * Everything that the usage topic does not determine. A feature joins by naming its table, and the rows that the table
 * has go to the ledger at the next start. Name none that the rater writes with each batch.
 */
export const RECORDED_TABLES: readonly RecordedTable[] = [
  { name: "environment", only: ["id", "instance_id"], on: "update of id, instance_id", timeless: true },
  { name: "lanes", only: ["topic_id", "base_offset"], on: "update of topic_id, base_offset", redone: true },
  { name: "api_keys", timeless: true },
  // Pruning is not recorded: a key that a recovery brings back is pruned again.
  { name: "idempotency_keys", on: "insert or update" },
  { name: "catalog_versions" },
  { name: "served_catalog" },
  // At each new catalog, and by `recordHandover`.
  { name: "source_positions", on: "update of topic_id" },
  { name: "repricings" },
  { name: "kept_customers", timeless: true },
  { name: "fatal_records", timeless: true },
  { name: "sent_files" },
  { name: "archive_files", timeless: true },
  {
    name: "accounts",
    only: ["id", "created_at", "profile", "set_aside", "parent", "settles"],
    on: "update of profile, set_aside, parent, settles",
  },
  { name: "subscriptions", redone: true },
  { name: "imported_subscriptions" },
  { name: "grants", derived: { used: "0" }, where: (row) => `${row}.period_id is null` },
  { name: "commitments", derived: { hosted: null } },
  { name: "items" },
  { name: "sections" },
  { name: "top_up_rules", derived: { check_at: null } },
  { name: "budgets", derived: { counted: null } },
  { name: "replay_jobs", derived: { planned: null, step: null, events: null, facts: null } },
  { name: "replay_accounts", only: [], where: (row) => `${row}.stage = 'promoted'`, once: true, redone: true },
  { name: "finalize_requests" },
  { name: "periods", where: (row) => `${row}.book = 0 and ${row}.closed_at is not null`, once: true, redone: true },
  { name: "numbered_invoices", on: "insert", redone: true },
  { name: "erasures", derived: { asked: null, done: null }, redone: true },
  { name: "payments", on: "insert" },
  { name: "journal_pages" },
  { name: "journal_closes", on: "insert" },
  { name: "receivables", derived: { notified: null } },
  { name: "acts", on: "insert" },
  { name: "act_changes", on: "insert" },
  { name: "portal_links", timeless: true },
  { name: "spend_alerts", timeless: true },
  { name: "stripe_account", timeless: true },
  {
    name: "stripe_pushes",
    derived: { attempts: null, key_round: null, next_attempt_at: null, claimed_until: null, notified: null },
  },
];
