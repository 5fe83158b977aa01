import { sql } from "kysely";
import { MeterlineError } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { TopicDescription } from "../../infra/log/log.js";
import { readUnstored, topicFaults } from "../lanes/index.js";
import type { Facilities, Needs } from "../needs.js";
import {
  examineLane,
  type LanePosition,
  type LaneStop,
  markEnd,
  rangeOf,
  reachedBy,
  readHalt,
  readPositions,
  stopOf,
} from "../recovery/index.js";
import { readPendingReplays } from "../replay/index.js";
import { findSourceCut, markSourceEnds, readSourceProgress, type SourceProgress } from "../sources/index.js";

/**
 * What had been accepted at one moment. Each stage's end is fixed once, when the stage before has been passed, so
 * traffic that goes on cannot keep a close waiting. It is plain JSON, so it can be stored.
 */
export interface Barrier {
  topicId: string;
  /** Where the usage topic ended. Only of the lanes that held records. */
  ends: readonly { readonly lane: number; readonly end: number }[];
  /** How many gaps had been accepted. After another, an end may lie elsewhere. */
  gaps: number;
  /** The revision of the last replay that had been asked for. */
  readonly lastReplay: number;
  /** Where each partition ended, by source and topic id. */
  readonly sourceEnds: Record<string, readonly number[]>;
  /** The ends were taken before the sources had been copied to the usage topic. */
  awaitsSources: boolean;
  /** The facts that had been issued, and not stored, when the lanes passed their ends. */
  facts: readonly { readonly lane: number; readonly last: number }[] | null;
}

/** Everything accepted before this call is behind the barrier. Call it outside any transaction. */
export async function readBarrier(runtime: Needs<"db" | "environment" | "log">): Promise<Barrier> {
  const jobs = builder(runtime.db).selectFrom("replay_jobs");
  const [last] = await jobs.select((eb) => eb.fn.max("revision").as("revision")).execute();
  return { ...(await readEnds(runtime)), lastReplay: last?.revision ?? 0, sourceEnds: {}, awaitsSources: false };
}

async function readEnds(
  runtime: Needs<"db" | "environment" | "log">,
): Promise<Pick<Barrier, "topicId" | "ends" | "gaps" | "facts">> {
  const { gaps, positions, topic } = await look(runtime);
  // Otherwise records behind the barrier could be lost unread, and others take their offsets.
  for (const position of positions) {
    if (reachedBy(position) < (topic.partitions[position.lane]?.end ?? 0)) await markEnd(runtime, position, topic);
  }
  const ends = topic.partitions.filter(({ end }) => end > 0).map(({ partition, end }) => ({ lane: partition, end }));
  return { topicId: topic.id, ends, gaps, facts: null };
}

interface Look {
  readonly gaps: number;
  readonly positions: readonly LanePosition[];
  readonly topic: TopicDescription;
}

async function look({ db, log, environment }: Needs<"db" | "environment" | "log">): Promise<Look> {
  const [row] = await builder(db).selectFrom("lane_gaps").select(sql<number>`count(*)`.as("count")).execute();
  const positions = await readPositions(db);
  return { gaps: row?.count ?? 0, positions, topic: await log.describe(environment.usageTopic) };
}

/**
 * Why every close must wait, in words for an operator. Empty once everything behind the barrier is rated and stored,
 * with its facts. What holds only some customers is in `heldCustomers`. It may move the barrier, in place. Call it
 * outside any transaction.
 */
export async function obstacles(runtime: Facilities, barrier: Barrier): Promise<string[]> {
  const { db, environment } = runtime;
  const { halt } = await readHalt(db);
  if (halt) return [halt.message];
  const replays = (await readPendingReplays(db))
    .filter(({ revision, customers }) => customers === null && revision <= barrier.lastReplay)
    .map(({ id, status }) => `Replay ${id} may change any customer's invoice, and is ${status}`);
  const sources = await readSourceProgress(runtime);
  for (const source of sources) if (!(keyOf(source) in barrier.sourceEnds)) await markSourceEnds(runtime, source);
  const uncopied = sources.flatMap((source) => sourceObstacles(source, barrier));
  if (barrier.awaitsSources && uncopied.length === 0)
    Object.assign(barrier, await readEnds(runtime), { awaitsSources: false });
  const { behind, positions, topic } = await passLanes(runtime, barrier);
  const waiting = [...replays, ...uncopied, ...behind];
  if (waiting.length > 0) return waiting;
  const unstored = await factObstacles(db, barrier);
  if (unstored.length > 0) return unstored;

  // These ask more of the broker, so they come last.
  const faults = await topicFaults(runtime, environment.usageTopic);
  for (const position of positions) faults.push(...stopText(position, await examineLane(runtime, position, topic)));
  for (const source of sources) faults.push(...(await findSourceCut(runtime, source)));
  return faults;
}

/** Only why the rater or the event sink has not passed the barrier. It may move the barrier too. */
export async function laneObstacles(runtime: Needs<"db" | "environment" | "log">, barrier: Barrier): Promise<string[]> {
  return (await passLanes(runtime, barrier)).behind;
}

function keyOf({ topicId, name }: SourceProgress): string {
  return `${topicId} ${name}`;
}

function sourceObstacles(source: SourceProgress, barrier: Barrier): string[] {
  const { name, partitions, stopped } = source;
  if (stopped !== null) return [stopped];
  const key = keyOf(source);
  if (barrier.sourceEnds[key] === undefined) {
    barrier.sourceEnds[key] = partitions.map(({ end }) => end);
    barrier.awaitsSources = true;
  }
  return partitions.flatMap(({ partition, nextOffset, openFrom }) => {
    const end = barrier.sourceEnds[key]?.[partition] ?? 0;
    if (nextOffset >= end) return [];
    return `Source ${name} has read partition ${partition} up to offset ${nextOffset} of ${end}${heldBy(openFrom, end)}`;
  });
}

async function passLanes(
  runtime: Needs<"db" | "environment" | "log">,
  barrier: Barrier,
): Promise<Look & { behind: string[] }> {
  const seen = await look(runtime);
  const { gaps, positions, topic } = seen;
  const stops = positions.flatMap((position) => stopText(position, stopOf(position, topic)));
  if (stops.length > 0) return { ...seen, behind: stops };
  if (topic.id !== barrier.topicId || gaps !== barrier.gaps) Object.assign(barrier, await readEnds(runtime));
  const behind = barrier.ends.flatMap(({ lane, end }) => {
    const { start, openFrom } = rangeOf(topic, lane);
    const { raterOffset = start, sinkOffset = start } = positions.find((each) => each.lane === lane) ?? {};
    if (Math.min(raterOffset, sinkOffset) >= end) return [];
    const readers = `The rater is at offset ${raterOffset} and the event sink at ${sinkOffset}`;
    return `${readers} of lane ${lane}, which must be read up to ${end}${heldBy(openFrom, end)}`;
  });
  return { ...seen, behind };
}

async function factObstacles(db: Sql, barrier: Pick<Barrier, "facts">): Promise<string[]> {
  const unstored = await readUnstored(db);
  barrier.facts ??= unstored.map(({ lane, last }) => ({ lane, last }));
  return unstored.flatMap(({ lane, stored }) => {
    const last = barrier.facts?.find((each) => each.lane === lane)?.last ?? 0;
    return stored < last ? `The fact sink has stored ${stored} of the ${last} facts of lane ${lane}` : [];
  });
}

function stopText({ lane }: LanePosition, stop: LaneStop | undefined): string[] {
  return stop ? [`Lane ${lane} has stopped: ${stop.message}`] : [];
}

function heldBy(openFrom: number | undefined, end: number): string {
  return openFrom !== undefined && openFrom < end ? `. A producer has a transaction open from offset ${openFrom}` : "";
}

const FACT_WAIT_US = 20_000_000;
const POLL_MS = 20;

/** Until the facts that have been issued so far are stored. */
export async function awaitFactSink({ db, clock }: Needs<"clock" | "db">): Promise<void> {
  const barrier: Pick<Barrier, "facts"> = { facts: null };
  const deadlineUs = clock.nowUs() + FACT_WAIT_US;
  for (let [behind] = await factObstacles(db, barrier); behind; [behind] = await factObstacles(db, barrier)) {
    if (clock.nowUs() > deadlineUs) throw new MeterlineError("unavailable", behind);
    await clock.sleep(POLL_MS);
  }
}
