import { type Decimal, divideHalfEven, grouped, max, min } from "../values/index.js";
import type { Credit } from "./credit.js";
import { type Cell, unpaid } from "./credit-cells.js";
import type { Usage } from "./line-name.js";
import type { Series } from "./measure.js";
import type { Part } from "./run.js";
import { talliesOf, valueSeries } from "./value-usage.js";

/** Draws on a cycle's funds an instant at a time, as its usage builds up in order. */
export class CreditWalk {
  readonly #cellsOf: ReadonlyMap<string, readonly Cell[]>;
  /** By series, then span: the cost so far. */
  readonly #costs = new Map<string, Map<number, Decimal>>();
  /** The same by cell, and that scaled by its bounds and discounts. */
  readonly #reached = new Map<Cell, { cost: Decimal; target: Decimal }>();
  /** The series that have had an event in the instant at hand. */
  readonly #fed = new Map<string, Series>();
  #timeUs = -1;

  constructor(private readonly credit: Credit) {
    this.#cellsOf = grouped(credit.cells, ({ charge }) => charge);
    for (const cell of credit.cells) this.#reached.set(cell, { cost: 0n, target: 0n });
  }

  /** Before an event is added to the usage. */
  note(series: Series, timeUs: number, usage: Usage): void {
    if (timeUs !== this.#timeUs) this.pay(usage);
    this.#timeUs = timeUs;
    const { run, parts, groupKey } = series;
    if (this.#cellsOf.has(run.name)) this.#fed.set(run.keyOf(parts[0] as Part, groupKey), series);
  }

  /** Pays for the instant at hand, a charge at a time. Within one, falls come first, since they free money. */
  pay(usage: Usage): void {
    const charges = new Set<string>();
    for (const [key, series] of this.#fed) {
      charges.add(series.run.name);
      this.#revalue(key, series, usage);
    }
    this.#fed.clear();
    for (const charge of [...charges].sort()) {
      const moves = (this.#cellsOf.get(charge) ?? []).map((cell) => {
        const reached = this.#reached.get(cell) as { cost: Decimal; target: Decimal };
        const before = reached.target;
        const scaled =
          cell.payable === cell.usage ? reached.cost : divideHalfEven(reached.cost * cell.payable, cell.usage);
        reached.target = max(scaled, 0n);
        return { cell, rise: reached.target - before, owed: reached.target - cell.payable + unpaid(cell) };
      });
      for (const { cell, owed } of moves) if (owed < 0n) this.credit.refund(cell, -owed);
      for (const { cell, owed, rise } of moves) this.credit.draw(cell, min(rise, owed), this.#timeUs);
    }
  }

  #revalue(key: string, series: Series, usage: Usage): void {
    const costs = new Map<number, Decimal>();
    for (const line of valueSeries(series, talliesOf(series, usage))) {
      for (const [span, cost] of line.fed ? line.costs : []) costs.set(span, (costs.get(span) ?? 0n) + cost);
    }
    const lot = this.credit.lotOf(series.group);
    for (const cell of this.#cellsOf.get(series.run.name) ?? []) {
      if (cell.lot.key !== lot) continue;
      const reached = this.#reached.get(cell) as { cost: Decimal };
      reached.cost += (costs.get(cell.span) ?? 0n) - (this.#costs.get(key)?.get(cell.span) ?? 0n);
    }
    this.#costs.set(key, costs);
  }
}
