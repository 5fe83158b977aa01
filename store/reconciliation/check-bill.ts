import type { Period } from "../../domain/accounts/index.js";
import {
  type Agreement,
  cycleAt,
  type EventPass,
  type MeteredCycle,
  meterCycle,
  spansOf,
  toDecimal,
} from "../../domain/audit/index.js";
import type { Group } from "../../domain/facts/index.js";
import { byKey, type Decimal, formatInstant, roundMoney, sumOf } from "../../domain/values/index.js";
import type { Books } from "./books.js";
import type { CheckedLine } from "./check-lines.js";
import type { Findings, Place } from "./discrepancy.js";
import type { LevelEvents } from "./level-events.js";
import type { Standing } from "./standing.js";

/** What `domain/audit/` makes of a period. A retired one has nothing, and must cost nothing. */
export interface Audited {
  readonly metered?: MeteredCycle;
}

/** One group of one charge, over all its parts. */
interface Figures {
  events: number;
  quantity: Decimal;
  cost: Decimal;
}

interface Series {
  readonly place: Place;
  readonly due: Figures;
  readonly billed: Figures;
  isSound: boolean;
}

/** The two statements divide in different orders, so an amount that is not rounded may differ by 10^-15. */
export const LAST_PLACES = 1000n;

/** Undefined, and reported, where what was agreed has no cycle with the period's bounds. */
export async function auditPeriod(
  findings: Findings,
  agreement: Agreement,
  period: Period,
  pass: EventPass,
  levels: LevelEvents,
): Promise<Audited | undefined> {
  const pin = period.pin ?? undefined;
  const cycle = cycleAt(agreement, period.startUs, pin);
  const spans = cycle ? spansOf(agreement, cycle, pin) : [];
  // A closed period keeps its payer.
  const nameOf = ({
    startUs,
    endUs,
    currency,
    payer,
  }: Pick<Period, "startUs" | "endUs" | "currency" | "payer">): string =>
    `${formatInstant(startUs)} to ${formatInstant(endUs)} in ${currency}${payer && period.closedUs === null ? `, paid by ${payer}` : ""}`;
  const [agreed, stored] = [cycle && spans.length > 0 ? nameOf(cycle) : "no cycle", nameOf(period)];
  if (cycle && agreed === stored)
    return { metered: await meterCycle(cycle, spans, await levels.among(pass, period, spans)) };
  const place = { customer: period.account.customer, period };
  findings.add("cycleMismatch", place, `The subscriptions give ${agreed}; the period is ${stored}`, agreed, stored);
  return undefined;
}

/**
 * Holds a period's facts to the audit's bill before credit: its usage, and once it is closed its total. Returns whether
 * they agree. A group that has a damaged line is passed over, so that one fault is told once.
 */
export function checkBill(
  { scope }: Books,
  findings: Findings,
  period: Period,
  { atRest }: Standing,
  lines: readonly CheckedLine[],
  { metered }: Audited,
): boolean {
  const isClosed = period.closedUs !== null;
  const all = new Map<string, Series>();
  function seriesOf(charge: string | null, group: Group, lineId?: string | null): Series {
    const key = JSON.stringify([charge, Object.entries(group).sort(byKey)]);
    const [due, billed] = [0, 1].map(() => ({ events: 0, quantity: 0n, cost: 0n })) as [Figures, Figures];
    const place = { customer: period.account.customer, period, charge, lineId };
    if (!all.has(key)) all.set(key, { place, due, billed, isSound: true });
    return all.get(key) as Series;
  }
  for (const line of lines.filter(({ kind }) => kind === "usage")) {
    const series = seriesOf(line.charge, line.group, line.id);
    series.isSound &&= line.isSound;
    add(series.billed, line);
  }
  for (const { charge, group, events, quantity, cost, fed, eventType } of metered?.costs.usageLines ?? []) {
    // What a charge owes with no event is billed at the close.
    if (!(fed || isClosed) || (scope.eventCode ?? eventType) !== eventType) continue;
    add(seriesOf(charge, group).due, { events, quantity: toDecimal(quantity), cost: toDecimal(cost) });
  }

  const agreeing = [...all.values()].filter(({ place, due, billed, isSound }) => {
    const near = (name: "quantity" | "cost"): boolean =>
      (due[name] - billed[name] <= LAST_PLACES && billed[name] - due[name] <= LAST_PLACES) ||
      findings.compare(`${name}Mismatch`, place, [`The raw events' ${name}`, due[name]], ["the facts'", billed[name]]);
    if (!isSound || !near("quantity") || !atRest) return false;
    const counted = findings.compare(
      "eventCountMismatch",
      place,
      ["Rated raw events", due.events],
      ["the counter's", billed.events],
    );
    return counted && near("cost");
  });
  const isWhole =
    scope.eventCode === undefined && agreeing.length === all.size && lines.every(({ isSound }) => isSound);
  if (!isWhole || !isClosed || !atRest) return false;
  return findings.compare(
    "totalMismatch",
    { customer: period.account.customer, period },
    ["The rules' total before credit", metered ? toDecimal(metered.costs.total) : 0n],
    ["the invoice's, with its corrections", sumOf(lines, ({ cost }) => roundMoney(cost, period.currency))],
  );
}

function add(sums: Figures, { events, quantity, cost }: Figures): void {
  sums.events += events;
  sums.quantity += quantity;
  sums.cost += cost;
}
