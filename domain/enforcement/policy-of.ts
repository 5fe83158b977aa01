import type { Account } from "../accounts/account.js";
import type { Journal } from "../accounts/journal.js";
import type { Period } from "../accounts/period.js";
import { type Terms, termsOf } from "../accounts/terms.js";
import { periodAt } from "../periods/period-at.js";
import { allowanceOf } from "../quota/apply-quota.js";
import { formatDecimal, min, ONE, sumOf } from "../values/decimal.js";
import type { JsonObject } from "../values/json.js";
import type { ChargePolicy, Policy } from "./policy.js";
import { atHighestRate, billedPrices, whyUnbounded } from "./worst-cost.js";

/** The customer's policy at a time, by the terms that the rater will use for that time. */
export function policyOf(journal: Journal, account: Account, timeUs: number): Policy {
  const period = periodAt(journal, account, timeUs);
  const terms = period && termsOf(journal.catalogs, period);
  const catalog = terms?.catalog ?? journal.catalogs.at(timeUs)?.catalog;
  const definitions = Object.entries((catalog?.document.meters ?? {}) as Record<string, JsonObject>);
  return {
    period: period ? { id: period.id, startUs: period.startUs, endUs: period.endUs } : null,
    budgeted: terms !== undefined && isBudgeted(terms),
    meters: Object.fromEntries(
      definitions.map(([name, definition]) => [
        name,
        { definition, charge: terms && chargePolicy(period, terms, name) },
      ]),
    ),
  };
}

export function isBudgeted({ plan, spendLimit }: Terms): boolean {
  return plan.spec.billingMode === "prepaid" || spendLimit !== undefined;
}

/** Of several charges on a meter, the least allowance holds, any one blocks, and the rates add up. */
export function chargePolicy(period: Period, terms: Terms, meter: string): ChargePolicy | undefined {
  const all = [...terms.plan.charges.values()].filter((charge) => charge.meter?.name === meter);
  if (all.length === 0) return undefined;
  const limited = all.filter((charge) => charge.enabled && !charge.spec.unlimited);
  const blocking = limited.filter((charge) => charge.overage === "block");
  const billed = limited.filter((charge) => billedPrices(charge).length > 0);
  const allowances = limited.map((charge) => allowanceOf(period, charge) ?? 0n);
  const faults = [
    ...blocking.map(({ name, groupBy }) => (groupBy.length > 0 ? `${name} blocks each group on its own` : undefined)),
    ...(isBudgeted(terms) ? billed.map(whyUnbounded) : []),
  ];
  return {
    enabled: all.some((charge) => charge.enabled),
    unlimited: limited.length === 0,
    allowance: formatDecimal(allowances.reduce(min, allowances[0] ?? 0n)),
    overage: blocking.length > 0 ? "block" : "bill",
    unitCost: billed.length > 0 ? formatDecimal(sumOf(billed, (charge) => atHighestRate(charge, ONE))) : undefined,
    unsupported: faults.find((fault) => fault !== undefined),
  };
}
