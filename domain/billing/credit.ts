import type { Cycle } from "../cycles/index.js";
import type { Group } from "../facts/index.js";
import type { Where } from "../metering/index.js";
import { type Decimal, grouped, max, min, roundMoney, sumOf } from "../values/index.js";
import { type Cell, cellsOf, type Lot, unpaid } from "./credit-cells.js";
import {
  type Draw,
  isValidAt,
  lotOf,
  mayPay,
  type Payer,
  payingOrder,
  predates,
  takeNewest,
  withDraw,
} from "./payer.js";
import { type ChargeTotal, total } from "./reckon.js";
import { isTakenOff, roundedLinesOf, roundedNetOf, stillDue } from "./round-discounts.js";
import type { Terms } from "./terms.js";

/** A grant as one cycle sees it. */
export interface Fund extends Payer {
  /** What earlier cycles have left of it. */
  readonly room: Decimal;
  /** For a plan's credit: the spans that it pays for, whatever an event's time. */
  readonly spans: readonly number[] | null;
  /** For a revoked grant: its room is what it has paid, and no other grant takes that over. */
  readonly isSpent?: boolean;
}

/** What a grant has paid of a charge. Without a span or a group, it is of whichever the grant may pay. */
export interface Payment extends Draw {
  readonly charge: string;
  readonly span?: number;
  /** It stands for the groups of its lot. */
  readonly group?: Group;
  /** In a bill: the groups on whose lines it belongs. */
  readonly lot?: Lot;
}

/** Shares a cycle's funds among its charges. */
export class Credit {
  /** By charge, then span. */
  readonly cells: readonly Cell[];
  readonly #cycle: Cycle;
  readonly #wheres: readonly Where[];
  readonly #funds: readonly Fund[];
  readonly #left: Map<string, Decimal>;

  constructor(
    terms: Terms,
    private readonly charges: readonly ChargeTotal[],
    funds: readonly Fund[],
  ) {
    const { cycle, spans } = terms;
    this.#cycle = cycle;
    this.#funds = funds.toSorted(payingOrder);
    this.#left = new Map(funds.map(({ id, room }) => [id, room]));
    this.#wheres = [...funds, ...spans.flatMap(({ discounts }) => discounts)].flatMap(({ where }) =>
      where ? [where] : [],
    );
    this.cells = charges.flatMap((charge) => cellsOf(terms, charge, this.#wheres));
  }

  /** The key of the lot that a group belongs to. */
  lotOf(group: Group): string {
    return lotOf(this.#wheres, group);
  }

  /** False where the last step alone gives the same total as going through the events would. */
  dependsOnOrder(): boolean {
    const { startUs, endUs } = this.#cycle;
    const rivals = this.#funds
      .filter((fund) => fund.room > 0n && (fund.startUs ?? 0) < endUs && (fund.expiresUs ?? Infinity) > startUs)
      .map((fund) => ({ fund, cells: this.cells.filter((cell) => pays(fund, cell)) }))
      .filter(({ cells }) => cells.length > 0);
    const times = rivals.length === 1 ? [endUs - 1] : [startUs, endUs - 1];
    if (!rivals.every(({ fund }) => times.every((timeUs) => isOpenAt(fund, timeUs)))) return true;
    return rivals.some((a) =>
      rivals.some((b) => a.cells.some((cell) => pays(b.fund, cell)) && !a.cells.every((cell) => pays(b.fund, cell))),
    );
  }

  /** Pays up to this much more of a cell from the funds that are valid at a time. */
  draw(cell: Cell, wanted: Decimal, timeUs: number): void {
    let rest = wanted;
    for (const fund of this.#funds) if (rest > 0n && isOpenAt(fund, timeUs)) rest -= this.#take(fund, cell, rest);
  }

  /** Gives back this much of what a cell has drawn, newest first, to any grant or to one. */
  refund({ draws }: Cell, excess: Decimal, onlyGrantId?: string): void {
    for (const { grantId, amount } of takeNewest(draws, excess, onlyGrantId)) {
      this.#left.set(grantId, (this.#left.get(grantId) as Decimal) + amount);
    }
  }

  /** Takes over payments that were made in order, as far as they are still owed and can still be made. */
  restate(payments: readonly Payment[]): void {
    // A plan's credit has the fewest cells to choose from.
    for (const fund of this.#funds.toSorted((a, b) => Number(!a.spans) - Number(!b.spans))) {
      for (const { charge, span, group, amount } of payments.filter(({ grantId }) => grantId === fund.id)) {
        const key = group && this.lotOf(group);
        const cells = this.cells.filter(
          (cell) =>
            cell.charge === charge && (span ?? cell.span) === cell.span && (key ?? cell.lot.key) === cell.lot.key,
        );
        cells.reduce((rest, cell) => rest - this.#take(fund, cell, min(rest, unpaid(cell))), amount);
      }
    }
  }

  payTheRest(): void {
    for (const fund of this.#funds) if (fund.isSpent) this.#spend(fund);
    for (const cell of this.cells) this.draw(cell, unpaid(cell), this.#cycle.endUs - 1);
  }

  payments(): Payment[] {
    return this.cells.flatMap(({ charge, span, lot, draws }) =>
      draws.map((entry) => ({ ...entry, charge, span, group: lot.group, lot })),
    );
  }

  /**
   * The total drawn, rounded once and at most the rounded lines that it may pay; all of them when it pays in full.
   * Rounding never takes it past what the invoice asks for its charges.
   */
  invoiced(): Decimal {
    const { currency } = this.#cycle;
    const round = (amount: Decimal): Decimal => roundMoney(amount, currency);
    const isEligible = (cell: Cell): boolean =>
      cell.draws.length > 0 || this.#funds.some((fund) => pays(fund, cell) && isOpenAt(fund, this.#cycle.endUs - 1));
    const lots = new Set(this.cells.filter(isEligible).map(({ lot }) => lot));
    const reached = grouped(
      this.cells.filter(({ lot }) => lots.has(lot)),
      ({ charge }) => charge,
    );
    const payableOf = (name: string): Decimal => sumOf(reached.get(name) ?? [], ({ payable }) => payable);
    const inPart = new Set(this.cells.filter(({ lot }) => !lots.has(lot)).map(({ charge }) => charge));
    const eligible = stillDue(this.charges).filter(({ charge }) => reached.has(charge) && !inPart.has(charge));
    // Some groups of a charge have no discount line of their own.
    const ofGroups = (name: string): Decimal => {
      const own = new Set(reached.get(name)?.map(({ lot }) => lot));
      const groups = [...own].flatMap((lot) => lot.groups).filter((group) => !isTakenOff(group));
      const cost = sumOf(groups, ({ usage }) => total(usage));
      return sumOf(groups, ({ roundedUsage }) => roundedUsage) + round(payableOf(name) - cost);
    };
    const raised = eligible.filter(({ topUp }) => topUp > 0n);
    const others = eligible.filter(({ topUp }) => topUp === 0n);
    const roundedLines =
      sumOf(raised, ({ charge, usage, roundedUsage }) => roundedUsage + round(payableOf(charge) - total(usage))) +
      roundedLinesOf(others, currency) +
      sumOf(inPart, ofGroups);
    const drawn = sumOf(this.cells, (cell) => cell.payable - unpaid(cell));
    const credit = drawn === sumOf(reached.keys(), payableOf) ? roundedLines : min(round(drawn), roundedLines);
    const isOwed = drawn <= sumOf(this.charges, ({ net }) => total(net));
    return max(isOwed ? min(credit, roundedNetOf(this.charges, currency)) : credit, 0n);
  }

  /** It pays what is unpaid, and then in the place of the grants that are last in order. */
  #spend(fund: Fund): void {
    const cells = this.cells.filter((cell) => pays(fund, cell));
    for (const cell of cells) this.#take(fund, cell, unpaid(cell));
    for (const other of this.#funds.filter(({ isSpent }) => !isSpent).reverse()) {
      for (const cell of cells) {
        this.refund(cell, this.#left.get(fund.id) as Decimal, other.id);
        this.#take(fund, cell, unpaid(cell));
      }
    }
  }

  #take(fund: Fund, cell: Cell, wanted: Decimal): Decimal {
    const left = this.#left.get(fund.id) as Decimal;
    const amount = pays(fund, cell) ? min(wanted, left) : 0n;
    if (amount <= 0n) return 0n;
    this.#left.set(fund.id, left - amount);
    withDraw(cell.draws, fund.id, amount);
    return amount;
  }
}

function pays(fund: Fund, { charge, span, lot, freeUntilUs }: Cell): boolean {
  return mayPay(fund, charge, lot.group) && (fund.spans?.includes(span) ?? predates(fund, freeUntilUs));
}

function isOpenAt(fund: Fund, timeUs: number): boolean {
  return fund.spans !== null || isValidAt(fund, timeUs);
}
