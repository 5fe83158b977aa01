import type { Item } from "../../domain/contracts/index.js";
import { grouped, parseInstant } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { createAccounts } from "../../store/accounts/index.js";
import { forgetEmptyPeriods, hasRated } from "../../store/catalog/index.js";
import { redoItems } from "../../store/contracts/index.js";
import { redoErasure } from "../../store/erasure/index.js";
import { releaseInvoices, resumeNumbering } from "../../store/invoicing/index.js";
import { type Change, type Entry, type Image, RECORDED_TABLES, restoreRows } from "../../store/ledger/index.js";
import type { Needs } from "../../store/needs.js";
import { redoTopUps } from "../../store/notifications/index.js";
import { redoPromotion } from "../replay/index.js";
import type { Runtime } from "../runtime/index.js";
import { at, openBegun } from "./open-begun.js";
import { rateUpTo } from "./rate-up-to.js";
import { redoCloses } from "./redo-closes.js";
import { redoSubscriptions } from "./redo-subscriptions.js";
import { eventsStored } from "./storing.js";

/** Rates what had been rated when the entry was made, then makes its changes. Doing so twice changes nothing. */
export async function redoEntry(recovering: Runtime, { createdUs, lanes, changes }: Entry): Promise<void> {
  const runtime = at(recovering, Math.min(createdUs, recovering.clock.nowUs()));
  const byTable = grouped(changes, ({ table }) => table);
  const rowsOf = (table: string): Image[] => (byTable.get(table) ?? []).map(({ row }) => row);
  for (const cut of lanes) await rateUpTo(runtime, cut);

  const plain = RECORDED_TABLES.flatMap(({ name, redone, timeless }) =>
    redone || timeless ? [] : (byTable.get(name) ?? []),
  );
  await runtime.db.transaction(async (tx) => {
    await addAccounts(
      runtime,
      tx,
      ["grants", "top_up_rules", "subscriptions", "budgets", "commitments", "items"].flatMap(rowsOf),
    );
    if (byTable.has("catalog_versions") && !(await hasRated(tx))) await forgetEmptyPeriods(tx);
    await restoreRows(tx, plain);
    if (!byTable.has("top_up_rules")) return;
    await redoTopUps(tx, await runtime.catalogs.load(tx), rowsOf("top_up_rules"), runtime.clock.nowUs());
  });
  if (byTable.has("catalog_versions")) runtime.catalogs.forget();

  for (const [book, rows] of grouped(rowsOf("replay_accounts"), (row) => Number(row.book))) {
    const customers = rows.map(({ customer }) => customer as string);
    await openBegun(runtime, customers);
    await eventsStored(runtime);
    await redoPromotion(runtime, book, customers);
  }
  await redoSubscriptions(runtime, byTable.get("subscriptions") ?? []);
  await redoItems(runtime, rowsOf("items") as Pick<Item, "customer" | "kind" | "id">[]);
  await redoCloses(runtime, rowsOf("periods"));
  await restoreInvoices(runtime, byTable.get("numbered_invoices") ?? []);
  for (const erasure of rowsOf("erasures")) await redoErasure(runtime, erasure);
}

async function addAccounts({ environment }: Needs<"environment">, tx: Sql, rows: readonly Image[]): Promise<void> {
  for (const [createdAt, own] of grouped(rows, (row) => row.created_at as string)) {
    const customers = new Set(own.map(({ customer }) => customer as string));
    await createAccounts(tx, environment.key, [...customers], parseInstant(createdAt) as number);
  }
}

async function restoreInvoices(runtime: Needs<"catalogs" | "db">, changes: readonly Change[]): Promise<void> {
  if (changes.length === 0) return;
  const last = Math.max(...changes.map(({ row }) => Number(row.number)));
  await runtime.db.transaction(async (tx) => {
    await restoreRows(tx, changes);
    await resumeNumbering(tx, last);
  });
  await releaseInvoices(runtime, { number: last, entry: 0 });
}
