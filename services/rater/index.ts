import { type Arrival, ArrivalColumns } from "../../domain/pipeline/index.js";
import { DAY_US } from "../../domain/values/index.js";
import { leastArrivalUs, lockLane, markLaneStopped, readLag } from "../../store/lanes/index.js";
import type { Needs } from "../../store/needs.js";
import { expireIdentities } from "../../store/pipeline/index.js";
import { consumeLanes, detectRestore } from "../../store/recovery/index.js";
import type { Handover } from "../handover/index.js";
import { type Role, type Runtime, repeat, together } from "../runtime/index.js";
import { AccountCache } from "./account-cache.js";
import { commitBatch, type LaneBatch } from "./commit-batch.js";
import { EventCourier } from "./event-courier.js";
import { PartRater } from "./part-rater.js";
import { Publisher } from "./publisher.js";

export { Publisher } from "./publisher.js";

const SWEEP_INTERVAL_MS = 100;
const RESTORE_CHECK_INTERVAL_MS = 10_000;
const EXPIRY_INTERVAL_MS = 3_600_000;

/** Joins the consumer group that turns the usage topic into facts. */
export async function startRater(runtime: Runtime, { handOver }: Handover = {}): Promise<Role> {
  const { db, logger, environment } = runtime;
  const cache = new AccountCache();
  const rater = new PartRater(runtime, cache);
  const publisher = new Publisher(runtime, handOver);
  const courier = handOver && new EventCourier(handOver);
  const positions = new Map<number, number>();
  let checking: Promise<void> | undefined;
  /** Lanes that are assigned together share one look at the facts topic. */
  function checkForRestore(): Promise<void> {
    checking ??= detectRestore(runtime).finally(() => {
      checking = undefined;
    });
    return checking;
  }
  const consumer = await consumeLanes(runtime, {
    group: environment.group("rater"),
    maxBatchRecords: () => rater.gatherer.batchRecords,
    async position(lane) {
      courier?.withdraw(lane);
      await checkForRestore();
      const { nextOffset, topicId } = await lockLane(db, lane);
      positions.set(lane, nextOffset);
      return { offset: nextOffset, topicId };
    },
    async handle(batch, origin, next) {
      for await (const part of rater.rate(batch, origin, next)) {
        const offered = part.facts && publisher.offer(part.facts);
        courier?.deliver(part);
        await offered;
      }
    },
    async stopped(lane, { code, message }) {
      logger.error({ lane, code }, `The lane has stopped: ${message}`);
      await markLaneStopped(db, lane, message);
    },
    started(lane) {
      cache.clear();
      courier?.promise(lane, positions.get(lane) as number);
      return markLaneStopped(db, lane, null);
    },
  });
  const running = together(
    consumer,
    repeat(runtime, "publish", SWEEP_INTERVAL_MS, () => {
      courier?.withdrawAllBut(consumer.assigned());
      return publisher.sweep(consumer.assigned());
    }),
    repeat(runtime, "look for a restore", RESTORE_CHECK_INTERVAL_MS, checkForRestore),
    repeat(runtime, "expire identities", EXPIRY_INTERVAL_MS, () => expireOldIdentities(runtime)),
  );
  return {
    async stop(): Promise<void> {
      await running.stop();
      courier?.withdrawAllBut([]);
      await publisher.idle();
    },
  };
}

interface RecoveredBatch extends Omit<LaneBatch, "columns"> {
  readonly lane: number;
  readonly arrivals: readonly Arrival[];
}

/** Rates records that do not come from the topic. The lane's owner publishes their facts. */
export async function rateRecovered(runtime: Runtime, { lane, arrivals, ...rest }: RecoveredBatch): Promise<void> {
  await commitBatch(runtime, new AccountCache(), { ...rest, columns: ArrivalColumns.of(lane, arrivals) });
}

/** The window is counted from a record's arrival, so keys are kept for as long as the slowest lane still needs them. */
async function expireOldIdentities(
  runtime: Needs<"clock" | "config" | "db" | "environment" | "log">,
): Promise<boolean> {
  const { db, config, clock } = runtime;
  if (config.dedupWindowDays === undefined) return false;
  const nowUs = clock.nowUs();
  const behind = (await readLag(runtime)).lanes.filter(({ records }) => records > 0).map(({ lane }) => lane);
  const slowestUs = (await leastArrivalUs(db, behind)) ?? nowUs;
  return expireIdentities(db, Math.min(slowestUs, nowUs) - config.dedupWindowDays * DAY_US);
}
