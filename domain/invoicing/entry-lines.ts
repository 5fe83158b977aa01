import type { Period } from "../accounts/index.js";
import { isEntry, NO_GROUP } from "../billing/index.js";
import type { Item } from "../contracts/index.js";
import { compareText, formatInstant } from "../values/index.js";
import type { Corrected, InvoiceLine } from "./invoice.js";
import { once } from "./invoice-lines.js";
import { byLine, type LineScope, type LineTotal } from "./line-total.js";

const ORDER = ["advance", "item", "absorbs", "grant", "commitment", "deducts"];

/**
 * An invoice's entries, from its own totals: those that add to what it charges, and those that settle it. What moves a
 * total between a member and its payer is not shown, since the member's own lines are.
 */
export function entryLines(
  period: Period,
  totals: readonly LineTotal[],
  items: readonly Item[],
): { charging: InvoiceLine[]; settling: InvoiceLine[] } {
  const shown = [...byLine(totals.filter(({ scope }) => isEntry(scope.lineKind, scope.group)))]
    .map(([id, total]) => ({ id, total, what: Object.entries(total.scope.group)[0] as [string, string] }))
    .filter(({ what: [name] }) => ORDER.includes(name))
    .sort(({ what: a }, { what: b }) => ORDER.indexOf(a[0]) - ORDER.indexOf(b[0]) || compareText(a[1], b[1]))
    .map(({ id, total: { scope, cost, credit }, what: [name] }) => {
      const { lineKind, charge } = scope;
      const named = { id, kind: lineKind ?? "fee", charge, meter: null, group: NO_GROUP };
      const { description, ...references } = detailsOf(period, scope, items);
      const line: InvoiceLine = { ...named, description, ...once(cost - credit, period.currency), ...references };
      return { line, charges: name === "advance" || name === "item" || lineKind === "trueUp" };
    });
  return {
    charging: shown.flatMap(({ line, charges }) => (charges ? line : [])),
    settling: shown.flatMap(({ line, charges }) => (charges ? [] : line)),
  };
}

type Details = Pick<InvoiceLine, "description" | "deducts" | "commitment" | "corrects">;

function detailsOf({ id }: Period, { lineKind, charge, group }: LineScope, items: readonly Item[]): Details {
  const { advance, item, absorbs, grant, commitment, deducts } = group;
  if (advance) return { description: charge === null ? "Fee in advance" : `Fee for ${charge} in advance` };
  if (grant) return { description: `Credit ${grant}, for other customers in the account tree` };
  if (deducts)
    return { description: lineKind === "fee" ? "Fees invoiced in advance" : "Usage invoiced already", deducts };
  if (commitment) {
    const what = lineKind === "trueUp" ? "True-up to the commitment" : "Paid from the commitment";
    return { description: `${what} ${commitment}`, commitment };
  }
  if (absorbs) {
    const note = items.find((each) => each.kind === "creditNote" && each.id === absorbs) as Item;
    return { description: `Credited already by the credit note ${absorbs}`, corrects: correctedBy(note) };
  }
  const { kind, description, note } = items.find((each) => each.period.id === id && each.id === item) as Item;
  const bought = kind === "commitment" ? item : note?.takesBack?.commitment;
  return { description, ...(bought && { commitment: bought }) };
}

/** A credit note has the period of the invoice that it corrects. */
export function correctedBy({ note, period }: Item): Corrected {
  return { invoiceId: note?.invoiceId as string, ...shownPeriod(period) };
}

/** An invoice for one moment is stored as a microsecond long, so that it is found by time. */
export function shownPeriod({ startUs, endUs }: Pick<Period, "startUs" | "endUs">): Omit<Corrected, "invoiceId"> {
  return { periodStart: formatInstant(startUs), periodEnd: formatInstant(endUs === startUs + 1 ? startUs : endUs) };
}
