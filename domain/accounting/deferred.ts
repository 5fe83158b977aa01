import type { Books } from "./books.js";
import type { Heading, LedgerAccount, Posting } from "./posting.js";
import type { Share } from "./spread.js";

/** Money that was billed ahead settles what is earned: on that day, or when it is billed if that is later. */
export function applied(heading: Heading, shares: readonly Share[], billedUs: number | undefined): Posting[] {
  if (billedUs === undefined) return [];
  return shares.map(({ dayUs, amount }) => {
    return { ...heading, atUs: Math.max(dayUs, billedUs), debit: "deferred", credit: "unbilled", amount };
  });
}

export function earned(heading: Heading, shares: readonly Share[], credit: LedgerAccount): Posting[] {
  return shares.map(({ dayUs, amount }) => ({ ...heading, atUs: dayUs, debit: "unbilled", credit, amount }));
}

/** Income from money that was billed ahead. */
export function released(
  heading: Heading,
  shares: readonly Share[],
  credit: LedgerAccount,
  billedUs: number | undefined,
): Posting[] {
  return [...earned(heading, shares, credit), ...applied(heading, shares, billedUs)];
}

/** By the id of each of the customer's prepaid commitments: the invoice that sells it. */
export function commitmentInvoices({ customer, items }: Books): Map<string, string> {
  const own = items.filter((item) => item.kind === "commitment" && item.customer === customer);
  return new Map(own.map(({ id, period }) => [id, period.id]));
}

/** What rolls over stays deferred. */
export function lapsePostings(books: Books): Posting[] {
  const invoices = commitmentInvoices(books);
  return books.commitments.flatMap(({ commitment: { id, currency, endUs }, rest }) => {
    const invoice = invoices.get(id);
    if (invoice === undefined) return [];
    const shares = [{ dayUs: endUs, amount: rest }];
    return released({ currency, invoice, cause: "expiry" }, shares, "expiredCredit", books.billedUs.get(invoice));
  });
}
