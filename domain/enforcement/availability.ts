import { drawnBy, type Grant, isOpenTo, openPeriod, type Period } from "../accounts/index.js";
import { type Bill, type Draw, groupKeyOf, isValidAt, NO_GROUP, netCosts } from "../billing/index.js";
import type { Charge } from "../catalog/index.js";
import type { Group } from "../facts/index.js";
import { billsOf } from "../invoicing/index.js";
import { type Decimal, grouped, max, min, sumOf } from "../values/index.js";
import { drawsOf } from "../wallet/index.js";
import type { Books } from "./books.js";
import { BudgetRoom } from "./budget-room.js";
import type { Limit } from "./denial.js";
import { Funds } from "./funds.js";
import { groupIn } from "./highest-rate.js";
import { type Cost, costOfHeld, heldAgainst, heldFor } from "./holdings.js";
import { heldBy, type Lease, overlaps, type Scope, usageTimes } from "./lease.js";
import { isBudgeted, type Phase, phasesOver } from "./phase.js";
import { allowanceLeft, worstCost } from "./worst-cost.js";

/** Available = limit − rated usage − what leases still hold. It is always derived, never stored. */
export class Availability {
  /** It has no grants unless the plan is prepaid. */
  readonly funds: Funds;
  /** Those of the scope, the last to reset first. */
  readonly budgets: readonly BudgetRoom[];
  readonly charges: readonly Charge[];
  /** Those whose units may be rated in this cycle. */
  readonly #leases: readonly Lease[];
  /** What the cycle's usage costs after discounts, in all its parts, with the most that held units can. */
  #spent = 0n;

  constructor(
    books: Books,
    private readonly phase: Phase,
    private readonly scope: Scope,
    timeUs: number,
  ) {
    const { period, plan } = phase;
    openPeriod(books.journal, period);
    const pays = (grant: Grant): boolean =>
      isValidAt(grant, timeUs) &&
      isOpenTo(grant, period) &&
      (grant.periodId === null || plan.spec.credit !== undefined);
    const { shared } = books;
    this.funds = new Funds(
      this.#prepaid ? (shared ? grantsAsBilled(books, period) : books.account.grants).filter(pays) : [],
    );
    this.charges = plan.chargesByMeter.get(scope.meter) ?? [];
    const holding = books.leases.filter((lease) => heldBy(lease) > 0n);
    this.#leases = holding.filter((lease) => overlaps(lease, { fromUs: period.startUs, toUs: period.endUs }));
    this.budgets = (books.account.budgets?.all ?? [])
      .filter(({ name }) => scope.budgets?.includes(name))
      .map((budget) => new BudgetRoom({ ...books, leases: holding }, phase, budget, scope, timeUs))
      .sort((a, b) => b.window.toUs - a.window.toUs);
    if (!isBudgeted(phase)) return;

    this.#addRated(shared === undefined);
    for (const cost of shared?.held ?? []) this.funds.owe(cost);
    for (const cost of costOfHeld(phase, this.#leases)) {
      this.#spent += cost.amount;
      this.funds.owe(cost);
    }
    this.#addOtherPhases(books, holding);
  }

  /** Free time before an upgrade is written off, and counts against no limit after it. */
  #addRated(isOwed: boolean): void {
    const { terms, period, fromUs } = this.phase;
    const netOf = netCosts(terms, period.lines);
    for (const line of period.lines.values()) {
      if (line.kind !== "usage" || (line.part && terms.freeUntil(line.part.toUs - 1) <= fromUs)) continue;
      const [net, drawn] = [netOf(line, line.emitted.cost), drawnBy(line)];
      this.#spent += net;
      if (!isOwed) continue;
      if (drawn > max(net, 0n)) {
        for (const { grantId, amount } of line.draws) this.funds.refund(grantId, (amount * (drawn - net)) / drawn);
      }
      this.funds.owe({ charge: line.charge as string, group: line.group, amount: net - drawn });
    }
  }

  /** Units that may be rated under other terms cost the most that they can there. The wallet outlasts the cycle. */
  #addOtherPhases({ journal, account }: Books, leases: readonly Lease[]): void {
    const { fromUs, toUs, period } = this.phase;
    const keyOf = ({ charge, group }: Cost): string => `${charge}\0${groupKeyOf(group)}`;
    const elsewhere = leases
      .filter((lease) => usageTimes(lease).fromUs < fromUs || usageTimes(lease).toUs > toUs)
      .flatMap((lease) => phasesOver(journal, account, usageTimes(lease)).map((phase) => ({ lease, phase })));
    for (const [startUs, entries] of grouped(elsewhere, ({ phase }) => phase.fromUs)) {
      const other = entries[0]?.phase as Phase;
      if (startUs === fromUs) continue;
      const theirs = entries.map(({ lease }) => lease);
      const here = this.#leases.filter((lease) => theirs.includes(lease));
      const counted = new Map(costOfHeld(this.phase, here).map((cost) => [keyOf(cost), cost.amount]));
      for (const cost of costOfHeld(other, theirs)) {
        const amount = max(cost.amount - (counted.get(keyOf(cost)) ?? 0n), 0n);
        if (other.period === period) this.#spent += amount;
        this.funds.owe({ ...cost, amount });
      }
    }
  }

  /** What is left of the meter's least allowance, or undefined where it is unlimited. */
  included(): Decimal | undefined {
    return this.#leastLeft(this.charges);
  }

  /** The money that the wallet and the spend limit leave for the meter, or undefined where there is neither. */
  money(): Decimal | undefined {
    const { spendLimit } = this.phase;
    const rooms = this.#prepaid ? this.charges.map(({ name }) => this.funds.room(name, NO_GROUP)) : [];
    if (spendLimit !== undefined) rooms.push(spendLimit - this.#spent);
    return rooms.length === 0 ? undefined : max(rooms.reduce(min), 0n);
  }

  /** The most units, up to `most`, that can be added to what is held; and what stops there being more. */
  units(most: Decimal): { readonly units: Decimal; readonly limit: Limit } {
    const blocked = this.#leastLeft(this.charges.filter((charge) => charge.overage === "block"));
    const lacksMoney = this.#moneyCheck();
    const lacks = (units: Decimal): Limit | undefined =>
      lacksMoney(units) ?? this.budgets.find((budget) => !budget.covers(units))?.limit;
    let high = min(most, blocked ?? most);
    let limit = lacks(high);
    if (limit === undefined) return { units: high, limit: { reason: "allowanceExhausted" } };
    let low = 0n;
    while (high - low > 1n) {
      const middle = (low + high) / 2n;
      const lack = lacks(middle);
      if (lack === undefined) low = middle;
      else [high, limit] = [middle, lack];
    }
    return { units: low, limit };
  }

  /** Whether money limits these units, and they cost nothing, together with those that are held already. */
  isCostless(units: Decimal): boolean {
    if (!isBudgeted(this.phase) && this.budgets.every(({ budget }) => budget.meter !== undefined)) return false;
    return this.charges.every((charge) => {
      const group = this.#groupIn(charge);
      return worstCost(this.phase, charge, group)(heldAgainst(this.#leases, charge, group) + units) === 0n;
    });
  }

  get #prepaid(): boolean {
    return this.phase.plan.spec.billingMode === "prepaid";
  }

  #groupIn(charge: Charge): Group {
    return groupIn(charge, this.scope.group);
  }

  #leastLeft(charges: readonly Charge[]): Decimal | undefined {
    const left = charges
      .filter((charge) => !charge.spec.unlimited)
      .map((charge) => {
        const group = this.#groupIn(charge);
        return allowanceLeft(this.phase, charge, group) - heldAgainst(this.#leases, charge, group);
      });
    return left.length === 0 ? undefined : max(left.reduce(min), 0n);
  }

  /** Units that add no cost need no money, even where it is overdrawn. */
  #moneyCheck(): (units: Decimal) => Limit | undefined {
    const { spendLimit } = this.phase;
    if (!isBudgeted(this.phase)) return () => undefined;
    const curves = this.charges.map((charge) => {
      const group = this.#groupIn(charge);
      const [held, cost] = [heldFor(this.#leases, charge, group), worstCost(this.phase, charge, group)];
      return { charge: charge.name, group, held, cost, before: cost(held) };
    });
    return (units) => {
      const rises = curves
        .map(({ charge, group, held, cost, before }): Cost => ({ charge, group, amount: cost(held + units) - before }))
        .filter(({ amount }) => amount > 0n);
      if (rises.length === 0) return undefined;
      if (spendLimit !== undefined && this.#spent + sumOf(rises, ({ amount }) => amount) > spendLimit) {
        return { reason: "spendLimitReached" };
      }
      return !this.#prepaid || this.funds.covers(rises) ? undefined : { reason: "insufficientFunds" };
    };
  }
}

/** The customer's grants after its draft's bill, then the shared money, which has paid what they leave of it. */
function grantsAsBilled({ journal, account, shared }: Books, period: Period): Grant[] {
  const { payments } = billsOf(journal.catalogs, account, [period]).get(period) as Bill;
  const of = (draws: readonly Draw[], id: string): Decimal =>
    sumOf(draws, (draw) => (draw.grantId === id ? draw.amount : 0n));
  const own = account.grants
    .filter(({ periodId }) => period.payer !== null || periodId !== null)
    .map((grant) => ({ ...grant, used: grant.used - of(drawsOf(period), grant.id) + of(payments, grant.id) }));
  return [...own, ...(shared?.grants ?? [])];
}
