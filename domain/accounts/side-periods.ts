import { advanceFees } from "../billing/index.js";
import { derivedId } from "../values/index.js";
import type { Account } from "./account.js";
import type { Journal } from "./journal.js";
import { type Period, termsOf, UNTOUCHED } from "./period.js";

/** All that tells one period with no terms from another. */
export type PeriodSeed = Pick<
  Period,
  | "id"
  | "kind"
  | "cycleId"
  | "currency"
  | "startUs"
  | "endUs"
  | "timezone"
  | "catalogVersion"
  | "payer"
  | "closesByItself"
>;

export function seedOf(period: Period): PeriodSeed {
  const { id, kind, cycleId, currency, startUs, endUs, timezone, catalogVersion, payer, closesByItself } = period;
  return { id, kind, cycleId, currency, startUs, endUs, timezone, catalogVersion, payer, closesByItself };
}

/** The account's period with this id, or a new one that has no terms and nothing to invoice yet. */
export function periodWithoutTerms(account: Account, seed: PeriodSeed): Period {
  let period = account.periods.find(({ id }) => id === seed.id);
  if (period === undefined) {
    period = {
      ...UNTOUCHED,
      ...seed,
      account,
      subscriptionId: null,
      planId: null,
      threshold: null,
      dueAtStart: seed.kind !== "cycle",
      free: true,
      invoiced: false,
      pin: null,
      revision: 0,
      retired: true,
      lines: new Map(),
      terms: undefined,
    };
    account.periods.push(period);
  }
  return period;
}

/** An open period has something to invoice besides its cycle, or no longer has. */
export function setOwes(journal: Journal, period: Period, owes: boolean): void {
  if (period.closedUs !== null || period.owes === owes) return;
  period.owes = owes;
  period.invoiced = owes || !period.free || (period.invoiced && period.carriedFacts > 0);
  journal.periods.add(period);
}

/** The advance and threshold invoices that a cycle deducts. */
export function sidesOf({ id, account }: Period): Period[] {
  return account.periods.filter(({ cycleId }) => cycleId === id);
}

function hasAdvanceFees({ catalogs }: Journal, cycle: Period): boolean {
  return !cycle.retired && cycle.closedUs === null && advanceFees(termsOf(catalogs, cycle)).length > 0;
}

/** Gives an open cycle the advance invoice that its terms call for. */
export function openAdvance(journal: Journal, cycle: Period): void {
  if (!hasAdvanceFees(journal, cycle)) return;
  const seed: PeriodSeed = { ...seedOf(cycle), id: derivedId("advance", cycle.id), kind: "advance", cycleId: cycle.id };
  setOwes(journal, periodWithoutTerms(cycle.account, seed), true);
}

/** After a change to a cycle. An advance invoice that is not final yet goes if the fee does. */
export function followCycle(journal: Journal, cycle: Period): void {
  for (const side of sidesOf(cycle)) {
    side.endUs = cycle.endUs;
    journal.periods.add(side);
    if (side.closedUs !== null) continue;
    side.payer = cycle.payer;
    side.closesByItself ||= cycle.closesByItself;
    if (side.kind === "advance") setOwes(journal, side, hasAdvanceFees(journal, cycle));
  }
}
