import {
  CycleEvents,
  type EventPass,
  type Series,
  type Terms,
  talliesOf,
  type Usage,
  valueGroup,
} from "../billing/index.js";
import { type Decimal, sumOf } from "../values/index.js";
import type { Budget } from "./budget.js";
import type { BudgetSet } from "./budget-set.js";
import type { BudgetUsage } from "./budget-usage.js";

export function countsMoney({ all }: BudgetSet<Budget>): boolean {
  return all.some(({ meter }) => meter === undefined);
}

/** Counts stored events as the rater counts new ones. For money, the pass must begin at the cycle's start. */
export async function recount(
  into: BudgetUsage,
  budgets: BudgetSet<Budget>,
  terms: Terms,
  pass: EventPass,
): Promise<void> {
  await pass(({ event }) => into.addUnits(budgets, terms, event), false);
  if (!countsMoney(budgets)) return;

  /** Set while an event that some budget counts is measured. */
  let fed: { series: Series; usage: Usage; before: Decimal }[] | undefined;
  const watched: EventPass = (visit, inOrder) =>
    pass((stored) => {
      fed = budgets.matching(stored.event).length > 0 ? [] : undefined;
      visit(stored);
      const changes = fed?.map(({ series, usage, before }) => ({
        scope: { charge: series.run.name, group: series.group },
        change: { cost: costOf(series, usage) - before },
      }));
      if (changes) into.addCost(budgets, terms, stored.event, changes);
    }, inOrder);
  await new CycleEvents(terms, watched).measure((series, _, usage) => {
    if (series.run.gauge === undefined) fed?.push({ series, usage, before: costOf(series, usage) });
  });
}

/** A group with no event has emitted nothing, not even what is due at zero. */
function costOf(series: Series, usage: Usage): Decimal {
  const tallies = talliesOf(series, usage);
  if (!tallies.some((tally) => tally?.count)) return 0n;
  return sumOf(valueGroup(series.run, series.parts, tallies), ({ cost }) => cost);
}
