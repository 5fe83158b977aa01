import { type Decimal, decimal, formatDecimal, sumOf } from "../../domain/values/decimal.js";
import type { Schemas } from "../../sdk/client/index.js";
import type { Series } from "../ui/bar-chart.js";
import { localFormat } from "./local-times.js";

type UsageSeries = Schemas["UsageSeries"];
export type UsageRow = UsageSeries["series"][number];
export type Bucket = "hour" | "day" | "month";

const HOUR_MS = 3_600_000;
/** As many as have a colour. */
const MAX_SERIES = 8;

/** Every bucket of the span, with usage or not, and the largest groups. `rest` adds up the others. */
export function chartSeries(
  { from, to, timezone, series: rows }: UsageSeries,
  bucket: Bucket,
  split: { readonly field: "cost" | "quantity"; readonly rest: boolean; nameOf(row: UsageRow): string },
): { times: string[]; series: Series[] } {
  const write = localFormat(timezone, bucket);
  const named = new Set<string>();
  const stepMs = bucket === "hour" ? HOUR_MS / 4 : 12 * HOUR_MS;
  for (let ms = Date.parse(from); ms < Date.parse(to); ms += stepMs) named.add(write(ms));
  const times = [...named.add(write(Date.parse(to) - 1))];

  const groups = new Map<string, Decimal[]>();
  for (const row of rows) {
    const [name, index] = [split.nameOf(row), times.indexOf(write(row.start))];
    const values = groups.get(name) ?? times.map(() => 0n);
    groups.set(name, values);
    values[index] = (values[index] ?? 0n) + decimal(row[split.field] ?? "0");
  }
  const total = (values: readonly Decimal[]): Decimal => sumOf(values, (value) => value);
  const largest = [...groups]
    .filter(([, values]) => values.some(Boolean))
    .sort(([, a], [, b]) => Number(total(b) - total(a)));
  const others = largest.splice(MAX_SERIES);
  const series = largest.map(([name, values]): Series => ({ name, values: values.map(formatDecimal) }));
  if (split.rest && others.length > 0) {
    const values = times.map((_, index) => formatDecimal(sumOf(others, ([, own]) => own[index] ?? 0n)));
    series.push({ name: `${others.length} more`, values, muted: true });
  }
  // An hour's offset tells a repeated one apart, and a reader needs no more than the clock.
  return { times: times.map((time) => time.replace(/(\d\d) GMT.*/, "$1:00")), series };
}
