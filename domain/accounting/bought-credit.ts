import type { Grant } from "../accounts/index.js";
import { type Decimal, divideHalfEven, type Interval, roundMoney, sumOf } from "../values/index.js";
import type { Books } from "./books.js";
import { type Earnings, released } from "./earnings.js";
import type { Heading, Posting } from "./posting.js";
import { byDay, Spreader } from "./spread.js";

export function isBought({ paid, amount }: Grant): boolean {
  return (paid ?? 0n) > 0n && amount > 0n;
}

/**
 * A `credit` line takes all that grants paid off revenue. A bought grant gives back what was paid for that share of it,
 * so free credit and bonuses earn nothing.
 */
export function boughtCreditPostings(books: Books, { usage }: Earnings, window: Interval, nowUs: number): Posting[] {
  const ranks = new Map(books.grants.map(({ id }, rank) => [id, rank]));
  return books.grants.flatMap((grant, rank) => {
    if (!isBought(grant)) return [];
    const { currency, createdUs, startUs, expiresUs, revokedUs } = grant;
    const price = roundMoney(grant.paid as Decimal, currency);
    const spreader = new Spreader(currency, window);
    // One that is entered with a date in the past is history, and was bought by then.
    const boughtUs = Math.min(createdUs, startUs ?? Infinity, expiresUs ?? Infinity);
    const heading: Heading = { currency, invoice: null, cause: "grant" };
    const postings: Posting[] = [{ ...heading, atUs: boughtUs, debit: "cash", credit: "deferred", amount: price }];

    let [used, earned] = [0n, 0n];
    for (const period of books.periods) {
      const drawn = period.customer === books.customer ? period.draws.get(grant.id) : undefined;
      if (!drawn) continue;
      used += drawn;
      const value = roundMoney(divideHalfEven(price * used, grant.amount), currency) - earned;
      earned += value;
      const days = usage.get(period.id) ?? byDay(period.days.map(({ dayUs, cost }) => ({ dayUs, amount: cost })));
      const before = sumOf(period.draws, ([id, amount]) => ((ranks.get(id) ?? rank) < rank ? amount : 0n));
      const shares = spreader.overEarliest(value, drawn, before, days, period);
      const invoice = usage.has(period.id) ? period.id : null;
      postings.push(...released({ currency, invoice, cause: "earned" }, shares, "revenue", boughtUs));
    }

    const rest = price - earned;
    if (revokedUs !== null && revokedUs < (expiresUs ?? Infinity)) {
      postings.push({
        ...heading,
        cause: "revocation",
        atUs: revokedUs,
        debit: "deferred",
        credit: "cash",
        amount: rest,
      });
    } else if (expiresUs !== null && expiresUs <= nowUs) {
      const shares = [{ dayUs: expiresUs, amount: rest }];
      postings.push(...released({ ...heading, cause: "expiry" }, shares, "expiredCredit", boughtUs));
    }
    return postings;
  });
}
