import { type Account, Journal } from "../../domain/accounts/index.js";
import { withSubscriptions } from "../../domain/cycles/index.js";
import { blame } from "../../domain/pipeline/index.js";
import {
  diffAccounts,
  loadFromUs,
  mendCounters,
  type PeriodDiff,
  promoteWithLevels,
  rebuiltPeriods,
} from "../../domain/replay/index.js";
import { loadAccounts } from "../../store/accounts/index.js";
import { replayedLevels } from "../../store/gauges/index.js";
import { horizonOf, readProgress } from "../../store/history/index.js";
import { firstOpenStarts, readDrifts, type StagedAccount, saveDiffs, setStage } from "../../store/replay/index.js";
import type { JobRun } from "./job-run.js";
import { rebuildUpTo } from "./rebuild.js";
import { pendingSubscriptions } from "./select-accounts.js";

/**
 * Stores what promoting these accounts would change. The live accounts and the lanes' offsets come from one snapshot,
 * and the shadows are taken to exactly those offsets, so live traffic makes no difference of its own.
 */
export async function compareAccounts(run: JobRun, staged: readonly StagedAccount[]): Promise<void> {
  const { db, clock } = run.runtime;
  const customers = staged.map(({ customer }) => customer);
  await rebuildUpTo(run, "building", customers, horizonOf(await readProgress(db)));

  const live = await db.transaction(
    async (tx) => {
      // An earlier open period may spend the wallet first.
      const openFrom = await firstOpenStarts(tx, customers);
      const needs = new Map(
        staged.map(({ customer, fromUs }) => [
          customer,
          loadFromUs(Math.min(fromUs, openFrom.get(customer) ?? fromUs)),
        ]),
      );
      const lanes = await readProgress(tx);
      const pending = await pendingSubscriptions(tx, run.job);
      const [before, after] = [await loadAccounts(tx, needs), await loadAccounts(tx, needs)];
      return { lanes, pending, before, after, drifts: await readDrifts(tx, before) };
    },
    { snapshot: true },
  );
  const target = Object.fromEntries(live.lanes.map(({ lane, rated }) => [lane, rated]));
  await run.until(async () => (await readProgress(db)).every(({ lane, stored }) => stored >= (target[lane] ?? 0)));
  await rebuildUpTo(run, "building", customers, target);

  await run.step(async (tx) => {
    const { book } = run.job;
    const pricing = await run.pricing(tx);
    const [compared, stale]: [string[], string[]] = [[], []];
    const diffs: PeriodDiff[] = [];
    for (const [customer, shadow] of await run.shadows(tx, "building", customers)) {
      // Another worker has moved it, and will compare it.
      if (live.lanes.some(({ lane, rated }) => (shadow.positions[lane] ?? 0) !== rated)) continue;
      const [before, after] = [live.before.get(customer) as Account, live.after.get(customer) as Account];
      const subscriptions = withSubscriptions(after.subscriptions, live.pending);
      const rebuilt = blame(customer, () => rebuiltPeriods(pricing, shadow, after, subscriptions));
      (rebuilt ? compared : stale).push(customer);
      if (rebuilt === undefined) continue;
      const { spans, revision } = shadow;
      blame(customer, () => {
        for (const account of [before, after]) mendCounters(account, spans, live.drifts.get(customer));
      });
      const journal = new Journal(pricing.catalogs, clock.nowUs());
      const levels = replayedLevels(tx, book, new Map([[customer, shadow]]));
      await promoteWithLevels(journal, after, { subscriptions, rebuilt, revision, spans, pin: pricing.pin }, levels);
      blame(customer, () => {
        for (const diff of diffAccounts(pricing.catalogs, before, after, journal.periods)) diffs.push(diff);
      });
    }
    run.forget();
    await setStage(tx, book, compared, "compared");
    await setStage(tx, book, stale, "stale");
    await saveDiffs(tx, book, diffs);
  });
}
