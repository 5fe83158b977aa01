import { type Journal, type Line, lineOf, openPeriod, type Period, termsOf } from "../accounts/index.js";
import {
  addHeld,
  boundsOf,
  gaugesIn,
  gaugesOf,
  type LineName,
  MAX_LINES,
  noPriceFor,
  type Part,
  type Series,
  TOO_MANY_GROUPS,
} from "../billing/index.js";
import { rebill, usageLinesOf } from "../invoicing/index.js";
import { emptyTally, isSameTally, type Tally } from "../metering/index.js";
import type { LevelBook } from "./level-book.js";

/** What the levels of a book add up to in one period. */
export interface Holding {
  readonly period: Period;
  /** By line key. Only `value` and `slices` count. */
  readonly lines: Map<string, { readonly name: LineName; readonly part: Part; readonly tally: Tally }>;
  /** Why that is not all of them, if it is not. */
  held: string | null;
}

/** One for each of the periods that has a charge on a gauge, or has had one. It changes nothing. */
export async function holdingsOf(
  { catalogs }: Journal,
  periods: Iterable<Period>,
  book: LevelBook,
): Promise<Holding[]> {
  const hasHeld = ({ lines }: Period): boolean => [...lines.values()].some(({ tally }) => isOnlyHeld(tally));
  const holdings = [...periods]
    .filter(({ retired, erased }) => !retired && !erased)
    .filter((period) => gaugesOf(termsOf(catalogs, period)).length > 0 || hasHeld(period))
    .map((period): Holding => ({ period, lines: new Map(), held: null }));
  const queries = holdings.map(({ period }) => ({
    customer: period.account.customer,
    gauges: gaugesOf(termsOf(catalogs, period)).map(({ key }) => key),
    fromUs: period.startUs,
    toUs: period.endUs,
  }));
  await book.over(queries, (index, level) => {
    const holding = holdings[index] as Holding;
    const time = { fromUs: level.event.timeUs, toUs: level.untilUs };
    addHeld(termsOf(catalogs, holding.period), level, time, 1n, (series, part) => tallyIn(holding, series, part));
  });
  return holdings;
}

/** With no event, a tally has something only from levels, whatever has become of its terms. */
function isOnlyHeld({ count, value, slices }: Tally): boolean {
  return count === 0 && (value !== 0n || slices !== undefined);
}

function tallyIn(holding: Holding, series: Series, part: Part): Tally | undefined {
  const { run, group, groupKey } = series;
  const key = run.keyOf(part, groupKey);
  if (!part.covers) {
    if (!part.charge.spec.unlimited) holding.held ??= noPriceFor(series);
  } else if (!holding.lines.has(key)) {
    if (holding.lines.size >= MAX_LINES) holding.held ??= TOO_MANY_GROUPS;
    else holding.lines.set(key, { name: run.nameOf(part, group, groupKey), part, tally: emptyTally() });
  }
  return holding.lines.get(key)?.tally;
}

/** Puts it in the period's tallies, and emits nothing. Returns the lines that it has changed. */
export function adoptHolding({ catalogs }: Journal, { period, lines, held }: Holding): Line[] {
  const terms = termsOf(catalogs, period);
  if (period.closedUs === null) period.held ??= held;
  for (const { name, part } of lines.values()) {
    if (!period.lines.has(name.key)) lineOf(period, name).part = boundsOf(part);
  }
  const isOfGauge = ({ charge, tally }: Line): boolean =>
    tally.count > 0 && terms.runs.has(charge ?? "")
      ? terms.runAt(charge as string, tally.latestEventUs).gauge !== undefined
      : isOnlyHeld(tally);
  return [...period.lines.values()].filter((line) => {
    if (!lines.has(line.key) && !isOfGauge(line)) return false;
    const { name, tally = emptyTally() } = lines.get(line.key) ?? {};
    const before = line.tally;
    line.tally = { ...before, value: tally.value, slices: tally.slices };
    if (name && name.meter !== line.meter) Object.assign(line, { meter: name.meter, scope: undefined });
    return !isSameTally(before, line.tally);
  });
}

/** Opens the period if need be, and brings its tallies and its facts up to the holding. */
export function billHolding(journal: Journal, holding: Holding): void {
  const { period } = holding;
  openPeriod(journal, period);
  journal.measured.add(period);
  if (holding.held !== null) journal.periods.add(period);
  const changed = adoptHolding(journal, holding);
  for (const line of changed) journal.lines.add(line);
  if (changed.length > 0) billLevels(journal, period);
}

/** After a change in the period's levels. A replay's own facts are those of its events, so there it emits none. */
export function billLevels(journal: Journal, period: Period): void {
  if (journal.rebuild === undefined) {
    rebill(journal, period);
    return;
  }
  for (const { name, valuation } of usageLinesOf(journal, period)) {
    const line = period.lines.get(name.key);
    if (line && journal.lines.has(line)) line.emitted = valuation;
  }
}

/**
 * At the end of a transaction: gives their levels to the periods that it has opened, and to those whose terms it has
 * changed. Billing one that is closed can open another.
 */
export async function followLevels(journal: Journal, book: LevelBook): Promise<void> {
  if (gaugesIn(journal.catalogs.versions).size === 0) return;
  const { periods, measured, refitted } = journal;
  for (;;) {
    const due = new Set([...refitted, ...[...periods].filter((period) => !period.stored && !measured.has(period))]);
    if (due.size === 0) return;
    refitted.clear();
    for (const period of due) measured.add(period);
    for (const holding of await holdingsOf(journal, due, book)) billHolding(journal, holding);
  }
}
