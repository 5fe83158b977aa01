import type { Account, Period } from "../../domain/accounts/index.js";
import { withSubscriptions } from "../../domain/cycles/index.js";
import { blame } from "../../domain/pipeline/index.js";
import { loadFromUs, mendCounters, promoteWithLevels, rebuiltPeriods, type Shadow } from "../../domain/replay/index.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts } from "../../store/accounts/index.js";
import { placeChange, storeSubscriptions } from "../../store/cycles/index.js";
import { publishLevels, replayedLevels } from "../../store/gauges/index.js";
import { horizonOf, type LaneProgress, readProgress } from "../../store/history/index.js";
import {
  countUnstoredFacts,
  dropBuildingState,
  findDrifting,
  lostClaims,
  publishClaims,
  publishVerdicts,
  readLockedDrifts,
  revealReplayFacts,
  type StagedAccount,
  setStage,
} from "../../store/replay/index.js";
import type { JobRun } from "./job-run.js";
import { MAX_TAIL_RECORDS, readTail, type Tail } from "./read-log.js";
import { rebuild, rebuildPage, rebuildUpTo } from "./rebuild.js";
import { pendingSubscriptions } from "./select-accounts.js";

const MAX_APPROACHES = 5;
const MAX_UNSTORED_FACTS = 50_000;

/** Some records that the rater has passed are in neither the raw table nor the tails. */
class SinkBehind extends Error {
  constructor(readonly lanes: readonly LaneProgress[]) {
    super("The event sink is behind");
  }
}

interface Candidates {
  readonly customers: readonly string[];
  readonly fromUs: number;
  /** Those with a counter that was not the sum of its facts just now. */
  readonly drifting: ReadonlySet<string>;
}

/** Promotes accounts that share a home lane, in one transaction. Where it cannot yet, it waits, and is called again. */
export async function promoteAccounts(run: JobRun, staged: readonly StagedAccount[]): Promise<void> {
  const { runtime } = run;
  const customers = staged.map(({ customer }) => customer);
  const fromUs = loadFromUs(Math.min(...staged.map((account) => account.fromUs)));
  await run.until(async () => (await countUnstoredFacts(runtime.db)) <= MAX_UNSTORED_FACTS);
  // What is done before the locks are taken need not be done under them.
  const drifting = await findDrifting(runtime.db, customers, fromUs);
  for (let approach = 0; approach < MAX_APPROACHES; approach++) {
    if ((await rebuildUpTo(run, "compared", customers, horizonOf(await readProgress(runtime.db)))) === 1) break;
  }
  // The embedded log shares the database's one connection, so it is read to its end just before the transaction.
  const early =
    runtime.config.storage.mode === "embedded"
      ? await Promise.all((await readProgress(runtime.db)).map((lane) => readTail(runtime, lane, MAX_TAIL_RECORDS)))
      : undefined;
  try {
    await run.step((tx) => promoteLocked(run, tx, { customers, fromUs, drifting }, early));
  } catch (error) {
    if (!(error instanceof SinkBehind)) throw error;
    const needed = new Map(error.lanes.map(({ lane, rated }) => [lane, rated]));
    await run.until(async () =>
      (await readProgress(runtime.db)).every(({ lane, stored }) => stored >= (needed.get(lane) ?? 0)),
    );
  }
}

async function promoteLocked(
  run: JobRun,
  tx: Sql,
  { customers, fromUs, drifting }: Candidates,
  early: readonly Tail[] | undefined,
): Promise<void> {
  const shadows = await run.shadows(tx, "compared", customers);
  run.forget();
  if (shadows.size === 0 || run.job.status !== "promoting") return;
  const { id, book, change, request } = run.job;
  const [promoted, stale]: [string[], string[]] = [[], []];
  const periods: Period[] = [];

  await changeAccounts(run.runtime, tx, { customers: [...shadows.keys()], fromUs }, async (journal, accounts) => {
    await applyRemaining(run, tx, shadows, early);
    const pricing = { ...(await run.pricing(tx)), catalogs: journal.catalogs };
    const pending = await pendingSubscriptions(tx, run.job);
    const lost = await lostClaims(tx, book, [...shadows.keys()]);
    const drifts = await readLockedDrifts(tx, new Map([...accounts].filter(([customer]) => drifting.has(customer))));
    for (const [customer, shadow] of shadows) {
      const account = accounts.get(customer) as Account;
      const subscriptions = withSubscriptions(account.subscriptions, pending);
      const rebuilt = lost.has(customer)
        ? undefined
        : blame(customer, () => rebuiltPeriods(pricing, shadow, account, subscriptions));
      (rebuilt ? promoted : stale).push(customer);
      if (rebuilt === undefined) continue;
      blame(customer, () => {
        for (const line of mendCounters(account, shadow.spans, drifts.get(customer))) journal.lines.add(line);
      });
      const promotion = { subscriptions, rebuilt, revision: shadow.revision, spans: shadow.spans, pin: pricing.pin };
      await promoteWithLevels(journal, account, promotion, replayedLevels(tx, book, shadows));
      for (const period of rebuilt) periods.push(period);
      if (pending.length === 0) continue;
      await storeSubscriptions(
        tx,
        pending.map((subscription) => ({ customer, subscription, fromUs: request.fromUs ?? 0 })),
      );
      const ids = pending.map((each) => each.id);
      await placeChange(tx, ids, change);
    }
    await publishLevels(tx, journal.catalogs, book, new Map([...shadows].filter(([each]) => promoted.includes(each))));
    await revealReplayFacts(tx, journal, id, periods);
  });
  await publishVerdicts(tx, book, promoted);
  await publishClaims(tx, book, promoted);
  await dropBuildingState(tx, book, promoted);
  await setStage(tx, book, promoted, "promoted");
  await setStage(tx, book, stale, "stale");
}

/**
 * Under the accounts' locks, so no lane can rate a record of theirs: the offsets read now are the last that matter,
 * however far the lanes go on. What the event sink has not stored up to them comes from the log.
 */
async function applyRemaining(
  run: JobRun,
  tx: Sql,
  shadows: ReadonlyMap<string, Shadow>,
  early: readonly Tail[] | undefined,
): Promise<void> {
  const lanes = await readProgress(tx);
  const behind = lanes.filter(({ rated, stored }) => stored < rated);
  if (behind.some(({ rated, stored }) => rated - stored > MAX_TAIL_RECORDS)) throw new SinkBehind(behind);
  const tails =
    early ?? (await Promise.all(behind.map((lane) => readTail(run.runtime, lane, lane.rated - lane.stored))));
  const rest = behind.map(({ lane, rated, stored }) => {
    const tail = tails.find((entry) => entry.lane === lane);
    if (!tail || tail.fromOffset > stored || tail.untilOffset < rated) throw new SinkBehind(behind);
    return tail.arrivals.filter(({ offset }) => offset >= stored && offset < rated);
  });
  const horizon = horizonOf(lanes);
  while (!(await rebuildPage(run, tx, shadows, horizon)));
  for (const arrivals of rest) await rebuild(run, tx, shadows, arrivals);
}
