import { type Journal, type Period, seedOf, sidesOf } from "../accounts/index.js";
import { type CycleEvents, type Terms, type Usage, valueUsage } from "../billing/index.js";
import type { Item } from "../contracts/index.js";
import type { Meter } from "../metering/index.js";
import { type Decimal, decimal, derivedId, max, portion, sumOf } from "../values/index.js";
import type { Invoice, InvoiceLine } from "./invoice.js";

const OF_USAGE: readonly InvoiceLine["kind"][] = ["usage", "discount", "credit", "commitment", "threshold"];

/** What a cycle's draft asks for usage, after discounts, credit, commitments and its threshold invoices so far. */
export function unbilledIn({ lines }: Invoice): Decimal {
  return sumOf(lines, ({ kind, corrects, amount }) => (OF_USAGE.includes(kind) && !corrects ? decimal(amount) : 0n));
}

/** What the draft's usage lines have for time that has not passed yet: the levels of gauges, and flat prices. */
export async function costAhead(terms: Terms, usage: Usage, events: CycleEvents, nowUs: number): Promise<Decimal> {
  const { startUs, endUs } = terms.cycle;
  if (nowUs >= endUs) return 0n;
  const costOf = (soFar: Usage, holds: (meter: Meter | undefined) => boolean): Decimal =>
    sumOf(valueUsage(terms, soFar), ({ name, valuation, part }) => {
      return holds(terms.runAt(name.charge as string, part?.fromUs ?? startUs).meter) ? valuation.cost : 0n;
    });
  const isGauge = (meter: Meter | undefined): boolean => meter?.sharing === "held";
  const [flat, held] = [costOf(usage, (meter) => meter === undefined), costOf(usage, isGauge)];
  let elapsed: Decimal | undefined = held === 0n ? 0n : undefined;
  if (elapsed === undefined) {
    const measured = await events.measure(
      (_series, timeUs, soFar) => {
        if (timeUs >= nowUs) elapsed ??= costOf(soFar, isGauge);
      },
      [nowUs],
    );
    elapsed ??= costOf(measured.usage, isGauge);
  }
  return max(held - elapsed, 0n) + portion(flat, endUs - nowUs, endUs - startUs);
}

export function countThresholds(cycle: Period): number {
  return sidesOf(cycle).filter(({ kind }) => kind === "threshold").length;
}

/** The cycle's next threshold invoice. */
export function thresholdOf({ nowUs }: Journal, cycle: Period, amount: Decimal): Item {
  const id = `${cycle.id}:${countThresholds(cycle) + 1}`;
  return {
    customer: cycle.account.customer,
    kind: "threshold",
    id,
    amount,
    description: "Usage so far",
    timeUs: Math.min(Math.max(nowUs, cycle.startUs), cycle.endUs),
    createdUs: nowUs,
    period: { ...seedOf(cycle), id: derivedId("threshold", id), kind: "threshold", cycleId: cycle.id },
    request: "",
  };
}
