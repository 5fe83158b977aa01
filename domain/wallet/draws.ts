import type { Journal } from "../accounts/journal.js";
import type { Draw, Line } from "../accounts/line.js";
import { type Decimal, min, sumOf } from "../values/decimal.js";
import { invariant } from "../values/error.js";
import { type Grant, mayPay } from "./grant.js";

/** One wallet transaction: a debit, or a refund when it is negative. */
export type Movement = Readonly<Draw>;

export function drawnBy(line: Line): Decimal {
  return sumOf(line.draws, (entry) => entry.amount);
}

/** Pays up to `wanted` of a line's cost from those grants that may pay for it and that `usable` accepts. */
export function draw(journal: Journal, line: Line, wanted: Decimal, usable: (grant: Grant) => boolean): Movement[] {
  const movements: Movement[] = [];
  let rest = wanted;
  for (const grant of line.period.account.grants) {
    if (rest <= 0n) break;
    if (grant.used >= grant.amount || !mayPay(grant, line.period, line.charge ?? "") || !usable(grant)) continue;
    const amount = min(rest, grant.amount - grant.used);
    rest -= amount;
    grant.used += amount;
    journal.grants.add(grant);
    // One entry a grant, the last drawn on last, keeps a line's state small when events alternate between grants.
    const index = line.draws.findIndex(({ grantId }) => grantId === grant.id);
    const earlier = index < 0 ? 0n : (line.draws.splice(index, 1)[0] as Draw).amount;
    line.draws.push({ grantId: grant.id, amount: earlier + amount });
    movements.push({ grantId: grant.id, amount });
  }
  return movements;
}

/** Gives back this much of what the line has drawn, newest first. */
export function refund(journal: Journal, line: Line, total: Decimal): Movement[] {
  const movements: Movement[] = [];
  for (let rest = total; rest > 0n; ) {
    const newest = line.draws.at(-1);
    const grant = line.period.account.grants.find(({ id }) => id === newest?.grantId);
    invariant(newest && grant, "a refund is of what was drawn, to a grant of the account");
    const amount = min(rest, newest.amount);
    rest -= amount;
    grant.used -= amount;
    journal.grants.add(grant);
    newest.amount -= amount;
    if (newest.amount === 0n) line.draws.pop();
    movements.push({ grantId: grant.id, amount: -amount });
  }
  return movements;
}
