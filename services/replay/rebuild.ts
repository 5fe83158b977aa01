import { Journal } from "../../domain/accounts/index.js";
import {
  covers,
  type Positions,
  replayBatch,
  type Shadow,
  type Span,
  type ValidArrival,
  voidedBy,
} from "../../domain/replay/index.js";
import type { Sql } from "../../infra/db/database.js";
import { saveState } from "../../store/accounts/index.js";
import { replayedLevels } from "../../store/gauges/index.js";
import { historyIn, type Stretch } from "../../store/history/index.js";
import { claimUniques } from "../../store/pipeline/index.js";
import {
  contend,
  countRebuilt,
  type Stage,
  savePositions,
  saveVerdictChanges,
  withStandings,
} from "../../store/replay/index.js";
import type { JobRun } from "./job-run.js";

type Shadows = ReadonlyMap<string, Shadow>;

/** Inside a step: rates those of the records that fall in the shadows' periods, and stores the result in the job's book. */
export async function rebuild(
  run: JobRun,
  tx: Sql,
  shadows: Shadows,
  arrivals: readonly ValidArrival[],
): Promise<void> {
  const selected = arrivals.filter(({ event }) => covers(shadows.get(event.customer)?.spans ?? [], event.timeUs));
  if (selected.length === 0) return;
  const { runtime, job } = run;
  const pricing = await run.pricing(tx);
  const journal = new Journal(pricing.catalogs, runtime.clock.nowUs(), {
    revision: job.book,
    place: () => ({ id: undefined, pin: null }),
  });
  const changes = await replayBatch(journal, {
    records: await withStandings(tx, selected),
    shadows,
    pricing,
    voids: { selects: voidedBy(job, run.voidedKeys), reason: job.request.reason },
    contend: (claims) => contend(runtime, tx, job.book, claims),
    uniques: (claims) => claimUniques(tx, claims),
    levels: replayedLevels(tx, job.book, shadows),
  });
  run.batchSize.learn(selected.length, journal.facts.length);
  await saveState(tx, journal, job.book);
  await saveVerdictChanges(tx, job.book, changes);
  await historyIn(tx).facts.saveReplayed(journal.facts, job.facts);
  run.job = { ...job, facts: job.facts + journal.facts.length };
  await countRebuilt(tx, run.job, selected.length);
}

/** Inside a step: takes the shadows one page of the raw table nearer to `target`. Returns whether they are there. */
export async function rebuildPage(run: JobRun, tx: Sql, shadows: Shadows, target: Positions): Promise<boolean> {
  const stretches: Stretch[] = [];
  for (const [customer, { positions, spans }] of shadows) {
    const span: Span = [(spans[0] as Span)[0], (spans.at(-1) as Span)[1]];
    for (const [key, untilOffset] of Object.entries(target)) {
      const [lane, fromOffset] = [Number(key), positions[Number(key)] ?? 0];
      if (fromOffset < untilOffset) stretches.push({ customer, lane, fromOffset, untilOffset, span });
    }
  }
  if (stretches.length === 0) return true;
  const limit = run.batchSize.records;
  const arrivals = await historyIn(tx).events.ofStretches(stretches, limit);
  await rebuild(run, tx, shadows, arrivals);

  const last = arrivals.length === limit ? arrivals.at(-1) : undefined;
  const moved = new Map<string, Positions>();
  for (const { customer, lane, untilOffset } of stretches) {
    const shadow = shadows.get(customer) as Shadow;
    const isCut = last?.event.customer === customer && last.lane === lane;
    shadow.positions = { ...shadow.positions, [lane]: isCut ? last.offset + 1 : untilOffset };
    moved.set(customer, shadow.positions);
    if (isCut) break;
  }
  await savePositions(tx, run.job.book, moved);
  return last === undefined;
}

/** Takes these accounts to `target`, which the raw table has reached, a step a page. Returns the number of steps. */
export async function rebuildUpTo(
  run: JobRun,
  stage: Stage,
  customers: readonly string[],
  target: Positions,
): Promise<number> {
  for (let steps = 1; ; steps++) {
    if (await run.step(async (tx) => rebuildPage(run, tx, await run.shadows(tx, stage, customers), target)))
      return steps;
  }
}
