import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type Barrier, readBarrier } from "../invoicing/index.js";
import { pruneOutbox } from "../lanes/index.js";
import type { Facilities } from "../needs.js";

const POLL_MS = 25;

type Issued = readonly { readonly lane: number; readonly last: number }[];

/**
 * Waits until a barrier that is set now has no obstacles, and the facts until then have left the outbox. Returns what
 * is still behind when the time is up.
 */
export async function awaitRecords(
  runtime: Facilities,
  obstaclesOf: (runtime: Facilities, barrier: Barrier) => Promise<string[]>,
  waitMs: number,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const { db, clock } = runtime;
  const deadlineUs = clock.nowUs() + waitMs * 1000;
  const barrier = await readBarrier(runtime);
  let issued: Issued | undefined;
  for (; ; await clock.sleep(POLL_MS, signal)) {
    let [behind] = issued ? [] : await obstaclesOf(runtime, barrier);
    if (behind === undefined) {
      issued ??= await builder(db).selectFrom("lanes").select(["lane", "last_sequence as last"]).execute();
      behind = await findInOutbox(db, issued);
    }
    if (behind === undefined || signal?.aborted || clock.nowUs() >= deadlineUs) return behind;
  }
}

async function findInOutbox(db: Sql, issued: Issued): Promise<string | undefined> {
  const lanes = issued.map(({ lane }) => lane);
  await pruneOutbox(db, lanes);
  const [row] = await db.query<{ lane: number }>(
    `select lane from unnest($1::int[], $2::bigint[]) given(lane, last)
     where exists (select from outbox o where o.lane = given.lane and o.last_sequence <= given.last)`,
    [lanes, issued.map(({ last }) => last)],
  );
  return row && `Lane ${row.lane} has facts that are not yet both published and stored`;
}
