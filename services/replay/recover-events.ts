import { createAccounts } from "../../store/accounts/index.js";
import { withoutErased } from "../../store/erasure/index.js";
import { arrivalsOf, usageDecoderOf } from "../../store/events/index.js";
import { historyIn, type RecordPlace, type RefusedRecord } from "../../store/history/index.js";
import type { JobRun } from "./job-run.js";
import { isValid } from "./read-log.js";

const PAGE_RECORDS = 500;

/** Reads again the records that named an unknown schema, and files those that are events now under their customers. */
export async function recoverEvents(run: JobRun): Promise<void> {
  const { db, registry, environment, clock } = run.runtime;
  if (registry === undefined) return;
  const decoder = usageDecoderOf(run.runtime);
  for (let after: RecordPlace | undefined = { lane: -1, offset: 0 }; after !== undefined; ) {
    const records: RefusedRecord[] = await historyIn(db).events.unrecovered(after, PAGE_RECORDS);
    after = records[PAGE_RECORDS - 1];
    const arrivals = await arrivalsOf(decoder, { partition: 0, records, nextOffset: 0 });
    const events = arrivals
      .map((arrival, index) => ({ ...arrival, lane: (records[index] as RefusedRecord).lane }))
      .filter(isValid);
    if (events.length === 0) continue;
    await run.step(async (tx) => {
      await createAccounts(tx, environment.key, [...new Set(events.map(({ event }) => event.customer))], clock.nowUs());
      await historyIn(tx).events.recover(await withoutErased(tx, events));
    });
  }
}
