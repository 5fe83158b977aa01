import type { Decimal, Interval } from "../values/index.js";
import type { BookedInvoice, Books } from "./books.js";
import type { Heading, Posting } from "./posting.js";
import { noteOn } from "./revenue-part.js";
import { Spreader } from "./spread.js";

/** An issued credit note lowers revenue. These postings move what of that was not earned yet, or is corrected later. */
export function creditNotePostings({ invoices, sections, items }: Books, window: Interval): Posting[] {
  const byId = new Map(invoices.map((invoice) => [invoice.id, invoice]));
  const takenBack = new Map(items.map(({ period, note }) => [period.id, note?.takesBack?.amount ?? 0n]));

  /** What is given back of a fee for time that is still to come lowers the revenue of that time. */
  function unearnedFee(heading: Heading, amount: Decimal, atUs: number, against: string | undefined): Posting[] {
    const invoice = byId.get(against ?? "");
    if (invoice?.kind !== "advance" || !invoice.lines.some(({ kind }) => kind === "fee")) return [];
    const later = new Spreader(heading.currency, window)
      .overTime(amount, invoice.span)
      .filter(({ dayUs }) => dayUs > atUs);
    return later.flatMap(({ dayUs, amount: share }): Posting[] => [
      { ...heading, atUs, debit: "revenue", credit: "deferred", amount: share },
      { ...heading, cause: "earned", atUs: dayUs, debit: "deferred", credit: "revenue", amount: share },
    ]);
  }

  const latest = new Map<string | undefined, { id: string; atUs: number }>();
  const own = invoices.flatMap(({ id, kind, currency, issuedUs: atUs, total, against }): Posting[] => {
    if (kind !== "creditNote" || atUs === undefined) return [];
    if (atUs > (latest.get(against)?.atUs ?? 0)) latest.set(against, { id, atUs });
    const heading: Heading = { currency, invoice: id, cause: "invoice", part: noteOn(id, byId) };
    return [
      { ...heading, atUs, debit: "deferred", credit: "revenue", amount: takenBack.get(id) ?? 0n },
      ...unearnedFee(heading, total, atUs, against),
    ];
  });

  // Where a correction shows that the money was never earned, it takes the note's place.
  const offsetsOn = ({ kind, currency, lines }: BookedInvoice, isSection: boolean): Posting[] =>
    lines.flatMap(({ kind: lineKind, customer, period, amount }): Posting[] => {
      if (kind !== "cycle" || lineKind !== "creditNote" || (customer !== undefined) !== isSection) return [];
      const { id, atUs } = latest.get(period.id) ?? { id: period.id, atUs: period.fromUs };
      const heading: Heading = { currency, invoice: id, cause: "earned", part: noteOn(id, byId) };
      return [
        { ...heading, atUs, debit: "unbilled", credit: "revenue", amount },
        ...unearnedFee(heading, amount, atUs, period.id),
      ];
    });
  return [
    ...own,
    ...invoices.flatMap((invoice) => offsetsOn(invoice, false)),
    ...sections.flatMap((section) => offsetsOn(section, true)),
  ];
}
