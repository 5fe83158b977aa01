import { lineOf } from "../../../domain/accounts/index.js";
import {
  CycleEvents,
  type EventPass,
  groupKeyOf,
  type LineName,
  type Run,
  valueUsage,
} from "../../../domain/billing/index.js";
import { datesOf } from "../../../domain/enforcement/index.js";
import type { Group } from "../../../domain/facts/index.js";
import type { Meter } from "../../../domain/metering/index.js";
import { grouped, intervalAt } from "../../../domain/values/index.js";
import { earlierLevels } from "./earlier-levels.js";
import type { Recorder } from "./recorder.js";
import type { PricedPeriod } from "./schedules.js";
import { Series } from "./series.js";
import { slicingOf, tallyCell } from "./tally-cell.js";

/** Gives the period the usage lines of these charges, as the rater would have left them. */
export async function measureCharges(recorder: Recorder, priced: PricedPeriod, names: Iterable<string>): Promise<void> {
  const { period, terms } = priced;
  // The database cannot share a peak, a window or a distinct value among parts.
  const isWhole = terms.spans.length === 1 && terms.cycle.endUs <= terms.cycle.nominal.toUs;
  for (const run of [...names].flatMap((name) => terms.runs.get(name) ?? [])) {
    const addsCells = run.gauge === undefined && (run.meter?.additive || isWhole);
    if (run.meter) await (addsCells ? addCells : addEvents)(recorder, priced, run, run.meter);
  }
  for (const { name, valuation, part, fed } of valueUsage(terms, period.lines)) {
    if (fed) Object.assign(lineOf(period, name), { emitted: valuation, part });
  }
}

async function addCells(recorder: Recorder, { period, terms }: PricedPeriod, run: Run, meter: Meter): Promise<void> {
  const cutsUs = meter.additive ? terms.spans.flatMap(({ fromUs, plan }) => [fromUs, ...datesOf(plan)]) : [];
  const slicing = slicingOf(run, cutsUs);
  const pieces = terms.spans.flatMap((span) => {
    const charge = span.plan.charges.get(run.name);
    const isOwn = charge?.enabled && run.fromUs <= span.fromUs && span.toUs <= run.toUs;
    return isOwn ? [{ span, series: new Series(meter, charge) }] : [];
  });
  for (const alike of grouped(pieces, ({ series }) => series.definition).values()) {
    const series = alike[0]?.series as Series;
    for (const cell of await recorder.cells(period.account.customer, series, slicing)) {
      if (!alike.some(({ span }) => span.fromUs <= cell.firstUs && cell.firstUs < span.toUs)) continue;
      const group: Group = JSON.parse(cell.group);
      const groupKey = groupKeyOf(group);
      const part = intervalAt(run.partsFor(group, groupKey), cell.firstUs);
      if (!part.covers) continue;
      const { tally } = lineOf(period, run.nameOf(part, group, groupKey));
      const { fromUs } = intervalAt(part.slices, cell.firstUs);
      tallyCell(tally, run, series, cell, fromUs === part.fromUs ? null : fromUs);
    }
  }
}

async function addEvents(recorder: Recorder, { period, terms }: PricedPeriod, run: Run, meter: Meter): Promise<void> {
  const { customer } = period.account;
  const pass: EventPass = (visit) =>
    recorder.visit(customer, new Series(meter), run, (event, offset) =>
      visit({ event, arrivedUs: 0, lane: 0, offset, rated: true }),
    );
  const events = new CycleEvents(terms, pass, run.gauge && earlierLevels(recorder, customer, run.gauge, run.fromUs));
  const isOwn = ({ key, group }: LineName): boolean =>
    run.partsFor(group, groupKeyOf(group)).some((part) => run.keyOf(part, groupKeyOf(group)) === key);
  for (const line of (await events.measure()).usage.values()) {
    if (line.charge === run.name && isOwn(line)) lineOf(period, line).tally = line.tally;
  }
}
