import { DAY_US } from "../../domain/values/instant.js";
import { createUsageDecoder } from "../../infra/codecs/usage-decoder.js";
import { arrivalsOf } from "../../store/arrivals.js";
import { expireIdentities } from "../../store/claims.js";
import { readLag } from "../../store/lag.js";
import { ensureLanes, lockLane, markLaneStopped } from "../../store/lanes.js";
import { type Role, repeat, together } from "../../store/role.js";
import type { Runtime } from "../../store/runtime.js";
import { AccountCache } from "./account-cache.js";
import { commitBatch } from "./commit-batch.js";
import { Publisher } from "./publisher.js";

const MAX_BATCH_RECORDS = 5000;
const SWEEP_INTERVAL_MS = 100;
const EXPIRY_INTERVAL_MS = 3_600_000;

/** Joins the consumer group that turns the usage topic into facts. */
export async function startRater(runtime: Runtime): Promise<Role> {
  const { db, log, logger, environment } = runtime;
  const decoder = createUsageDecoder(runtime.registry);
  const cache = new AccountCache();
  const publisher = new Publisher(runtime);
  const consumer = await log.consume({
    topic: environment.usageTopic,
    group: environment.group("rater"),
    maxBatchRecords: MAX_BATCH_RECORDS,
    async position(lane, topic) {
      await ensureLanes(db, topic);
      const { nextOffset, topicId } = await lockLane(db, lane);
      return { offset: nextOffset, topicId };
    },
    async handle(batch) {
      const { partition: lane, nextOffset } = batch;
      const row = await commitBatch(runtime, cache, { lane, arrivals: await arrivalsOf(decoder, batch), nextOffset });
      if (row) await publisher.offer(lane, row);
    },
    async stopped(lane, { code, message }) {
      logger.error({ lane, code }, `The lane has stopped: ${message}`);
      await markLaneStopped(db, lane, message);
    },
    started: (lane) => markLaneStopped(db, lane, null),
  });
  const running = together(
    consumer,
    repeat(runtime, "publish", SWEEP_INTERVAL_MS, () => publisher.sweep(consumer.assigned())),
    repeat(runtime, "expire identities", EXPIRY_INTERVAL_MS, () => expireOldIdentities(runtime)),
  );
  return {
    async stop(): Promise<void> {
      await running.stop();
      await publisher.idle();
    },
  };
}

/** The window is counted from a record's arrival, so keys are kept for as long as the slowest lane still needs them. */
async function expireOldIdentities(runtime: Runtime): Promise<boolean> {
  const { db, config, clock } = runtime;
  if (config.dedupWindowDays === undefined) return false;
  const nowUs = clock.nowUs();
  const behind = (await readLag(runtime)).lanes.filter(({ records }) => records > 0).map(({ lane }) => lane);
  const [slowest] = await db.query<{ arrival: number | null }>(
    "select min(coalesce(last_arrival, 'epoch')) as arrival from lanes where lane = any($1::int[])",
    [behind],
  );
  return expireIdentities(db, Math.min(slowest?.arrival ?? nowUs, nowUs) - config.dedupWindowDays * DAY_US);
}
