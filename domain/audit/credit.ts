import type { Where } from "../metering/index.js";
import type { ChargeCost, Costs } from "./costs.js";
import { holds, type Interval, overlapOf } from "./cycle.js";
import { type Exact, least, positive, sum, to18, toMinor, ZERO } from "./exact.js";
import { askedFor, discountsOn, withoutGivenAway } from "./given-away.js";
import { kindOf, type Portion, portionsOf } from "./portions.js";
import { mayPay, type Purse, payingOrder, planCredits } from "./purses.js";
import type { AuditEvent } from "./read-event.js";
import type { Tally } from "./tally.js";
import type { Usage } from "./usage.js";
import { type UsageLine, usageLines } from "./usage-lines.js";

/** What grants have paid of one portion of a cell. */
interface Account {
  readonly cell: Portion;
  /** Oldest first. `isRest` was drawn at the cycle's end, for no event. */
  readonly draws: { readonly purse: Purse; readonly isRest?: boolean; amount: Exact }[];
  /** The cell's usage cost so far, and what grants may pay of that. */
  cost: Exact;
  due: Exact;
}

export interface Paid {
  /** Exactly. */
  readonly drawn: Exact;
  /** The invoice's credit line, as a positive amount. */
  readonly credit: Exact;
  /** Each portion of the usage, with what the purses paid of it. */
  readonly portions: readonly Pick<Account, "cell" | "draws">[];
  /** The credit line that the same draws give a bill for some of the spans. */
  creditOn(some: Costs): Exact;
}

const drawnOn = ({ draws }: Account): Exact => sum(draws.map(({ amount }) => amount));

/**
 * Pays one cycle from the purses, and takes the money out of them. Where `needsEvents`, give it the cycle's events a
 * second time, in the same order, before `finish`: what a unit may draw is known only once the whole cycle is priced.
 * They go into `usage`, which starts empty.
 */
export class Credit {
  readonly needsEvents: boolean;
  readonly #purses: readonly Purse[];
  /** By the name of the charge, then by span, then by group. */
  readonly #accounts: readonly Account[];
  readonly #usage: Usage;
  readonly #wheres: readonly Where[];
  readonly #linesSoFar = new Map<Tally, readonly UsageLine[]>();
  readonly #fed = new Set<Tally>();
  #instantUs = 0;

  constructor(
    usage: Usage,
    private readonly costs: Costs,
    grants: readonly Purse[],
  ) {
    const { cycle, spans } = usage;
    this.#usage = usage;
    this.#purses = [...grants, ...planCredits(cycle, spans)].sort(payingOrder);
    this.#wheres = [...this.#purses, ...spans.flatMap(({ discounts }) => discounts)].flatMap(({ where }) =>
      where ? [where] : [],
    );
    const cells = this.#portionsOf(costs);
    this.#accounts = cells.map((cell) => ({ cell, draws: [], cost: ZERO, due: ZERO }));

    const rivals = this.#purses
      .map((purse) => ({ purse, pays: cells.filter((cell) => this.#mayPay(purse, cell)) }))
      .filter(({ purse, pays }) => purse.left.gt(0) && overlapOf(purse, cycle) > 0 && pays.length > 0);
    const equalOrApart = (a: Portion[], b: Portion[]): boolean =>
      !a.some((cell) => b.includes(cell)) || (a.length === b.length && a.every((cell) => b.includes(cell)));
    this.needsEvents = !rivals.every(
      ({ purse, pays }) =>
        holds(purse, cycle.endUs - 1) &&
        (rivals.length === 1 || holds(purse, cycle.startUs)) &&
        rivals.every((other) => equalOrApart(pays, other.pays)),
    );
  }

  add(event: AuditEvent): void {
    // The levels that a cycle opens with are used at its first instant.
    this.#reach(Math.max(event.timeUs, this.#usage.cycle.startUs));
    for (const tally of this.#usage.add(event)) this.#fed.add(tally);
  }

  /** Where levels have counted only up to this time: the standing ones are used for it, at its start. */
  hold({ startUs, endUs }: Interval): void {
    this.#reach(startUs);
    for (const tally of this.#usage.holdUntil(endUs)) this.#fed.add(tally);
  }

  #reach(timeUs: number): void {
    if (timeUs !== this.#instantUs) this.#payInstant();
    this.#instantUs = timeUs;
  }

  finish(): Paid {
    this.#payInstant();
    for (const purse of this.#purses) if (purse.isRevoked) this.#keepPaid(purse);
    const lastUs = this.#usage.cycle.endUs - 1;
    for (const account of this.#accounts)
      this.#draw(account, account.cell.payable.minus(drawnOn(account)), lastUs, true);
    const creditOn = (some: Costs): Exact => this.#creditLine(some);
    return {
      drawn: sum(this.#accounts.map(drawnOn)),
      credit: creditOn(this.costs),
      portions: this.#accounts,
      creditOn,
    };
  }

  #portionsOf({ charges }: Costs): Portion[] {
    return charges.flatMap(({ cells }) => cells).flatMap((cell) => portionsOf(cell, this.#wheres));
  }

  #mayPay(purse: Purse, portion: Portion): boolean {
    return mayPay(purse, portion, this.#usage.spans);
  }

  /** What a revoked grant has not paid again goes to what is unpaid, then relieves the grants that are last in order. */
  #keepPaid(purse: Purse): void {
    const accounts = this.#accounts.filter(({ cell }) => this.#mayPay(purse, cell));
    function pay({ draws }: Account, most: Exact): Exact {
      const amount = least(most, purse.left);
      purse.left = purse.left.minus(amount);
      draws.push({ purse, amount });
      return amount;
    }
    for (const account of accounts) pay(account, account.cell.payable.minus(drawnOn(account)));
    for (const other of this.#purses.filter(({ isRevoked }) => !isRevoked).reverse()) {
      for (const account of accounts) {
        for (const draw of account.draws.filter((each) => each.purse === other)) {
          const relief = pay(account, draw.amount);
          [draw.amount, other.left] = [draw.amount.minus(relief), other.left.plus(relief)];
        }
      }
    }
  }

  #payInstant(): void {
    for (const charge of [...new Set([...this.#fed].map(({ run }) => run.charge))].sort()) {
      const accounts = this.#accounts.filter(({ cell }) => cell.charge === charge);
      for (const tally of [...this.#fed].filter(({ run }) => run.charge === charge)) {
        const [before, now] = [
          this.#linesSoFar.get(tally) ?? [],
          tally.isFed ? usageLines(tally, this.#usage.cycle) : [],
        ];
        this.#linesSoFar.set(tally, now);
        const kind = kindOf(this.#wheres, tally.group);
        for (const account of accounts.filter(({ cell }) => cell.kind === kind)) {
          const costIn = (lines: readonly UsageLine[]): Exact =>
            sum(lines.map(({ costBySpan }) => costBySpan.get(account.cell.span) ?? ZERO));
          account.cost = account.cost.plus(costIn(now)).minus(costIn(before));
        }
      }
      const rises = accounts.map((account) => {
        const { cell, cost, due } = account;
        account.due = positive(to18(cell.payable.times(cost).div(cell.usage)));
        this.#refund(account, drawnOn(account).minus(account.due));
        return account.due.minus(due);
      });
      for (const [index, account] of accounts.entries()) {
        this.#draw(account, least(rises[index] as Exact, account.due.minus(drawnOn(account))), this.#instantUs);
      }
    }
    this.#fed.clear();
  }

  #draw(account: Account, amount: Exact, timeUs: number, isRest = false): void {
    let wanted = amount;
    for (const purse of this.#purses) {
      const taken = least(wanted, purse.left);
      if (taken.lte(0) || !holds(purse, timeUs) || !this.#mayPay(purse, account.cell)) continue;
      [purse.left, wanted] = [purse.left.minus(taken), wanted.minus(taken)];
      const last = account.draws.at(-1);
      if (last?.purse === purse && !isRest) last.amount = last.amount.plus(taken);
      else account.draws.push({ purse, isRest, amount: taken });
    }
  }

  #refund({ draws }: Account, amount: Exact): void {
    let owed = amount;
    for (let last = draws.at(-1); last && owed.gt(0); last = draws.at(-1)) {
      const returned = least(owed, last.amount);
      [last.purse.left, last.amount, owed] = [
        last.purse.left.plus(returned),
        last.amount.minus(returned),
        owed.minus(returned),
      ];
      if (last.amount.isZero()) draws.pop();
    }
  }

  /** What is drawn, rounded once. It is at most the rounded lines that it may pay, and all of them if it pays in full. */
  #creditLine(whole: Costs): Exact {
    const [all, costs] = [this.#portionsOf(whole), withoutGivenAway(whole)];
    const alike = (a: Portion, b: Portion): boolean => a.charge === b.charge && a.kind === b.kind;
    const drawnFor = (portion: Portion): Exact => {
      const own = this.#accounts.filter(({ cell }) => cell.span === portion.span && alike(cell, portion));
      return least(sum(own.map(drawnOn)), portion.payable);
    };
    const lastUs = this.#usage.cycle.endUs - 1;
    const paid = all.filter(
      (each) => drawnFor(each).gt(0) || this.#purses.some((purse) => holds(purse, lastUs) && this.#mayPay(purse, each)),
    );
    const [drawn, reached] = [sum(all.map(drawnFor)), all.filter((each) => paid.some((other) => alike(each, other)))];
    const round = (amount: Exact): Exact => toMinor(amount, this.#usage.cycle.currency);
    const usageOf = ({ cells }: ChargeCost): Exact => sum(cells.map(({ usage }) => usage));
    const payable = (some: readonly Portion[]): Exact => sum(some.map((portion) => portion.payable));
    const touched = costs.charges.filter(({ charge }) => reached.some((portion) => portion.charge === charge));
    const eligible = touched.filter(({ charge }) =>
      all.every((cell) => cell.charge !== charge || reached.includes(cell)),
    );
    // Where grants pay only some groups of a charge: those groups' lines, and all that is taken off them as one.
    const ofGroups = ({ charge }: ChargeCost): Exact[] => {
      const own = reached.filter((portion) => portion.charge === charge);
      const amounts = costs.usageLines
        .filter((line) => line.charge === charge && own.some(({ kind }) => kind === kindOf(this.#wheres, line.group)))
        .map(({ cost }) => cost);
      return [...amounts, payable(own).minus(sum(amounts))];
    };
    const lines = [
      ...touched.filter((one) => !eligible.includes(one)).flatMap(ofGroups),
      ...costs.usageLines
        .filter((line) => eligible.some(({ charge }) => charge === line.charge))
        .map(({ cost }) => cost),
      // Grants pay no top-up, and so not the discount on it.
      ...eligible.map((one) =>
        one.topUp.gt(0) ? payable(reached.filter(({ charge }) => charge === one.charge)).minus(usageOf(one)) : one.cut,
      ),
      ...discountsOn(eligible.filter(({ topUp }) => topUp.isZero())).values(),
    ];
    const ceiling = positive(sum(lines.map(round)));
    const credit = drawn.eq(payable(reached)) ? ceiling : least(round(drawn), ceiling);
    // Only a charge that costs less than nothing lets credit make the charges negative.
    const net = sum(whole.charges.flatMap(({ cells }) => cells.map((cell) => cell.net)));
    return drawn.minus(net).gt("1e-15") ? credit : least(credit, positive(askedFor(whole, this.#usage.cycle.currency)));
  }
}
