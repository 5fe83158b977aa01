import { setImmediate } from "node:timers/promises";
import { Journal } from "../../domain/accounts/index.js";
import type { Arrival } from "../../domain/pipeline/index.js";
import {
  covers,
  type Positions,
  type ReplayBatch,
  replayBatch,
  type Shadow,
  type Span,
  type ValidArrival,
  type VerdictChange,
  voidedBy,
} from "../../domain/replay/index.js";
import type { Sql } from "../../infra/db/database.js";
import { saveState } from "../../store/accounts/index.js";
import { replayedLevels } from "../../store/gauges/index.js";
import { archivedAmong, historyIn, requireThawed, type Stretch } from "../../store/history/index.js";
import { claimUniques } from "../../store/pipeline/index.js";
import {
  contend,
  countRebuilt,
  type Stage,
  type Standings,
  savePositions,
  saveVerdictChanges,
  standingsOf,
} from "../../store/replay/index.js";
import type { JobRun } from "./job-run.js";
import { isValid } from "./read-log.js";

type Shadows = ReadonlyMap<string, Shadow>;

/** A page is in memory as objects. */
const MAX_PAGE_RECORDS = 5000;
/** Few enough that their objects die young. */
export const SLICE_RECORDS = 250;

/** Inside a step: rates those of the records that fall in the shadows' periods, and stores the result in the job's book. */
export async function rebuild(
  run: JobRun,
  tx: Sql,
  shadows: Shadows,
  arrivals: readonly ValidArrival[],
): Promise<void> {
  const selected = arrivals.filter((arrival) => isSelected(shadows, arrival));
  if (selected.length === 0) return;
  const slices = Array.from({ length: Math.ceil(selected.length / SLICE_RECORDS) }, (_, index) =>
    selected.slice(index * SLICE_RECORDS, (index + 1) * SLICE_RECORDS),
  );
  await rebuildSlices(run, tx, shadows, slices, await standingsOf(tx, selected));
}

/** The same, for records that come a slice at a time. */
export async function rebuildSlices(
  run: JobRun,
  tx: Sql,
  shadows: Shadows,
  slices: Iterable<readonly Arrival[]>,
  standings: Standings,
): Promise<void> {
  const { runtime, job } = run;
  const pricing = await run.pricing(tx);
  const journal = new Journal(pricing.catalogs, runtime.clock.nowUs(), {
    revision: job.book,
    place: () => ({ id: undefined, pin: null }),
  });
  const given: Omit<ReplayBatch, "records" | "shadows"> = {
    pricing,
    voids: { selects: voidedBy(job, run.voidedKeys), reason: job.request.reason },
    contend: (claims) => contend(runtime, tx, job.book, claims),
    uniques: (claims) => claimUniques(tx, claims),
    levels: replayedLevels(tx, job.book, shadows),
  };
  const facts = historyIn(tx).facts.replayedBatch(job.facts);
  const changes: VerdictChange[] = [];
  let rebuilt = 0;
  for (const slice of slices) {
    const records = standings(slice.filter(isValid).filter((arrival) => isSelected(shadows, arrival)));
    const own = new Map(records.map(({ event: { customer } }) => [customer, shadows.get(customer) as Shadow]));
    changes.push(...(await replayBatch(journal, { ...given, records, shadows: own })));
    facts.add(journal.facts.splice(0));
    rebuilt += records.length;
    // The sinks share this thread.
    if (slice.length === SLICE_RECORDS) await setImmediate();
  }
  if (rebuilt === 0) return;
  run.batchSize.learn(rebuilt, facts.count);
  await saveState(tx, journal, job.book);
  await saveVerdictChanges(tx, job.book, changes);
  await facts.store();
  run.job = { ...job, facts: job.facts + facts.count };
  await countRebuilt(tx, run.job, rebuilt);
}

function isSelected(shadows: Shadows, { event }: ValidArrival): boolean {
  return covers(shadows.get(event.customer)?.spans ?? [], event.timeUs);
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
  const rebuilt = [...shadows].flatMap(([customer, { spans }]) =>
    spans.map(([fromUs, toUs]) => ({ customer, fromUs, toUs })),
  );
  requireThawed(await archivedAmong(tx, rebuilt));
  const limit = Math.min(run.batchSize.records, MAX_PAGE_RECORDS);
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
