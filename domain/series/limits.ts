import { MeterlineError } from "../values/index.js";

/** Of one request. They bound its memory, whatever the number of events. */
export const SERIES_LIMITS = {
  buckets: 10_000,
  cycles: 1000,
  groups: 1000,
  rows: 100_000,
  "distinct values in a bucket": 1_000_000,
} as const;

const REMEDIES: Readonly<Record<keyof typeof SERIES_LIMITS, string>> = {
  buckets: "Ask for a shorter time or a larger bucket",
  cycles: "Ask for a shorter time, or leave a payer's members out with members=none",
  groups: "Group by fewer properties, or narrow it with where",
  rows: "Ask for a shorter time, a larger bucket or fewer groups",
  "distinct values in a bucket": "Ask for a smaller bucket",
};

export function checkLimit(name: keyof typeof SERIES_LIMITS, count: number): void {
  if (count <= SERIES_LIMITS[name]) return;
  const limit = SERIES_LIMITS[name].toLocaleString("en");
  throw new MeterlineError("seriesTooLarge", `A series has at most ${limit} ${name}. ${REMEDIES[name]}`);
}
