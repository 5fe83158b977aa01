import { type Account, isSection, type Journal, type Period } from "../../domain/accounts/index.js";
import { type Dealings, type Settlement, Settler } from "../../domain/contracts/index.js";
import { billedFactCount, billsOf, type CloseScope, closeInOrder, withSides } from "../../domain/invoicing/index.js";
import { formatInstant, grouped, MeterlineError } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import { insertRows } from "../../infra/db/rows.js";
import { changeAccounts } from "../accounts/index.js";
import { thawing } from "../archive/index.js";
import { loadDealings, recordSettlements } from "../contracts/index.js";
import type { Facilities, Needs } from "../needs.js";
import { type Check, checkBooks, involvedBy, isDamaged, stateOf } from "./check-books.js";
import { closeMembers } from "./close-members.js";
import { readSections } from "./drafts.js";
import { type DuePeriod, stillDue } from "./due-periods.js";
import type { InvoiceRef } from "./invoices.js";
import { mendBooks } from "./mend-books.js";

const MAX_ATTEMPTS = 4;

/**
 * Settles the periods from their stored events, outside any lock, and closes those that are still due under their
 * accounts' locks. The caller has seen the rater and the event sink pass a barrier that it read after fixing the scope.
 */
export async function closePeriods(runtime: Facilities, scope: CloseScope, refs: readonly InvoiceRef[]): Promise<void> {
  await closeMembers(runtime, scope, refs, closeOwn);
  await closeOwn(runtime, scope, refs);
}

async function closeOwn(runtime: Facilities, scope: CloseScope, refs: readonly InvoiceRef[]): Promise<void> {
  let rest = refs;
  for (let attempt = 1; rest.length > 0; attempt++) {
    if (attempt > MAX_ATTEMPTS) {
      throw new MeterlineError("unavailable", `The books of ${rest[0]?.customer} keep changing while they are checked`);
    }
    const checks = await thawing(runtime, () => checkBooks(runtime, rest));
    const again = await closeChecked(
      runtime,
      scope,
      checks.filter((check) => !isDamaged(check)),
      attempt === MAX_ATTEMPTS,
    );
    for (const check of checks.filter(isDamaged)) {
      await thawing(runtime, () => mendBooks(runtime, check));
      again.add(check.customer);
    }
    rest = rest.filter(({ customer }) => again.has(customer));
  }
}

/** In one transaction. Returns the customers whose check no longer holds. */
async function closeChecked(
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
  scope: CloseScope,
  checks: readonly Check[],
  isLast: boolean,
): Promise<Set<string>> {
  const [first] = checks;
  if (first === undefined) return new Set();
  const needs = new Map(checks.map(({ customer, fromUs }) => [customer, fromUs]));
  return runtime.db.transaction((tx) =>
    changeAccounts(
      runtime,
      tx,
      { customers: [...needs.keys()], fromUs: needs, limits: first.limits },
      async (journal, accounts) => {
        const due = grouped(await stillDue(tx, scope, [...first.wanted]), ({ customer }) => customer);
        const own = checks
          .filter(({ customer }) => due.has(customer))
          .map((check) => {
            const account = accounts.get(check.customer) as Account;
            return { check, account, involved: involvedBy(check, account) };
          });
        const all = await loadDealings(tx, new Map(own.map(({ account, involved }) => [account, involved])));
        const outdated = new Set<string>();
        const closed: Period[] = [];
        const settlements = new Map<Period, Settlement>();
        for (const { check, account, involved } of own) {
          const { sections, waiting } = await readSections(journal.catalogs, tx, account.settles ? involved : [], []);
          const loaded = all.get(account);
          const dealings = loaded && { ...loaded, ...check.prepared, sections };
          const ready = (due.get(check.customer) ?? []).filter(({ id }) => !waiting.has(id));
          const result = closeAccount(journal, account, { ...check, dealings }, ready, isLast);
          if (result === undefined) outdated.add(check.customer);
          for (const [period, settlement] of result ?? []) {
            closed.push(period);
            if (settlement) settlements.set(period, settlement);
          }
        }
        await recordSettlements(tx, settlements, scope.host?.id);
        const invoiced = closed.filter((period) => period.invoiced && !isSection(period));
        await insertRows(tx, "awaited_invoices", invoiced, {
          id: ["uuid", (period) => period.id],
          customer: ["text", (period) => period.account.customer],
          start_at: ["timestamptz", (period) => formatInstant(period.startUs)],
          fact_count: ["bigint", billedFactCount],
        });
        const ids = closed.map(({ id }) => id);
        await builder(tx).deleteFrom("finalize_requests").where("period_id", "=", anyOf(ids)).execute();
        return outdated;
      },
    ),
  );
}

/** Returns the periods that it closed, or undefined where the account must be checked again. */
function closeAccount(
  journal: Journal,
  account: Account,
  check: Check & { readonly dealings: Dealings | undefined },
  due: readonly DuePeriod[],
  isLast: boolean,
): (readonly [Period, Settlement | undefined])[] | undefined {
  const involved = involvedBy(check, account);
  const { terms, flow } = stateOf(journal.catalogs, account, involved);
  if (terms !== check.state.terms) return undefined;
  const bills = billsOf(journal.catalogs, account, involved, check.paid);
  // Usage that keeps coming after the barrier must not keep a period open. In the end it is paid as late usage is.
  if (flow !== check.state.flow && !isLast && [...bills.values()].some(({ dependsOnOrder }) => dependsOnOrder))
    return undefined;

  const closing = due.flatMap(({ id, requested }) => {
    const period = involved.find((each) => each.id === id) as Period;
    period.held = check.held.get(id) ?? null;
    journal.periods.add(period);
    return requested || period.held === null || !period.invoiced ? period : [];
  });
  const settlements = check.dealings && new Settler(journal.catalogs, account, bills, check.dealings).settlements;
  const all = withSides(closing);
  closeInOrder(journal, all, bills, settlements);
  return all.map((period) => [period, settlements?.get(period)]);
}
