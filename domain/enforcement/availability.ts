import type { Account } from "../accounts/account.js";
import type { Journal } from "../accounts/journal.js";
import type { Period } from "../accounts/period.js";
import { type Terms, termsOf } from "../accounts/terms.js";
import type { Charge } from "../catalog/charge.js";
import { openPeriod, periodAt } from "../periods/period-at.js";
import { allowanceOf } from "../quota/apply-quota.js";
import { type Decimal, max, min, sumOf } from "../values/decimal.js";
import { drawnBy } from "../wallet/draws.js";
import { type Grant, isValidAt, mayPay } from "../wallet/grant.js";
import type { Shortage } from "./denial.js";
import { heldBy, type Lease, usageEndUs } from "./lease.js";
import { ratedQuantity, usageLines, worstCost } from "./worst-cost.js";

/** One customer at one moment. The account is a copy to be thrown away, loaded from its earliest lease's period. */
export interface Books {
  readonly journal: Journal;
  readonly account: Account;
  /** Those that are open or still hold something. */
  readonly leases: readonly Lease[];
}

/** Available = budget − rated usage − what leases still hold. It is always derived, never stored. */
export class Availability {
  readonly terms: Terms;
  /** Those that can pay now. None unless the plan is prepaid. */
  readonly grants: readonly Grant[];
  /** Meter → the units that leases hold in this period. */
  readonly #held = new Map<string, Decimal>();
  /** Charge → what the wallet has yet to pay: cost that accrued, and the most that held units can cost. */
  readonly #owed = new Map<string, Decimal>();
  /** What the period's usage costs, with the most that held units can. */
  #spent = 0n;

  constructor(
    { journal, account, leases }: Books,
    readonly period: Period,
    timeUs: number,
  ) {
    this.terms = termsOf(journal.catalogs, period);
    openPeriod(journal, period);
    this.grants = this.#prepaid ? account.grants.filter((grant) => isValidAt(grant, timeUs)) : [];

    const elsewhere = new Map<Period, Map<string, Decimal>>();
    for (const lease of leases) {
      // A change of plan cuts a period short, and a lease that outlives the cut can be spent in the next one.
      if (usageEndUs(lease) > period.startUs && lease.periodStartUs < period.endUs) {
        addTo(this.#held, lease.meter, heldBy(lease));
      } else if (this.#prepaid) {
        const other = periodAt(journal, account, lease.periodStartUs);
        if (other) elsewhere.set(other, addTo(elsewhere.get(other) ?? new Map(), lease.meter, heldBy(lease)));
      }
    }
    for (const charge of this.terms.plan.charges.values()) {
      const lines = usageLines(period, charge);
      const held = charge.enabled && charge.meter ? worstCost(period, charge)(this.#heldOn(charge)) : 0n;
      this.#spent += held + sumOf(lines, (line) => line.emitted.cost);
      addTo(this.#owed, charge.name, held + sumOf(lines, (line) => max(line.emitted.cost - drawnBy(line), 0n)));
    }
    // An allowance ends with its period, but the wallet goes on.
    for (const [other, held] of elsewhere) {
      for (const [meter, units] of held) {
        for (const charge of termsOf(journal.catalogs, other).plan.chargesByMeter.get(meter) ?? []) {
          addTo(this.#owed, charge.name, worstCost(other, charge)(units));
        }
      }
    }
  }

  chargesOn(meter: string): readonly Charge[] {
    return this.terms.plan.chargesByMeter.get(meter) ?? [];
  }

  /** What is left of the meter's least allowance, or undefined where it is unlimited. */
  included(meter: string): Decimal | undefined {
    return this.#leastLeft(this.chargesOn(meter));
  }

  /** The money that is left for the meter, or undefined where money is no limit. */
  budget(meter: string): Decimal | undefined {
    const { spendLimit } = this.terms;
    const rooms = this.#prepaid ? this.chargesOn(meter).map(({ name }) => this.#walletRoom(name, this.#owed)) : [];
    if (spendLimit !== undefined) rooms.push(spendLimit - this.#spent);
    return rooms.length === 0 ? undefined : max(rooms.reduce(min), 0n);
  }

  /** The most units, up to `limit`, that can be added to what is held; and what stops there being more. */
  units(meter: string, limit: Decimal): { readonly units: Decimal; readonly shortage: Shortage } {
    const blocked = this.#leastLeft(this.chargesOn(meter).filter((charge) => charge.overage === "block"));
    const lacks = this.#moneyCheck(meter);
    let high = min(limit, blocked ?? limit);
    let shortage = lacks(high);
    if (shortage === undefined) return { units: high, shortage: "allowanceExhausted" };
    let low = 0n;
    while (high - low > 1n) {
      const middle = (low + high) / 2n;
      const lack = lacks(middle);
      if (lack === undefined) low = middle;
      else [high, shortage] = [middle, lack];
    }
    return { units: low, shortage };
  }

  get #prepaid(): boolean {
    return this.terms.plan.spec.billingMode === "prepaid";
  }

  #heldOn(charge: Charge): Decimal {
    return this.#held.get(charge.meter?.name ?? "") ?? 0n;
  }

  #leastLeft(charges: readonly Charge[]): Decimal | undefined {
    const left = charges
      .filter((charge) => !charge.spec.unlimited)
      .map(
        (charge) =>
          (allowanceOf(this.period, charge) ?? 0n) - ratedQuantity(this.period, charge) - this.#heldOn(charge),
      );
    return left.length === 0 ? undefined : max(left.reduce(min), 0n);
  }

  /** Units that add no cost need no money, even where the budget is overdrawn. */
  #moneyCheck(meter: string): (units: Decimal) => Shortage | undefined {
    const { spendLimit } = this.terms;
    if (spendLimit === undefined && !this.#prepaid) return () => undefined;
    const curves = this.chargesOn(meter).map((charge) => {
      return { name: charge.name, held: this.#heldOn(charge), cost: worstCost(this.period, charge) };
    });
    return (units) => {
      const rises = curves
        .map(({ name, held, cost }) => ({ name, rise: cost(held + units) - cost(held) }))
        .filter(({ rise }) => rise > 0n);
      if (rises.length === 0) return undefined;
      if (spendLimit !== undefined && this.#spent + sumOf(rises, ({ rise }) => rise) > spendLimit) {
        return "spendLimitReached";
      }
      if (!this.#prepaid) return undefined;
      const owed = new Map(this.#owed);
      for (const { name, rise } of rises) addTo(owed, name, rise);
      const affected = [...owed].filter(([other, amount]) => {
        return amount > 0n && rises.some(({ name }) => this.#share(name, other));
      });
      return affected.every(([name]) => this.#walletRoom(name, owed) >= 0n) ? undefined : "insufficientFunds";
    };
  }

  /** Whatever the order of the draws, only the charges that share a grant with this one can take its money. */
  #walletRoom(charge: string, owed: ReadonlyMap<string, Decimal>): Decimal {
    const paying = this.grants.filter((grant) => mayPay(grant, this.period, charge));
    const claims = sumOf(owed, ([other, amount]) => (this.#share(charge, other) ? amount : 0n));
    return sumOf(paying, (grant) => max(grant.amount - grant.used, 0n)) - claims;
  }

  #share(a: string, b: string): boolean {
    const pays = (grant: Grant): boolean => mayPay(grant, this.period, a) && mayPay(grant, this.period, b);
    return a === b || this.grants.some((grant) => grant.used < grant.amount && pays(grant));
  }
}

function addTo(totals: Map<string, Decimal>, key: string, amount: Decimal): Map<string, Decimal> {
  return totals.set(key, (totals.get(key) ?? 0n) + amount);
}
