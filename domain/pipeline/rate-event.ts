import { emit, type FactCause, type Journal, lineFor, openPeriod, type Period, settle } from "../accounts/index.js";
import {
  addSample,
  derivedOf,
  isSameValuation,
  keeperOf,
  NOTHING,
  type Part,
  type Rated,
  type TallyOf,
  type Target,
  talliesOf,
  uncount,
  valueGroup,
} from "../billing/index.js";
import type { QuotaOutcome } from "../facts/index.js";
import { worthOf } from "../invoicing/index.js";
import type { Sample } from "../metering/index.js";
import { type Decimal, ONE } from "../values/index.js";
import type { UniqueValues } from "./unique-values.js";

export interface RatedRecord extends FactCause {
  readonly arrivedUs: number;
}

/** Steps 4 to 8, for one event and one charge. */
export function rateEvent(
  journal: Journal,
  cause: RatedRecord,
  period: Period,
  target: Target,
  uniques: UniqueValues,
): void {
  const { run, parts, groupKey, reading } = target;
  const { meter, raw, weight } = reading;
  const { timeUs } = cause.event;
  openPeriod(journal, period);
  if (!period.closesByItself) noteArrival(journal, period, cause.arrivedUs);

  const tallyOf: TallyOf = (series, part) => lineFor(period, series, part).tally;
  let { value } = reading;
  if (meter.spec.unique !== undefined) {
    const takenFromUs = uniques.takenFromUs(target);
    value = takenFromUs === undefined ? 0n : ONE;
    if (typeof takenFromUs === "number") uncount(target, takenFromUs, tallyOf);
  }
  const sample: Sample = { value, weight, order: [timeUs, cause.arrivedUs, cause.lane, cause.offset] };
  addSample(target, sample, tallyOf);
  if (keeperOf(target) !== target.part) journal.lines.add(lineFor(period, target, keeperOf(target)));
  const derived = derivedOf(meter, sample);

  const values = valueGroup(run, parts, talliesOf(target, period.lines));
  for (let index = 0; index < parts.length; index++) {
    const [part, rated] = [parts[index] as Part, values[index] as Rated];
    const isOwn = part === target.part;
    if (!part.covers) continue;
    if (!isOwn && !period.lines.has(run.keyOf(part, groupKey)) && isSameValuation(rated, NOTHING)) continue;
    const line = lineFor(period, target, part);
    const worth = worthOf(line, rated);
    if (!isOwn && isSameValuation(worth, line.emitted)) continue;
    emit(journal, line, worth, {
      kind: "usage",
      movements: settle(journal, line, worth.cost, isOwn ? timeUs : line.tally.latestEventUs || part.fromUs),
      cause,
      raw: isOwn ? raw : 0n,
      derived: isOwn ? derived : 0n,
      outcome: quotaOutcome(part, rated.earlier + line.emitted.quantity, rated.earlier + rated.quantity),
      unitCost: rated.unitCost,
    });
  }
}

/** A new customer's usage that arrived before its cycle was due to close is no history, however late it is rated. */
function noteArrival(journal: Journal, period: Period, arrivedUs: number): void {
  const graceUs = journal.catalogs.current?.catalog.spec.invoicing.grace ?? 0;
  if (period.subscriptionId !== null || arrivedUs >= period.endUs + graceUs) return;
  period.closesByItself = true;
  journal.periods.add(period);
}

/** Where an event that moved the quantity from `before` to `after` stands to the allowance. */
function quotaOutcome(
  { charge, allowance = charge.spec.allowance }: Part,
  before: Decimal,
  after: Decimal,
): QuotaOutcome {
  if (charge.spec.unlimited) return "fullyCovered";
  if (allowance === undefined) return "none";
  if (after <= allowance) return "fullyCovered";
  return before < allowance ? "partialOverflow" : "softOverage";
}
