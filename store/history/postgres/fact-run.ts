import { DAY_US, type Decimal, formatDecimal, formatInstant, grouped, sumOf } from "../../../domain/values/index.js";
import { FactCursor, type PackedFacts, type SharedPart } from "../../../infra/codecs/packed-facts.js";
import { later, type Sql } from "../../../infra/db/database.js";
import { type Columns, insertRows } from "../../../infra/db/rows.js";
import { KEPT_FIGURES } from "../audit.js";
import type { FactRun } from "../writers.js";
import { DAILY_FIGURES, DAILY_KEY } from "./audit-days.js";
import type { ContextRow, DailyKey, FactContexts, KnownContext } from "./fact-contexts.js";
import { FigureSums, type KeptFigure } from "./figure-sums.js";
import { addingTo } from "./mend-totals.js";

/** Where the facts themselves go. */
export interface FactRows {
  /** A context at a time, and in order of sequence. */
  add(context: KnownContext, cursor: FactCursor): void;
  /** Outside any transaction. Days are counted from 1970. */
  prepare(days: readonly number[]): Promise<void>;
  store(tx: Sql, rowOf: (context: KnownContext) => ContextRow): Promise<void>;
}

/** Sums over facts of one sign. */
interface Summed {
  readonly context: KnownContext;
  readonly sums: FigureSums;
}

/** One context's facts. Each has three numbers in `facts`: its part, its place there, and its sequence. */
interface OfContext extends Summed {
  readonly facts: number[];
}

interface OfDay extends Summed {
  readonly day: number;
}

/** Facts of one lane that follow a sequence with no gap, as rows and as the sums that invoices and charts read. */
export class FactRunRows implements FactRun {
  lastSequence: number;
  readonly #rows: FactRows;
  readonly #byContext = new Map<string, OfContext>();
  /** By the contexts' sign and `daily`, then by day. */
  readonly #byDay = new Map<string, Map<number, OfDay>>();
  /** The row of each context, by its key. */
  #ids: ReadonlyMap<string, ContextRow> = new Map();

  constructor(
    rowsFor: (facts: number) => FactRows,
    private readonly known: FactContexts,
    readonly lane: number,
    parts: readonly PackedFacts[],
    readonly afterSequence: number,
  ) {
    this.lastSequence = afterSequence;
    const cursors = parts.map((part, index) => this.#take(part, index));
    this.#rows = rowsFor(this.lastSequence - afterSequence);
    for (const own of this.#byContext.values()) this.#write(own, cursors);
  }

  get #contexts(): KnownContext[] {
    return [...this.#byContext.values()].map(({ context }) => context);
  }

  get #days(): OfDay[] {
    return [...this.#byDay.values()].flatMap((days) => [...days.values()]);
  }

  prepare(): Promise<void> {
    return this.#rows.prepare(this.#days.map(({ day }) => day));
  }

  committed(): void {
    this.known.remember(this.#contexts, this.#ids);
  }

  async store(tx: Sql): Promise<void> {
    this.#ids = await this.known.rowsOf(tx, this.#contexts);
    const rowOf = ({ key }: KnownContext): ContextRow => this.#ids.get(key) as ContextRow;
    await this.#rows.store(tx, rowOf);

    const families = [...grouped(this.#byContext.values(), (own) => rowOf(own.context).sumsId)];
    const ofFamily: Columns<(typeof families)[number]> = {
      context_id: ["bigint", ([id]) => id],
      ...sumColumns(KEPT_FIGURES),
    };
    const totals = addingTo("fact_totals", ["facts", ...KEPT_FIGURES]);
    await insertRows(later(tx), "fact_totals", families, ofFamily, `on conflict (context_id) ${totals}`);

    const days = [...grouped(this.#days, ({ day, context }) => `${day} ${context.daily}`).values()].map(
      (sums): [OfDay & { key: DailyKey }, OfDay[]] => {
        const first = sums[0] as OfDay;
        return [{ ...first, key: JSON.parse(first.context.daily) }, sums];
      },
    );
    const ofDay: Columns<(typeof days)[number]> = {
      day: ["timestamptz", ([{ day }]) => formatInstant(day * DAY_US)],
      lane: ["int", () => this.lane],
      currency: ["text", ([{ key }]) => key[0]],
      meter: ["text", ([{ key }]) => key[1]],
      plan: ["text", ([{ key }]) => key[2]],
      catalog_version: ["int", ([{ key }]) => key[3]],
      charge: ["text", ([{ key }]) => key[4]],
      caused: ["boolean", ([{ key }]) => key[5]],
      ...sumColumns(["quantity", "cost"]),
    };
    await insertRows(
      later(tx),
      "daily_totals",
      days,
      ofDay,
      `on conflict (${DAILY_KEY}) ${addingTo("daily_totals", DAILY_FIGURES)}`,
    );
  }

  /** Notes the part's facts that come next under their contexts. */
  #take(part: PackedFacts, index: number): FactCursor {
    const cursor = new FactCursor(part, this.lastSequence);
    if (cursor.sequence !== this.lastSequence) return cursor;
    const owners = part.shared.map((): OfContext | undefined => undefined);
    while (cursor.next()) {
      const { shared } = cursor;
      const own = owners[shared] ?? this.#ofContext(this.known.of(part.shared[shared] as SharedPart));
      owners[shared] = own;
      own.facts.push(index, cursor.at, cursor.sequence);
    }
    this.lastSequence = cursor.sequence;
    return cursor;
  }

  #ofContext(context: KnownContext): OfContext {
    const own = this.#byContext.get(context.key) ?? { context, sums: new FigureSums(), facts: [] };
    this.#byContext.set(context.key, own);
    return own;
  }

  #write({ context, sums, facts }: OfContext, cursors: readonly FactCursor[]): void {
    const name = `${context.sign}${context.daily}`;
    const days = this.#byDay.get(name) ?? new Map<number, OfDay>();
    this.#byDay.set(name, days);
    for (let at = 0; at < facts.length; at += 3) {
      const cursor = cursors[facts[at] as number] as FactCursor;
      cursor.seek(facts[at + 1] as number, facts[at + 2] as number);
      this.#rows.add(context, cursor);
      const day = Math.floor(cursor.timeUs / DAY_US);
      if (!days.has(day)) days.set(day, { day, context, sums: new FigureSums() });
      sums.add(cursor);
      days.get(day)?.sums.add(cursor);
    }
  }
}

/** The count of facts, and these figures' signed sums. */
function sumColumns(names: readonly KeptFigure[]): Columns<readonly [unknown, readonly Summed[]]> {
  const signed = ({ context, sums }: Summed, name: KeptFigure): Decimal =>
    context.sign === 1 ? sums.of(name) : -sums.of(name);
  return {
    facts: ["bigint", ([, parts]) => parts.reduce((count, { sums }) => count + sums.facts, 0)],
    ...Object.fromEntries(
      names.map((name) => [
        name,
        ["numeric", ([, parts]) => formatDecimal(sumOf(parts, (part) => signed(part, name)))],
      ]),
    ),
  };
}
