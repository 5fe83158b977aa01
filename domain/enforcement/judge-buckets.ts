import type { BudgetRule, BudgetSet } from "../budgets/index.js";
import { excerpt, type UsageEvent } from "../events/index.js";
import type { Group } from "../facts/index.js";
import { propertyOf } from "../metering/index.js";
import { type Decimal, formatDecimal, multiply, textOf } from "../values/index.js";
import { Denial } from "./denial.js";
import type { LeaseRequest, Scope } from "./lease.js";
import type { Grouping, Limits, MeterRule, MeterRules } from "./meter-rules.js";
import { type Usage, usageOf, type Work } from "./usage-of.js";

/** A policy, compiled. */
export interface Rulebook {
  readonly rules: MeterRules;
  readonly budgets: BudgetSet<BudgetRule> | undefined;
  readonly overdue?: boolean;
}

/** What some work says of its group. A property that is missing can still be given at the commit. */
export interface Naming {
  readonly grouping: Grouping;
  readonly group: Group;
  /** Equal for equal groups of one grouping. */
  readonly key: string;
  readonly isWhole: boolean;
}

/** Units that some work takes of one meter, and the scope of the lease that can hold them. */
export interface Demand extends Scope {
  readonly rule: MeterRule;
  readonly units: Decimal;
  readonly limits: Limits;
  /** Undefined where the meter has no groups, or the work says nothing of them. */
  readonly naming: Naming | undefined;
  /** Whether anything limits them. */
  readonly leased: boolean;
}

/**
 * Everything about a reservation that needs no lease and no quote. The demands include the other meters that its events
 * will feed, so that no limit can be passed by way of a sibling.
 */
export function judgeBuckets({ rules, budgets, overdue }: Rulebook, work: Work): Demand[] | Denial {
  if (overdue)
    return new Denial("invoiceOverdue", `An invoice for ${work.customer} is overdue`, work.amounts[0]?.meter);
  for (const { meter } of work.amounts) {
    const rule = rules.get(meter);
    if (rule === undefined) return new Denial("unknownMeter", `There is no meter ${meter}`, meter);
    if (rule.denial) return rule.denial;
  }
  const usage = usageOf(rules, work, "reserve");
  if (usage instanceof Denial) return usage;
  const demands = demandsOf(usage, budgets);
  for (const demand of demands) {
    const { unbounded, ungrouped } = demand.limits;
    if (unbounded) return unbounded;
    if (ungrouped && demand.rule.meter.additive && !demand.naming?.isWhole) return ungrouped;
    if (demand.rule.unitCost === null) return noPrice(demand);
  }
  return demands;
}

/** One for each meter that the events feed. A meter that is not additive has no units. */
export function demandsOf({ events, units }: Usage, all: Rulebook["budgets"]): Demand[] {
  const demands: Demand[] = [];
  let event: UsageEvent | undefined;
  let matching: readonly BudgetRule[] = [];
  let known: Naming | undefined;
  for (const [rule, total] of units) {
    const { meter, grouping } = rule;
    if (event?.type !== meter.spec.event) {
      event = events.find(({ type }) => type === meter.spec.event) as UsageEvent;
      if (all) matching = all.matching(event);
    }
    if (grouping && known?.grouping !== grouping) known = namingOf(grouping, event);
    const naming = grouping && known;
    let limits = rule.limits;
    let budgets: string[] | undefined;
    for (const budget of matching) {
      if (budget.meter === undefined ? !rule.billed : budget.meter !== meter.name) continue;
      if (budget.meter === undefined) limits = rule.underBudget;
      if (budgets) budgets.push(budget.name);
      else budgets = [budget.name];
    }
    const held = meter.additive && total > 0n ? total : 0n;
    const leased = held > 0n && (limits.leased || budgets !== undefined);
    const group = limits.leased ? naming?.group : undefined;
    demands.push({ rule, meter: meter.name, units: held, limits, naming, leased, group, budgets });
  }
  return demands;
}

function namingOf(grouping: Grouping, event: UsageEvent): Naming | undefined {
  let group: Group | undefined;
  let [key, isWhole] = ["", grouping.hasAll];
  for (const name of grouping.names) {
    const value = propertyOf(event, name);
    const text = textOf(value);
    if (value === undefined) isWhole = false;
    else group = { ...group, [name]: text };
    // No property holds a NUL.
    key += value === undefined ? "\0" : text === null ? "\0-" : `\0=${text}`;
  }
  return group && { grouping, group, key, isWhole };
}

/** Equal for the demands that one lease serves. */
export function scopeKey({ meter, group, naming, budgets }: Demand): string {
  const key = group ? meter + naming?.key : meter;
  return budgets ? `${key}\0+${budgets.length === 1 ? budgets[0] : budgets.join("\0")}` : key;
}

/** Whether units that are held in this scope are held at the demand's price or more, and against just its budgets. */
export function isWithin({ group, budgets }: Demand, scope: Scope): boolean {
  for (const name in scope.group) if (group?.[name] !== scope.group[name]) return false;
  return (
    budgets?.length === scope.budgets?.length && (budgets?.every((name, at) => name === scope.budgets?.[at]) ?? true)
  );
}

/** The demands, as a request for another bucket of their call names them. */
export function asOthers(demands: readonly Demand[]): LeaseRequest["others"] {
  return demands
    .filter(({ leased }) => leased)
    .map(({ meter, group, budgets, units }) => ({ meter, group, budgets, units: formatDecimal(units) }));
}

export function estimatedCost({ units }: Demand, included: Decimal, unitCost: Decimal): Decimal {
  return unitCost === 0n || units === included ? 0n : multiply(units - included, unitCost);
}

export function noPrice({ meter, naming }: Demand): Denial {
  const values = Object.entries(naming?.group ?? {}).map(([name, value]) => `${name} ${excerpt(value)}`);
  return new Denial("noPrice", `${meter} has no price ${naming ? `for ${values.join(", ")}` : "at this time"}`, meter);
}

export function noPlan(customer: string, meter: string | undefined): Denial {
  return new Denial("noPlan", `${customer} has no subscription at this time, and there is no default plan`, meter);
}
