import type { Period } from "../accounts/index.js";
import {
  groupKeyOf,
  type Part,
  quantityOf,
  type Run,
  reckon,
  type Series,
  type Terms,
  talliesOf,
  valueGroup,
} from "../billing/index.js";
import { emptyTally } from "../metering/index.js";
import { type Decimal, grouped, lengthOf, portion, sumOf } from "../values/index.js";

export const FORECAST_METHOD = {
  method: "linear",
  description:
    "Usage goes on to the end of the cycle at its average rate so far, and is priced with the plan's allowances and tiers. " +
    "A peak, a distinct count or a gauge's level stays as it is.",
} as const;

export interface MeterForecast {
  readonly meter: string;
  readonly quantitySoFar: Decimal;
  readonly quantity: Decimal;
  readonly costSoFar: Decimal;
  readonly cost: Decimal;
}

/** A cycle's first events would otherwise give a rate without bound. */
const LEAST_SHARE_ELAPSED = 0.01;

/** By meter, for an open cycle. It reads the lines' counters, and no event. */
export function forecastOf(period: Period, terms: Terms, nowUs: number): MeterForecast[] {
  const lines = reckon(terms, period.lines).lines.filter(({ name }) => name.kind === "usage");
  const byCharge = grouped(lines, ({ name }) => name.charge);
  const runs = [...terms.runs.values()].flat();
  const figures = runs.flatMap((run) => {
    const meter = run.meter?.name;
    if (meter === undefined) return [];
    const leads = terms.at(run.fromUs).plan.chargesByMeter.get(meter)?.[0]?.name === run.name;
    const groups = grouped(byCharge.get(run.name) ?? [], ({ name }) => groupKeyOf(name.group));
    return [...groups].flatMap(([groupKey, own]): MeterForecast[] => {
      const { group } = (own[0] as (typeof lines)[number]).name;
      const series = { run, group, groupKey, parts: run.partsFor(group, groupKey) };
      const keys = new Set(series.parts.map((part) => run.keyOf(part, groupKey)));
      const soFar = own.filter(({ name }) => keys.has(name.key)).map(({ valuation }) => valuation);
      if (soFar.length === 0) return [];
      const atEnd = buildsUp(run) ? extended(series, period, nowUs) : soFar;
      const [quantitySoFar, quantity] = [soFar, atEnd].map((each) => {
        const own = run.meter?.sharing === "level" ? each.slice(-1) : each;
        return leads ? sumOf(own, (line) => line.quantity) : 0n;
      }) as [Decimal, Decimal];
      const [costSoFar, cost] = [sumOf(soFar, (line) => line.cost), sumOf(atEnd, (line) => line.cost)];
      return [{ meter, quantitySoFar, quantity, costSoFar, cost }];
    });
  });
  const byMeter = grouped(figures, ({ meter }) => meter);
  return [...new Set(runs.flatMap(({ meter }) => meter?.name ?? []))].sort().map((meter) => {
    const total = (field: Exclude<keyof MeterForecast, "meter">): Decimal =>
      sumOf(byMeter.get(meter) ?? [], (each) => each[field]);
    const [quantitySoFar, costSoFar] = [total("quantitySoFar"), total("costSoFar")];
    return { meter, quantitySoFar, quantity: total("quantity"), costSoFar, cost: total("cost") };
  });
}

function buildsUp({ meter }: Run): boolean {
  return meter?.sharing === "additive" || meter?.sharing === "windows";
}

/** The lines once each part has had its time to come at the rate so far. */
function extended(series: Series, { lines }: Period, nowUs: number): ReturnType<typeof valueGroup> {
  const { run, parts } = series;
  const tallies = talliesOf(series, lines);
  const quantities = parts.map((part, index) => quantityOf(run, part, tallies, index));
  const elapsedUs = Math.max(nowUs - run.fromUs, Math.ceil(lengthOf(run) * LEAST_SHARE_ELAPSED));
  const toCome = (soFar: Decimal, { fromUs, toUs }: Part): Decimal =>
    portion(soFar, Math.max(toUs - Math.max(fromUs, nowUs), 0), elapsedUs);
  const [quantity, priced] = [sumOf(quantities, (own) => own), sumOf(tallies, (tally) => tally?.priced ?? 0n)];
  return valueGroup(
    run,
    parts,
    parts.map((part, index) => {
      const tally = tallies[index] ?? emptyTally();
      return { ...tally, priced: tally.priced + toCome(priced, part) };
    }),
    parts.map((part, index) => (quantities[index] as Decimal) + toCome(quantity, part)),
  );
}
