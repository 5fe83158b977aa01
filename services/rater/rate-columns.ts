import { setImmediate } from "node:timers/promises";
import type { Journal } from "../../domain/accounts/index.js";
import { type Arrival, type ArrivalColumns, type Batch, finishBatch, rateSlice } from "../../domain/pipeline/index.js";
import type { Judged } from "../../store/pipeline/index.js";

/** Few enough that their objects die young, and that other lanes' statements and the publisher do not wait long. */
const SLICE_RECORDS = 250;

/** As `rateBatch`, a slice at a time. Returns the records that were not rated. */
export async function rateColumns(
  journal: Journal,
  columns: ArrivalColumns,
  batch: Omit<Batch, "arrivals">,
): Promise<Judged[]> {
  const notRated: Judged[] = [];
  for (const arrivals of columns.slices(SLICE_RECORDS)) {
    const verdicts = await rateSlice(journal, { ...batch, arrivals });
    verdicts.forEach((verdict, index) => {
      if (verdict.status !== "rated") notRated.push({ arrival: arrivals[index] as Arrival, verdict });
    });
    if (arrivals.length === SLICE_RECORDS) await setImmediate();
  }
  await finishBatch(journal, batch.levels);
  return notRated;
}
