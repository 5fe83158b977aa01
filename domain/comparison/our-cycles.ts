import { zoned } from "../calendar/index.js";
import type { Invoice } from "../invoicing/index.js";
import { DAY_US, type Interval, parseInstant } from "../values/index.js";
import type { Start, TheirInvoice } from "./their-invoice.js";

/** Systems differ in their time zones, and in whether a period ends at its last second or at the next. */
const SLACK_US = DAY_US;

/** A cycle with every invoice that falls in it, since systems differ in what they bill early. */
export interface OurCycle extends Interval {
  /** Its start on the customer's clocks, read as UTC. */
  readonly localUs: number;
  readonly timezone: string;
  readonly currency: string;
  readonly invoices: Invoice[];
}

/** Of one customer, in order. An invoice that no cycle holds stands for itself. */
export function ourCycles(invoices: readonly { invoice: Invoice; timezone: string }[]): OurCycle[] {
  const cycles: OurCycle[] = [];
  const cyclesFirst = invoices.toSorted(
    (a, b) => Number(b.invoice.kind === "cycle") - Number(a.invoice.kind === "cycle"),
  );
  for (const { invoice, timezone } of cyclesFirst) {
    const { currency, kind } = invoice;
    const [fromUs, toUs] = [parseInstant(invoice.periodStart) as number, parseInstant(invoice.periodEnd) as number];
    const holds = (cycle: OurCycle): boolean => cycle.currency === currency && isWithin(fromUs, cycle);
    const holder = kind === "cycle" ? undefined : cycles.find(holds);
    if (holder) holder.invoices.push(invoice);
    else {
      const localUs = fromUs + zoned(fromUs, timezone).offsetNanoseconds / 1000;
      cycles.push({ fromUs, toUs, localUs, timezone, currency, invoices: [invoice] });
    }
  }
  return cycles.sort((a, b) => a.fromUs - b.fromUs);
}

export function startsIn(cycle: OurCycle, start: Omit<Start, "text">): boolean {
  return isWithin(start.isLocal ? cycle.localUs : cycle.fromUs, start);
}

/** Those that start when theirs does, or else the nearest within a day, or else the one that theirs is a part of. */
export function cyclesFor(
  { periodStart: start, periodEnd, currency }: TheirInvoice,
  all: readonly OurCycle[],
): OurCycle[] {
  const cycles = all.filter((cycle) => cycle.currency === (currency ?? cycle.currency));
  const exact = cycles.filter((cycle) => startsIn(cycle, start));
  if (exact.length > 0) return exact.filter((cycle) => cycle.currency === exact[0]?.currency);

  const distanceOf = ({ fromUs }: OurCycle): number => Math.abs(fromUs - start.fromUs);
  const isNear = (cycle: OurCycle): boolean => {
    const slackUs = Math.min(SLACK_US, (cycle.toUs - cycle.fromUs) / 2);
    const isOver = periodEnd !== undefined && periodEnd <= cycle.fromUs;
    return !isOver && distanceOf(cycle) < slackUs;
  };
  const holds = (cycle: OurCycle): boolean =>
    periodEnd !== undefined && isWithin(start.fromUs, cycle) && periodEnd <= cycle.toUs + SLACK_US;
  const [nearest] = cycles.filter(isNear).sort((a, b) => distanceOf(a) - distanceOf(b));
  // An earlier one that holds it is an invoice for a longer term, such as a commitment.
  const found = nearest ?? cycles.findLast(holds);
  return found ? [found] : [];
}

/** From the first start to the last, on the customers' clocks and in UTC. */
export function spansOf(invoices: readonly TheirInvoice[]): Omit<Start, "text">[] {
  return [true, false].flatMap((isLocal) => {
    const starts = invoices.map(({ periodStart }) => periodStart).filter((start) => start.isLocal === isLocal);
    return starts.length === 0 ? [] : { isLocal, ...hullOf(starts) };
  });
}

/** The time in which any cycle lies that these can be compared with. */
export function reachOf(invoices: readonly TheirInvoice[]): Interval {
  const { fromUs, toUs } = hullOf(invoices.map(({ periodStart }) => periodStart));
  return { fromUs: fromUs - SLACK_US, toUs: toUs + SLACK_US };
}

function hullOf(intervals: readonly Interval[]): Interval {
  return intervals.reduce(
    (hull, { fromUs, toUs }) => ({ fromUs: Math.min(hull.fromUs, fromUs), toUs: Math.max(hull.toUs, toUs) }),
    { fromUs: Infinity, toUs: -Infinity },
  );
}

function isWithin(us: number, { fromUs, toUs }: Interval): boolean {
  return fromUs <= us && us < toUs;
}
