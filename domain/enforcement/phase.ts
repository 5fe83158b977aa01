import { type Account, type Journal, type Period, periodAt, termsOf } from "../accounts/index.js";
import type { AddOn, Stretch, Terms } from "../billing/index.js";
import type { Plan } from "../catalog/index.js";
import { derivedId, digest, type Interval, textOf } from "../values/index.js";

/** A stretch of a cycle, cut at the dates of its prices. No policy or lease reaches past its phase. */
export interface Phase extends Stretch {
  readonly period: Period;
  readonly terms: Terms;
}

/** Undefined where no plan covers the time. */
export function phaseAt(journal: Journal, account: Account, timeUs: number): Phase | undefined {
  const period = periodAt(journal, account, timeUs);
  if (period === undefined) return undefined;
  const terms = termsOf(journal.catalogs, period);
  const stretch = terms.at(timeUs);
  const dates = datesOf(stretch.plan);
  const fromUs = Math.max(stretch.fromUs, dates.findLast((us) => us <= timeUs) ?? -Infinity);
  const toUs = Math.min(stretch.toUs, dates.find((us) => us > timeUs) ?? Infinity);
  return { ...stretch, fromUs, toUs, period, terms };
}

/** It changes with the terms and the budgets, so a node that names an old one learns that its policy is out of date. */
export function phaseId({ period, fromUs, plan, catalogVersion, subscription, addOns }: Phase): string {
  const counters = period.account.budgets?.all.map(({ counter }) => counter) ?? [];
  const negotiated = textOf(subscription?.negotiated) ?? "";
  return derivedId(
    "phase",
    period.id,
    fromUs,
    plan.name,
    catalogVersion,
    negotiated,
    ...counters,
    ...addOns.map(addOnText),
  );
}

/** Equal for phases that have the same prices, whoever the customer is. */
export function pricingId(phase: Phase): string {
  const { terms, period, fromUs, plan, catalogVersion, subscription, discounts, inTrial, addOns } = phase;
  const versions = [catalogVersion, terms.catalogs.at(fromUs)?.version, period.pin?.atUs];
  const dateUs = datesOf(plan).findLast((us) => us <= fromUs);
  const agreed = [
    plan.name,
    subscription?.negotiated,
    discounts.map(({ until }) => until),
    inTrial,
    addOns.map(addOnText),
  ];
  return digest(JSON.stringify([versions, dateUs, agreed]));
}

function addOnText({ subscription: { plan, negotiated, startUs } }: AddOn): string {
  return JSON.stringify([plan, negotiated, startUs]);
}

/** The phases that have some of the interval, in order. */
export function phasesOver(journal: Journal, account: Account, { fromUs, toUs }: Interval): Phase[] {
  const phases: Phase[] = [];
  for (let timeUs = fromUs; timeUs < toUs; ) {
    const phase = phaseAt(journal, account, timeUs);
    if (phase) phases.push(phase);
    const starts = account.subscriptions.map(({ startUs }) => startUs).filter((us) => us > timeUs);
    timeUs = phase?.toUs ?? Math.min(...starts);
  }
  return phases;
}

export function isBudgeted({ plan, spendLimit }: Stretch): boolean {
  return plan.spec.billingMode === "prepaid" || spendLimit !== undefined;
}

const datesByPlan = new WeakMap<Plan, readonly number[]>();

/** In order. */
export function datesOf(plan: Plan): readonly number[] {
  let dates = datesByPlan.get(plan);
  if (dates === undefined) {
    dates = [...new Set([...plan.charges.values()].flatMap((charge) => charge.dates))].sort((a, b) => a - b);
    datesByPlan.set(plan, dates);
  }
  return dates;
}
