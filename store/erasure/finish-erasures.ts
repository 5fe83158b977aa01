import { sql } from "kysely";
import { DAY_US } from "../../domain/values/index.js";
import { builder, instant, type Row } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { leaveAct } from "../acts/index.js";
import { eraseFromArchive } from "../archive/index.js";
import { eraseInClickHouse, hasUnerasedRepeats, historyIn, lockArchive } from "../history/index.js";
import { laneObstacles } from "../invoicing/index.js";
import type { Facilities } from "../needs.js";
import { restartAccount } from "../replay/index.js";
import { awaitRecords } from "./await-records.js";
import {
  dropErasedDeliveries,
  eraseFromLedger,
  eraseFromReports,
  eraseVoidFilters,
  markDeliveries,
} from "./erase-copies.js";

const WAIT_MS = 20_000;

/**
 * Goes through history for the frozen accounts, or for one. Returns false where the sinks have not caught up in time.
 * What they read from now on they store without properties, so once they have passed the present end no more is to come.
 */
export async function finishErasures(
  runtime: Facilities,
  { customer, waitMs = WAIT_MS, signal }: { customer?: string; waitMs?: number; signal?: AbortSignal } = {},
): Promise<boolean> {
  const { db } = runtime;
  const due = await unfinished(db, customer);
  if (due.length > 0 && (await awaitRecords(runtime, laneObstacles, waitMs, signal)) !== undefined) return false;
  // One whose file is missing holds up no other.
  const failures: unknown[] = [];
  for (const erasure of due) {
    if (signal?.aborted) return false;
    const own = builder(db).updateTable("erasures").where("customer", "=", erasure.customer);
    await eraseStored(runtime, erasure).then(
      () => own.set("done", sql`greatest(done, ${erasure.asked})`).execute(),
      (error) => failures.push(error),
    );
  }
  await dropErasedDeliveries(db);
  if (failures.length > 0) throw failures[0];
  return true;
}

/** At the end of a recovery, which rates no further than the ledger does. So the invoicer goes through them once more. */
export async function eraseRecovered(runtime: Facilities): Promise<void> {
  const due = await unfinished(runtime.db);
  if (due.length > 0) await awaitRecords(runtime, async () => [], WAIT_MS);
  for (const erasure of due) await eraseStored(runtime, erasure);
  await dropErasedDeliveries(runtime.db);
}

/** Asks again for those of the last day that a late insert into ClickHouse has undone in part. */
export async function recheckErasures({ db, clock }: Facilities): Promise<void> {
  if (db.clickhouse === undefined) return;
  const done = builder(db).selectFrom("erasures").selectAll().whereRef("done", "=", "asked");
  for (const { customer, before_at } of await done.where("erased_at", ">", instant(clock.nowUs() - DAY_US)).execute()) {
    if (await hasUnerasedRepeats(db, customer, before_at))
      await builder(db).updateTable("erasures").set("asked", sql`asked + 1`).where("customer", "=", customer).execute();
  }
}

function unfinished(db: Sql, customer?: string): Promise<Row<"erasures">[]> {
  const all = builder(db).selectFrom("erasures").selectAll().whereRef("done", "<", "asked").orderBy("erased_at");
  return (customer === undefined ? all : all.where("customer", "=", customer)).execute();
}

async function eraseStored(runtime: Facilities, { customer, before_at }: Row<"erasures">): Promise<void> {
  const { db } = runtime;
  await restartAccount(db, customer);
  await db.transaction(async (tx) => {
    // It also keeps out a migration's step, and another erasure, with which it could deadlock.
    await lockArchive(tx);
    await leaveAct(tx);
    const history = historyIn(tx);
    await history.events.erase(customer, before_at);
    await history.facts.eraseGroups(customer);
    for (const erase of [eraseFromReports, eraseFromLedger, markDeliveries, eraseVoidFilters])
      await erase(tx, customer);
  });
  await eraseInClickHouse(db, customer, before_at);
  await eraseFromArchive(runtime, customer, before_at);
}
