import type { Period } from "../accounts/index.js";
import { byLine, type Invoice, type LineScope, type LineTotal } from "../invoicing/index.js";
import {
  DAY_US,
  type Decimal,
  decimal,
  grouped,
  HOUR_US,
  type Interval,
  lengthOf,
  parseInstant,
  portion,
  roundMoney,
  sumOf,
} from "../values/index.js";
import { type ChargeDay, countedOnce } from "./counted-once.js";

/** An amount that the daily sums of events lack, and the time that it is spread over. */
export interface Accrual extends Interval {
  /** Empty for a fee and the like. */
  readonly meter: string;
  readonly cost: Decimal;
  readonly credit: Decimal;
  readonly quantity: Decimal;
}

/** What a line comes to on all the invoices that bill it. */
export interface Invoiced {
  readonly id: string;
  readonly kind: string | null;
  readonly meter: string | null;
  readonly amount: Decimal;
  readonly part?: Interval;
}

/** One day of a line, as a replay rated it or, with a sign of -1, as it was rated when its events arrived. */
export interface RatedDay extends ChargeDay {
  readonly lineId: string;
  readonly sign: 1 | -1;
  readonly cost: Decimal;
}

const NONE = { meter: "", cost: 0n, credit: 0n, quantity: 0n };

export function invoicedInDraft({ lines }: Invoice): Invoiced[] {
  return lines
    .filter(({ corrects, deducts, kind }) => (kind === "creditNote" || !corrects) && !deducts && kind !== "commitment")
    .map(({ id, kind, meter, amount, from, to }) => {
      const part = from && to ? { fromUs: parseInstant(from) as number, toUs: parseInstant(to) as number } : undefined;
      return { id, kind, meter, amount: decimal(amount), part };
    });
}

/** What is invoiced ahead, and then taken off again, is earned once: by the lines that it was for. */
function isEarned({ lineKind, group }: LineScope): boolean {
  return (
    lineKind === "usage" ||
    (lineKind !== "commitment" && !["deducts", "payer", "members"].some((name) => name in group))
  );
}

/** An invoice and its adjustments add up to the rounded sum of each line's facts. */
export function invoicedInFacts(totals: readonly LineTotal[], currency: string): Invoiced[] {
  return [...byLine(totals.filter(({ scope }) => isEarned(scope)))].map(([id, { scope, cost, credit }]) => {
    return { id, kind: scope.lineKind, meter: scope.meter, amount: roundMoney(cost, currency) - credit };
  });
}

/**
 * What takes a period's event facts to its invoices. A replay moves the days that it rated anew. What is sold by time is
 * spread over that time, a discount or credit over the time that had usage, and the rest of a usage line, such as its
 * rounding, falls on the day of its last event. `ofEvents` is each line's cost in the stored facts of events.
 */
export function accrualsOf(
  period: Period,
  invoiced: readonly Invoiced[],
  ofEvents: readonly Invoiced[],
  replayed: readonly RatedDay[],
  isGauge: (meter: string) => boolean,
): Accrual[] {
  const accruals: Accrual[] = [];
  const rests = new Map<string, Invoiced>();
  function add(line: Invoiced, amount: Decimal): void {
    const known = rests.get(line.id);
    rests.set(line.id, { ...(known ?? line), amount: (known?.amount ?? 0n) + amount });
  }
  for (const line of invoiced) add(line, line.amount);
  for (const line of ofEvents) add(line, -line.amount);
  for (const { lineId, dayUs, meter, sign, cost } of replayed) {
    add({ id: lineId, kind: "usage", meter, amount: 0n }, -BigInt(sign) * cost);
    accruals.push({ ...NONE, ...dayOf(dayUs), meter, cost: BigInt(sign) * cost });
  }
  for (const [sign, days] of grouped(replayed, ({ sign }) => sign)) {
    for (const { dayUs, meter, quantity } of countedOnce(days)) {
      accruals.push({ ...NONE, ...dayOf(dayUs), meter, quantity: BigInt(sign) * quantity });
    }
  }

  const lines = new Map([...period.lines.values()].map((line) => [line.id, line]));
  const latestUs = [...lines.values()].reduce((us, { tally }) => Math.max(us, tally.latestEventUs), 0);
  for (const { id, kind, meter, amount, part } of rests.values()) {
    const { fromUs, toUs } = part ?? lines.get(id)?.part ?? { fromUs: period.startUs, toUs: period.endUs };
    // What a gauge's events leave unexplained is the level that it held all along.
    const lastUs = meter !== null && isGauge(meter) ? undefined : lines.get(id)?.tally.latestEventUs;
    const followsUsage = (kind === "discount" || kind === "credit") && fromUs <= latestUs && latestUs < toUs;
    const time = lastUs ? dayOf(lastUs) : hoursOf(fromUs, followsUsage ? latestUs + 1 : toUs);
    accruals.push({
      ...NONE,
      ...time,
      ...(kind === "credit" ? { credit: -amount } : { meter: meter ?? "", cost: amount }),
    });
  }
  return merged(accruals);
}

function dayOf(timeUs: number): Interval {
  const fromUs = timeUs - (timeUs % DAY_US);
  return { fromUs, toUs: fromUs + DAY_US };
}

/** Whole hours, so that many customers' accruals can be added up before they are spread. */
function hoursOf(fromUs: number, toUs: number): Interval {
  return { fromUs: fromUs - (fromUs % HOUR_US), toUs: Math.ceil(toUs / HOUR_US) * HOUR_US };
}

function merged(accruals: readonly Accrual[]): Accrual[] {
  return [...grouped(accruals, ({ fromUs, toUs, meter }) => `${fromUs} ${toUs} ${meter}`).values()]
    .map((alike): Accrual => {
      const total = (field: "cost" | "credit" | "quantity"): Decimal => sumOf(alike, (each) => each[field]);
      return { ...(alike[0] as Accrual), cost: total("cost"), credit: total("credit"), quantity: total("quantity") };
    })
    .filter(({ cost, credit, quantity }) => cost !== 0n || credit !== 0n || quantity !== 0n);
}

/** An accrual's share of each UTC day of the span, in whole minor units until its last day. The shares add up to it. */
export function byDay(accrual: Accrual, currency: string, span: Interval): Accrual[] {
  const upTo = (amount: Decimal, timeUs: number): Decimal => {
    if (timeUs >= accrual.toUs) return amount;
    return roundMoney(portion(amount, Math.max(timeUs - accrual.fromUs, 0), lengthOf(accrual)), currency);
  };
  const days: Accrual[] = [];
  const endUs = Math.min(accrual.toUs, span.toUs);
  for (let { fromUs } = dayOf(Math.max(accrual.fromUs, span.fromUs)); fromUs < endUs; fromUs += DAY_US) {
    const share = (amount: Decimal): Decimal => upTo(amount, fromUs + DAY_US) - upTo(amount, fromUs);
    const { meter, cost, credit, quantity } = accrual;
    days.push({ ...dayOf(fromUs), meter, cost: share(cost), credit: share(credit), quantity: share(quantity) });
  }
  return days;
}
