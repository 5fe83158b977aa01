import type { Pin } from "../../domain/catalog/index.js";
import { identityKey } from "../../domain/events/index.js";
import { AccountFault } from "../../domain/pipeline/index.js";
import { appliesCatalog, coversEveryone } from "../../domain/replay/index.js";
import { MeterlineError } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { applyCatalogIn, lockCatalog } from "../../store/catalog/index.js";
import { ALL_ERASED, erasedAmong } from "../../store/erasure/index.js";
import { historyIn, readProgress } from "../../store/history/index.js";
import {
  accountsAt,
  dropSupersededState,
  failureOf,
  findVoidScope,
  markPlanned,
  repinJob,
  saveRepricing,
  saveUnknownEvents,
  saveVoidScope,
  setStatus,
} from "../../store/replay/index.js";
import { compareAccounts } from "./compare-accounts.js";
import type { JobRun } from "./job-run.js";
import { promoteAccounts } from "./promote-accounts.js";
import { recoverEvents } from "./recover-events.js";
import { planRewind, rewind } from "./rewind.js";
import { reselect, selectAccounts } from "./select-accounts.js";

const ACCOUNTS_PER_COMPARISON = 500;
/** Their home lane is not rated while they are promoted. */
const ACCOUNTS_PER_PROMOTION = 100;

/** Takes a job from wherever it was left until it is ready, promoted or failed. */
export async function runJob(run: JobRun): Promise<void> {
  const { clock } = run.runtime;
  const wasPlanned = run.job.planned;
  await run.step(async (tx) => {
    if (run.job.status === "queued") await setStatus(tx, run.job.id, "running", clock.nowUs());
  });
  if (!wasPlanned) await awaitEarlierRecords(run);
  await recoverEvents(run);
  if (!wasPlanned) await plan(run);
  await rewind(run);

  if (run.job.status !== "promoting") {
    while (await advance(run, false));
    const promotes = await run.step(async (tx) => {
      const { id, book, promotes } = run.job;
      await setStatus(tx, id, promotes ? "promoting" : "ready", clock.nowUs(), await failureOf(tx, book));
      return promotes;
    });
    if (!promotes) return;
  }
  if (coversEveryone(run.job.request)) {
    if (run.job.catalogVersion !== null) await run.step((tx) => reprice(run, tx));
    // A customer who has appeared since the job began would otherwise be left on the old prices.
    await selectAccounts(run);
  }
  do {
    while (await advance(run, true));
  } while (!(await run.step((tx) => finish(run, tx))));
}

/** A request means the records that were sent before it too, whether or not they have been rated and stored yet. */
async function awaitEarlierRecords(run: JobRun): Promise<void> {
  const { db, log, environment } = run.runtime;
  if (run.job.request.subscriptions) return;
  const topic = await log.describe(environment.usageTopic);
  await run.until(async () => {
    const lanes = new Map((await readProgress(db)).map((lane) => [lane.lane, lane]));
    return topic.partitions.every(({ partition, start, end }) => {
      const lane = lanes.get(partition);
      if (lane === undefined) return start === end;
      return lane.stopped || lane.topicId !== topic.id || Math.min(lane.rated, lane.stored) >= end;
    });
  });
}

async function plan(run: JobRun): Promise<void> {
  const { id, request } = run.job;
  if (request.voids) {
    const found = await historyIn(run.runtime.db).events.withIdentities(request.voids);
    const isErased = await erasedAmong(run.runtime.db, found);
    const known = new Set(found.filter((event) => !isErased(event)).map(identityKey));
    const unknown = request.voids.filter((identity) => !known.has(identityKey(identity)));
    await run.step((tx) => saveUnknownEvents(tx, id, unknown));
    if (known.size === 0 && found.length > 0) throw new MeterlineError("erased", ALL_ERASED);
    if (known.size === 0) throw new MeterlineError("unknownEvent", "No event has any of the identities to void");
  }
  if (request.voidFilter && run.job.voidScope === null) {
    const scope = await findVoidScope(run.runtime.db, request);
    if (scope === undefined) throw new MeterlineError("unknownEvent", "No event matches the filter");
    await run.step(async (tx) => {
      run.job = { ...run.job, voidScope: run.job.voidScope ?? scope };
      await saveVoidScope(tx, run.job);
    });
  }
  await selectAccounts(run);
  await run.step(async (tx) => {
    if (run.job.planned) return;
    await planRewind(run, tx);
    await markPlanned(tx, id);
  });
}

/** Takes some accounts to their next stage. Returns whether there were any. */
async function advance(run: JobRun, promoting: boolean): Promise<boolean> {
  const { db } = run.runtime;
  const { book } = run.job;
  try {
    if ((await accountsAt(db, book, "stale", 1)).length > 0) {
      await run.step(async (tx) => {
        const stale = await accountsAt(tx, book, "stale", ACCOUNTS_PER_COMPARISON);
        await reselect(
          run,
          tx,
          stale.map(({ customer }) => customer),
        );
      });
      return true;
    }
    const building = await accountsAt(db, book, "building", ACCOUNTS_PER_COMPARISON);
    if (building.length > 0) {
      await compareAccounts(run, building);
      return true;
    }
    const compared = promoting ? await accountsAt(db, book, "compared", ACCOUNTS_PER_PROMOTION) : [];
    if (compared.length === 0) return false;
    await promoteAccounts(
      run,
      compared.filter(({ homeLane }) => homeLane === compared[0]?.homeLane),
    );
  } catch (error) {
    if (!(error instanceof AccountFault)) throw error;
  }
  return true;
}

/**
 * What a replay of every customer under a named version does beyond their periods: it applies a catalog that was only
 * being tried, and prices the cycles that have no period yet.
 */
async function reprice(run: JobRun, tx: Sql): Promise<void> {
  const { runtime, job } = run;
  const catalogs = await lockCatalog(runtime, tx);
  let pin: Pin = { version: job.catalogVersion as number, atUs: job.pinnedUs ?? job.createdUs };
  if (appliesCatalog(job, catalogs)) {
    const { version } = await applyCatalogIn(runtime, tx, catalogs.get(pin.version));
    pin = { version, atUs: runtime.clock.nowUs() };
    run.forget();
    await repinJob(tx, job, pin);
  }
  await saveRepricing(tx, job, pin);
}

/** Returns false if another worker has left an account to do. */
async function finish(run: JobRun, tx: Sql): Promise<boolean> {
  const { id, book } = run.job;
  for (const stage of ["stale", "building", "compared"] as const) {
    if ((await accountsAt(tx, book, stage, 1)).length > 0) return false;
  }
  await dropSupersededState(tx, book);
  const failure = await failureOf(tx, book);
  await setStatus(tx, id, failure === null ? "promoted" : "failed", run.runtime.clock.nowUs(), failure);
  return true;
}
