import { invariant, textOf } from "../values/index.js";
import type { ChargeTerms } from "./charge-terms.js";
import { type Cycle, holds } from "./cycle.js";
import type { IsFirst } from "./distinct.js";
import { Levels, type Rise } from "./levels.js";
import { type AuditEvent, propertyOf, readEvent } from "./read-event.js";
import { joinNeighbours, keyOf } from "./sameness.js";
import type { Span } from "./spans.js";
import { kindOf, type Run, Tally } from "./tally.js";
import { type UsageLine, usageLines } from "./usage-lines.js";
import { windowsOf } from "./windows.js";

function runsOf(cycle: Cycle, spans: readonly Span[]): Run[] {
  const names = [...new Set(spans.flatMap(({ charges }) => [...charges.keys()]))].sort();
  return names.flatMap((charge) => {
    const countsIn = ({ charges }: Span): ChargeTerms["counts"] => (charges.get(charge) as ChargeTerms).counts;
    const having = spans.filter(({ charges }) => charges.has(charge));
    // What builds up over time starts again between free and invoiced time.
    const runsOn = (a: Span, b: Span): boolean =>
      keyOf(countsIn(a)) === keyOf(countsIn(b)) &&
      (a.isFree === b.isFree || ["peak", "distinct"].includes(kindOf(countsIn(a).meter)));
    return joinNeighbours(having, runsOn).map((own) => {
      const counts = countsIn(own[0]);
      return { charge, counts, spans: own, windows: counts.meter?.window && windowsOf(cycle, counts.meter.window) };
    });
  });
}

/** Meters one cycle. It takes the events in time order, and holds only each resource's last. */
export class Usage {
  /** By the name of the charge, then by group. */
  readonly #tallies: ReadonlyMap<Run, Map<string, Tally>>;
  readonly #levels = new Map<Run, Levels>();
  #latestUs = -Infinity;

  constructor(
    readonly cycle: Cycle,
    readonly spans: readonly Span[],
    private readonly isFirst: IsFirst,
    private heldUntilUs = Infinity,
  ) {
    this.#tallies = new Map(runsOf(cycle, spans).map((run) => [run, new Map()]));
    for (const run of this.#tallies.keys()) {
      const { meter, groupBy } = run.counts;
      if (meter && kindOf(meter) === "gauge") this.#levels.set(run, new Levels(meter, groupBy));
    }
  }

  /** Returns the tallies that the event has fed, by the name of their charge. */
  add(event: AuditEvent): Tally[] {
    invariant(event.timeUs >= this.#latestUs, "the audit takes events in time order");
    this.#latestUs = event.timeUs;
    const fed: Tally[] = [];
    for (const [run, groups] of this.#tallies) {
      fed.push(...this.#raise(run, this.#levels.get(run)?.set(event) ?? [], event.timeUs));
      const span = event.onlyLevel ? undefined : run.spans.find((each) => holds(each, event.timeUs));
      const reading = span && run.counts.meter && readEvent(run.counts.meter, event);
      if (span === undefined || reading === undefined || reading === "unreadable") continue;
      const [key, tally] = this.#tallyOf(run, groups, event);
      if (!tally.add(event, reading)) continue;
      groups.set(key, tally);
      fed.push(tally);
    }
    return fed;
  }

  /** Levels have counted up to `heldUntilUs`. Counts those that stand on to this time, and returns their tallies. */
  holdUntil(endUs: number): Tally[] {
    const startUs = this.heldUntilUs;
    this.heldUntilUs = endUs;
    return [...this.#levels].flatMap(([run, levels]) => this.#raise(run, levels.standing(), startUs));
  }

  #raise(run: Run, rises: readonly Rise[], startUs: number): Tally[] {
    const groups = this.#tallies.get(run) as Map<string, Tally>;
    return rises.map(({ by, amount }) => {
      const [key, tally] = this.#tallyOf(run, groups, by);
      tally.raise(amount, { startUs, endUs: this.heldUntilUs });
      groups.set(key, tally);
      return tally;
    });
  }

  #tallyOf(run: Run, groups: ReadonlyMap<string, Tally>, event: AuditEvent): [key: string, tally: Tally] {
    const group = run.counts.groupBy.map((name) => [name, textOf(propertyOf(event, name))] as const);
    const key = group.length === 0 ? "" : JSON.stringify(group);
    return [key, groups.get(key) ?? new Tally(run, Object.fromEntries(group), this.isFirst)];
  }

  /** A charge with no groups owes its fixed amounts with no event. */
  lines(): UsageLine[] {
    return [...this.#tallies].flatMap(([run, groups]) => {
      const fed = [...groups.values()].filter(({ isFed }) => isFed);
      const tallies = fed.length === 0 && run.counts.groupBy.length === 0 ? [new Tally(run, {}, this.isFirst)] : fed;
      return tallies.flatMap((tally) => usageLines(tally, this.cycle));
    });
  }
}
