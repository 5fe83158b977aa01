import { ArrivalColumns } from "../../../domain/pipeline/index.js";
import { currentCatalog } from "../../../store/catalog/index.js";
import { arrivalsOf, usageDecoderOf } from "../../../store/events/index.js";
import { eventColumnsOf, historyBackEnd, refusedAmong } from "../../../store/history/index.js";
import { readLane } from "../../../store/lanes/index.js";
import { createBatchMapper } from "../../ingest/index.js";
import { rateRecovered } from "../../rater/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { Trial } from "./trial.js";

/** Runs the role's own code on the batch. The caller undoes what it writes to the database. */
export async function rehearse(runtime: Runtime, { role, topic, batch }: Trial): Promise<void> {
  if (role === "ingest") {
    for (const source of Object.values((await currentCatalog(runtime))?.catalog.spec.sources ?? {})) {
      if (source.topic === topic) await createBatchMapper(source, runtime.registry)(batch, runtime.clock.nowUs());
    }
    return;
  }
  const { partition: lane, records, nextOffset } = batch;
  const arrivals = await arrivalsOf(usageDecoderOf(runtime), batch);
  if (role === "rater") {
    const stored = await readLane(runtime.db, lane);
    await rateRecovered(runtime, { lane, arrivals, nextOffset, origin: { ...stored, offset: stored.nextOffset } });
    return;
  }
  const columns = ArrivalColumns.of(lane, arrivals);
  const events = eventColumnsOf(columns, refusedAmong(columns, records));
  historyBackEnd().eventWriter(runtime).batch(lane, [events], 0);
}
