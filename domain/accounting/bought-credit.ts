import type { Grant } from "../accounts/index.js";
import { type Decimal, divideHalfEven, grouped, type Interval, roundMoney, sumOf } from "../values/index.js";
import type { Books } from "./books.js";
import type { Covered } from "./covered-days.js";
import { released } from "./deferred.js";
import type { Heading, Posting } from "./posting.js";
import { type PartOf, partOn } from "./revenue-part.js";
import type { Source } from "./sources.js";
import { Spreader } from "./spread.js";

function isBought({ paid, amount }: Grant): boolean {
  return (paid ?? 0n) > 0n && amount > 0n;
}

/** Whether the books need its own draws: it earns revenue, or may pay for other usage than the earliest. */
export function isFollowed(grant: Grant): boolean {
  const isDated = grant.periodId === null && (grant.startUs ?? grant.expiresUs) !== null;
  return isBought(grant) || isDated || grant.charges !== null || grant.where !== null;
}

/**
 * A `credit` line takes all that grants paid off revenue. A bought grant gives back what was paid for that share of it,
 * so free credit and bonuses earn nothing. It is in the books of whoever bought it.
 */
export function boughtCreditPostings(
  books: Books,
  sources: ReadonlyMap<string, Source>,
  covered: ReadonlyMap<string, Covered>,
  { window, nowUs, partOf }: { window: Interval; nowUs: number; partOf: PartOf },
): Posting[] {
  const keyOf = ({ customer, id }: Pick<Grant, "customer" | "id">): string => `${customer}\0${id}`;
  const purchases = new Map(books.items.flatMap((item) => (item.kind === "grant" ? [[keyOf(item), item.period]] : [])));
  const periodsOf = grouped(books.periods, ({ customer }) => customer);
  return books.grants.flatMap((grant) => {
    const { customer, currency, createdUs, startUs, expiresUs, revokedUs } = grant;
    const purchase = purchases.get(keyOf(grant));
    if (!isBought(grant) || (purchase?.payer ?? customer) !== books.customer) return [];
    const price = roundMoney(grant.paid as Decimal, currency);
    const spreader = new Spreader(currency, window);
    const heading: Heading = { currency, invoice: purchase?.id ?? null, cause: "grant" };
    // One that is entered with a date in the past is history, and was bought by then.
    const paidUs = Math.min(createdUs, startUs ?? Infinity, expiresUs ?? Infinity);
    const billedUs = purchase ? books.billedUs.get(purchase.id) : paidUs;
    const postings: Posting[] = [];
    if (!purchase) postings.push({ ...heading, atUs: paidUs, debit: "cash", credit: "deferred", amount: price });

    let [used, rest] = [0n, price];
    for (const period of periodsOf.get(customer) ?? []) {
      const drawn = sumOf(period.draws, ({ grantId, amount }) => (grantId === grant.id ? amount : 0n));
      if (!drawn) continue;
      used += drawn;
      const value = rest - (price - roundMoney(divideHalfEven(price * used, grant.amount), currency));
      rest -= value;
      const source = sources.get(period.id);
      const days = covered.get(period.id)?.grants.get(grant.id) ?? [];
      const shares = spreader.overCovered(value, days, source?.span ?? period);
      const [line] = source?.lines.get("credit") ?? [];
      const part = partOn("boughtCredit", line && partOf(line, null));
      const earning: Heading = { currency, invoice: source?.invoice ?? null, cause: "earned", part };
      postings.push(...released(earning, shares, "revenue", billedUs));
    }

    if (revokedUs !== null && revokedUs < (expiresUs ?? Infinity)) {
      const part = partOn("boughtCredit", { plan: null, shownOn: heading.invoice });
      const revocation: Heading = { ...heading, cause: "revocation", part };
      // What was invoiced is given back by a credit note, which lowers revenue.
      if (purchase) postings.push(...released(revocation, [{ dayUs: revokedUs, amount: rest }], "revenue", billedUs));
      else postings.push({ ...revocation, atUs: revokedUs, debit: "deferred", credit: "cash", amount: rest });
    } else if (expiresUs !== null && expiresUs <= nowUs) {
      const shares = [{ dayUs: expiresUs, amount: rest }];
      postings.push(...released({ ...heading, cause: "expiry" }, shares, "expiredCredit", billedUs));
    }
    return postings;
  });
}
