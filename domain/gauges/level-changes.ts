import {
  type Account,
  emit,
  type FactCause,
  type Journal,
  lineFor,
  type Period,
  settle,
  termsOf,
} from "../accounts/index.js";
import {
  addHeld,
  type HeldIn,
  isSameValuation,
  type Level,
  MAX_LINES,
  type Series,
  type Target,
  talliesOf,
  valueSeries,
} from "../billing/index.js";
import { worthOf } from "../invoicing/index.js";
import type { Interval } from "../values/index.js";
import type { HeldLevel, LevelBook } from "./level-book.js";
import { billHolding, billLevels, holdingsOf } from "./measure-levels.js";
import { Timelines } from "./timeline.js";

/** An event that is rated, in its own period. */
export interface RatedIn {
  readonly cause: FactCause;
  readonly period: Period;
  readonly targets: readonly Target[];
}

const keyOf = ({ run, groupKey }: Series): string => `${run.name}\0${run.fromUs}\0${groupKey}`;

/**
 * What one batch does to levels. A level changes the time up to its resource's next and no other, so its cost depends
 * neither on the number of resources nor on their history.
 */
export class LevelChanges {
  readonly #timelines = new Timelines();
  /** Those that are new, or have a new end. */
  readonly #changed = new Map<string, Level>();
  /** By period, then `keyOf`: the series whose tallies are ahead of their facts. */
  readonly #unbilled = new Map<Period, Map<string, Series>>();
  /** By customer: the time of the earliest that is new. */
  readonly #from = new Map<string, number>();
  readonly #reminders = new Map<string, number>();

  private constructor(
    private readonly journal: Journal,
    private readonly book: LevelBook,
  ) {}

  /** `periods` are those that the batch rates events in. A new one first gets the levels that there were before. */
  static async begin(
    journal: Journal,
    book: LevelBook,
    levels: readonly Level[],
    periods: ReadonlySet<Period>,
  ): Promise<LevelChanges> {
    const changes = new LevelChanges(journal, book);
    for (const known of await book.around(levels)) changes.#timelines.of(known).add(known);
    const unmeasured = [...periods].filter((period) => !changes.#isMeasured(period));
    for (const holding of await holdingsOf(journal, unmeasured, book)) billHolding(journal, holding);
    return changes;
  }

  /** For one event's levels. The series that it is rated on are left for the caller to bill. */
  set(account: Account, levels: readonly Level[], rated: RatedIn | undefined): void {
    const own = rated?.targets.filter(({ run }) => run.gauge) ?? [];
    const billedWith = (series: Series): boolean => own.some((target) => keyOf(target) === keyOf(series));
    const moved = new Map<string, Series>();
    for (const level of levels) {
      this.#move(account, level, (period, series) => {
        if (period !== rated?.period) {
          const unbilled = this.#unbilled.get(period) ?? new Map<string, Series>();
          this.#unbilled.set(period, unbilled.set(keyOf(series), series));
          return;
        }
        // What other events have done to it is not this one's to answer for.
        if (this.#unbilled.get(period)?.delete(keyOf(series))) this.#bill(period, series, undefined);
        if (!billedWith(series)) moved.set(keyOf(series), series);
      });
    }
    for (const series of moved.values()) this.#bill(rated?.period as Period, series, rated?.cause);
  }

  /** Bills what no event's own facts have, and stores the levels. */
  async finish(): Promise<void> {
    for (const period of this.#unbilled.keys()) billLevels(this.journal, period);
    const changed = [...this.#changed.values()].map((level) => this.#timelines.of(level).at(level.event.timeUs));
    await this.book.save(changed as HeldLevel[], this.#from);
    await this.book.remind(this.#reminders);
  }

  #isMeasured(period: Period): boolean {
    return period.stored || this.journal.measured.has(period);
  }

  /** `before` is told of each series before it changes. */
  #move(account: Account, level: Level, before: (period: Period, series: Series) => void): void {
    const { journal } = this;
    const timeline = this.#timelines.of(level);
    const replaced = timeline.add(level);
    if (replaced === level) return;
    for (const each of replaced ? [replaced, level] : [level]) {
      this.#changed.set(`${account.id}${each.gauge}${each.resource}${each.event.timeUs}`, each);
    }
    const fromUs = level.event.timeUs;
    this.#from.set(account.customer, Math.min(fromUs, this.#from.get(account.customer) ?? fromUs));
    const time = { fromUs, toUs: timeline.after(fromUs)?.event.timeUs ?? Infinity };
    const reached = account.periods.filter(
      (period) => period.endUs > fromUs && period.startUs < time.toUs && !period.retired && this.#isMeasured(period),
    );
    for (const period of reached) {
      const heldIn: HeldIn = (series, part) => {
        const isKnown = period.lines.has(series.run.keyOf(part, series.groupKey));
        // The close finds what is left out here, and holds the invoice.
        if (!part.covers || (!isKnown && period.lines.size >= MAX_LINES)) return undefined;
        before(period, series);
        const line = lineFor(period, series, part);
        journal.lines.add(line);
        return line.tally;
      };
      const terms = termsOf(journal.catalogs, period);
      if (replaced) addHeld(terms, replaced, time, -1n, heldIn);
      addHeld(terms, level, time, 1n, heldIn);
    }
    if (level.value !== 0n) this.#remind(account, time, reached);
  }

  /** A subscriber's cycles open anyway. Those of the default plan open only for what they have to bill. */
  #remind({ customer }: Account, { fromUs, toUs }: Interval, reached: Period[]): void {
    if (this.journal.catalogs.anyPlan(null) === undefined) return;
    let openUs = fromUs;
    for (const { startUs, endUs } of reached.sort((a, b) => a.startUs - b.startUs))
      if (startUs <= openUs) openUs = endUs;
    if (openUs < Math.min(toUs, this.#reminders.get(customer) ?? Infinity)) this.#reminders.set(customer, openUs);
  }

  #bill(period: Period, series: Series, cause: FactCause | undefined): void {
    const { journal } = this;
    const values = new Map(valueSeries(series, talliesOf(series, period.lines)).map((each) => [each.name.key, each]));
    for (const part of series.parts) {
      const key = series.run.keyOf(part, series.groupKey);
      const value = values.get(key);
      if (!value?.fed) {
        // A line that has come to nothing is for the whole bill to judge.
        if (period.lines.has(key) && !this.#unbilled.has(period)) this.#unbilled.set(period, new Map());
        continue;
      }
      const line = lineFor(period, series, part);
      const worth = worthOf(line, value.valuation);
      if (isSameValuation(worth, line.emitted)) continue;
      if (cause === undefined && journal.rebuild) {
        journal.lines.add(Object.assign(line, { emitted: worth }));
        continue;
      }
      const movements = settle(journal, line, worth.cost, cause?.event.timeUs ?? part.fromUs);
      emit(journal, line, worth, { kind: cause ? "usage" : "correction", movements, cause, unitCost: value.unitCost });
    }
  }
}
