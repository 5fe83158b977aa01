import { restoreArchive, thawing } from "../../store/archive/index.js";
import { eraseRecovered, requireUnerased } from "../../store/erasure/index.js";
import {
  entriesAfter,
  markRedone,
  publishLedger,
  type RedoSpan,
  readRedoSpan,
  restoreTimeless,
} from "../../store/ledger/index.js";
import { checkEveryTopUp, dropUntriedExcept } from "../../store/notifications/index.js";
import { beginEpoch, type Epoch, endRecovery, recovering } from "../../store/recovery/index.js";
import type { Runtime } from "../runtime/index.js";
import { type CheckedInvoices, checkInvoices } from "./check-invoices.js";
import { redoEntry } from "./redo-entry.js";
import { requireUsage } from "./require-usage.js";
import { eventsStored, withStoring } from "./storing.js";
import { upgradeBackup } from "./upgrade-backup.js";

export interface RecoveryOptions {
  /** Recovers even though no restore has been detected. */
  readonly force?: boolean;
  /** The operator's reason for going on without usage that Kafka no longer has. */
  readonly acceptLoss?: string;
  onProgress?(done: number, total: number): void;
}

export interface DatabaseRecovery extends Epoch, CheckedInvoices {}

/**
 * Brings a restored database up to the end of the ledger, and lifts the halt. It goes through what happened in the
 * order in which it did, so each period closes on the same records as before. It can be run again after an interruption.
 */
export async function recoverDatabase(halted: Runtime, options: RecoveryOptions = {}): Promise<DatabaseRecovery> {
  const begun = await beginEpoch(halted, options);
  await publishLedger(halted);
  const runtime = { ...halted, ...recovering(halted, begun.epoch) };
  const span = await readRedoSpan(runtime.db);
  const checked = span ? await redo(runtime, span, options) : { invoices: 0, differences: [] };
  await runtime.db.transaction(async (tx) => {
    // Invoices that came back were queued for the endpoints of their own time.
    const webhooks = (await runtime.catalogs.load(tx)).current?.catalog.spec.webhooks ?? [];
    const urls = webhooks.map(({ url }) => url);
    await dropUntriedExcept(tx, urls);
    await checkEveryTopUp(tx);
    await endRecovery(tx);
  });
  return { ...begun, ...checked };
}

async function redo(runtime: Runtime, span: RedoSpan, options: RecoveryOptions): Promise<CheckedInvoices> {
  const { db, catalogs } = runtime;
  const { restored, redone, last } = span;
  catalogs.forget();
  await db.transaction((tx) => restoreTimeless(tx, redone));
  await upgradeBackup(runtime);
  if (options.acceptLoss === undefined) await requireUnerased(db, redone);
  await restoreArchive(runtime);
  await requireUsage(runtime, redone, options.acceptLoss);
  return withStoring(runtime, async () => {
    for (let done = redone; done < last; ) {
      for (const entry of await entriesAfter(db, done)) {
        await thawing(runtime, () => redoEntry(runtime, entry));
        done = entry.sequence;
        await markRedone(db, done);
        options.onProgress?.(done - restored, last - restored);
      }
    }
    const checked = await checkInvoices(runtime, restored);
    await eventsStored(runtime);
    await eraseRecovered(runtime);
    return checked;
  });
}
