import {
  type Decimal,
  decimal,
  divideHalfEven,
  formatMoney,
  grouped,
  ONE,
  roundMoney,
  sumOf,
} from "../values/index.js";
import type { Invoice, InvoiceLine } from "./invoice.js";
import type { LegalInvoice, Tax, Taxation, TaxGroup, TaxRate } from "./legal-invoice.js";

export type Taxed = Pick<LegalInvoice, "taxGroups" | "taxes" | "totalWithTax">;

/** What a later invoice needs to know of one that it corrects. */
export interface EarlierInvoice extends Pick<LegalInvoice, "buyer" | "taxGroups" | "total"> {
  /** What its credit notes have taken off so far, before tax. Not negative. */
  readonly credited: Decimal;
}

/** The invoice at whose rates a line is taxed, where that is not its own. */
export function earlierIdOf({ corrects, deducts }: InvoiceLine): string | undefined {
  return corrects?.invoiceId ?? deducts;
}

const groupsByLine = new WeakMap<object, ReadonlyMap<string, TaxGroup>>();

/** The group that a line is taxed in. With no line, the invoice's own. */
export function taxGroupOf({ taxGroups }: Pick<Taxed, "taxGroups">, line?: Pick<InvoiceLine, "id">): TaxGroup {
  if (!groupsByLine.has(taxGroups)) {
    const listed = taxGroups.flatMap((group) => (group.lineIds ?? []).map((id) => [id, group] as const));
    groupsByLine.set(taxGroups, new Map(listed));
  }
  return groupsByLine.get(taxGroups)?.get(line?.id ?? "") ?? (taxGroups[0] as TaxGroup);
}

/** What a credit note takes off the invoice that it names, before tax. */
export function creditedBy({ corrects, lines }: Invoice): Decimal {
  const own = lines.filter((line) => (earlierIdOf(line) ?? corrects?.invoiceId) === corrects?.invoiceId);
  return -sumOf(own, ({ amount }) => decimal(amount));
}

/** Whether its groups each have a share of every line, as a credit note's against several groups do. */
export function sharesLines({ taxGroups }: Pick<Taxed, "taxGroups">): boolean {
  return taxGroups.length > 1 && taxGroups[1]?.lineIds === undefined;
}

/** The rounded tax on a subtotal. */
export function taxOn(base: Decimal, percent: string, currency: string): Decimal {
  return roundMoney(divideHalfEven(base * decimal(percent), 100n * ONE), currency);
}

/** A line that corrects or takes off an earlier invoice is taxed as that one was, and every other as `own` says. */
export function taxInvoice(invoice: Invoice, own: Taxation, earlier: ReadonlyMap<string, EarlierInvoice>): Taxed {
  const { currency, lines } = invoice;
  const against = invoice.corrects && earlier.get(invoice.corrects.invoiceId);
  // A cancellation's note has lines that say what they correct, which may be several invoices, or one's own lines only.
  const named = new Set(lines.flatMap((line) => earlierIdOf(line) ?? []));
  if (against && (named.size === 0 || (named.size === 1 && against.taxGroups.length === 1))) {
    return taxCreditNote(invoice, against);
  }

  const groups = new Map([[keyOf(own), { taxation: own, lines: [] as InvoiceLine[] }]]);
  for (const [id, some] of grouped(lines, earlierIdOf)) {
    const taxation = (id === undefined ? undefined : earlier.get(id)?.taxGroups[0]) ?? own;
    const group = groups.get(keyOf(taxation)) ?? { taxation, lines: [] };
    groups.set(keyOf(taxation), { ...group, lines: group.lines.concat(some) });
  }
  const taxGroups = [...groups.values()].map(({ taxation, lines: some }, index) => ({
    ...groupOf(
      taxation,
      sumOf(some, ({ amount }) => decimal(amount)),
      currency,
    ),
    ...(index > 0 && { lineIds: some.map(({ id }) => id) }),
  }));
  const used = lines.length > 0 && groups.get(keyOf(own))?.lines.length === 0 ? taxGroups.slice(1) : taxGroups;
  return withTotal(invoice, taxGroups, taxesOf(used, currency));
}

/**
 * It reverses the tax on all that has been credited with it, less that on what was credited before it. So rounding does
 * not build up, and credit notes that add up to the invoice reverse exactly what it charged.
 */
function taxCreditNote(note: Invoice, against: EarlierInvoice): Taxed {
  const { currency } = note;
  const before = creditedGroups(against, against.credited, currency);
  const after = creditedGroups(against, against.credited - decimal(note.total), currency);
  const less = (a: string, b = "0"): string => formatMoney(decimal(a) - decimal(b), currency);
  const reversed = taxesOf(after, currency);
  return withTotal(
    note,
    before.map((group, index) => ({ ...group, base: less(group.base, after[index]?.base) })),
    taxesOf(before, currency).map((tax, index) => ({
      ...tax,
      base: less(tax.base, reversed[index]?.base),
      amount: less(tax.amount, reversed[index]?.amount),
    })),
  );
}

/** This much of an invoice, shared among its groups as its total is. */
function creditedGroups({ taxGroups, total }: EarlierInvoice, credited: Decimal, currency: string): TaxGroup[] {
  const whole = decimal(total);
  if (whole <= 0n) return [groupOf(taxGroups[0] as TaxGroup, credited, currency)];
  let [reached, given] = [0n, 0n];
  return taxGroups
    .filter(({ base }) => decimal(base) !== 0n)
    .map((group) => {
      const before = given;
      reached += decimal(group.base);
      given = roundMoney(divideHalfEven(credited * reached, whole), currency);
      return groupOf(group, given - before, currency);
    });
}

/** One for each rate, rounded once on all that it applies to. */
function taxesOf(groups: readonly TaxGroup[], currency: string): Tax[] {
  const uses = groups.flatMap(({ rates, base }) => rates.map((rate) => ({ ...rate, base: decimal(base) })));
  return [...grouped(uses, ({ code, percent }) => `${percent} ${code}`).values()].map((same) => {
    const { code, percent } = same[0] as TaxRate;
    const base = sumOf(same, (use) => use.base);
    const amount = taxOn(base, percent, currency);
    return { code, percent, base: formatMoney(base, currency), amount: formatMoney(amount, currency) };
  });
}

function groupOf({ treatment, rates, exemptionReason }: Taxation, base: Decimal, currency: string): TaxGroup {
  return { treatment, rates, ...(exemptionReason && { exemptionReason }), base: formatMoney(base, currency) };
}

function keyOf({ treatment, rates }: Taxation): string {
  return JSON.stringify([treatment, rates.map(({ code, percent }) => `${percent} ${code}`).sort()]);
}

function withTotal({ total, currency }: Invoice, taxGroups: readonly TaxGroup[], taxes: readonly Tax[]): Taxed {
  const totalWithTax = decimal(total) + sumOf(taxes, ({ amount }) => decimal(amount));
  return { taxGroups, taxes, totalWithTax: formatMoney(totalWithTax, currency) };
}
