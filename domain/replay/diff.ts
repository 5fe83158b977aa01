import { type Account, Journal, type Line, type Period } from "../accounts/index.js";
import { isEntry, type LineKind, NOTHING } from "../billing/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import type { Group } from "../facts/index.js";
import { billsOf, post } from "../invoicing/index.js";
import {
  type Decimal,
  formatDecimal,
  formatInstant,
  formatMoney,
  formatOptionalInstant,
  roundMoney,
  sumOf,
} from "../values/index.js";

interface Figures {
  readonly quantity: string;
  readonly exactAmount: string;
  readonly amount: string;
}

export interface LineDiff {
  readonly id: string;
  readonly kind: LineKind;
  readonly charge: string | null;
  readonly group: Group;
  readonly priceFrom: string | null;
  readonly before: Figures;
  readonly after: Figures;
}

/** `before` and `after` are the sums of the period's own rounded lines, with what closing would add, and without its entries. */
export interface PeriodDiff {
  readonly customer: string;
  readonly invoiceId: string;
  readonly periodStart: string;
  readonly periodEnd: string;
  /** The difference is then billed as an adjustment, in a later period. */
  readonly closed: boolean;
  readonly currency: string;
  readonly before: string;
  readonly after: string;
  readonly difference: string;
  /** Only those that differ. */
  readonly lines: readonly LineDiff[];
}

/** The periods that differ between two states of one account. It uses both up, as `draftInvoices` does. */
export function diffAccounts(
  catalogs: CatalogHistory,
  before: Account,
  after: Account,
  opened: ReadonlySet<Period>,
): PeriodDiff[] {
  const earlier = new Map(asIfClosed(catalogs, before, new Set()).map((period) => [period.id, period]));
  return asIfClosed(catalogs, after, opened).flatMap((period) => diffPeriod(earlier.get(period.id), period) ?? []);
}

function asIfClosed(catalogs: CatalogHistory, account: Account, opened: ReadonlySet<Period>): Period[] {
  const journal = new Journal(catalogs, 0);
  const periods = account.periods.filter((period) => period.stored || opened.has(period));
  periods.sort((a, b) => a.startUs - b.startUs);
  const open = periods.filter(({ closedUs }) => closedUs === null);
  for (const [period, bill] of billsOf(catalogs, account, open)) post(journal, period, bill);
  return periods;
}

function diffPeriod(before: Period | undefined, after: Period): PeriodDiff | undefined {
  const { currency } = after;
  const amountOf = ({ emitted }: Line): Decimal => roundMoney(emitted.cost, currency) - emitted.credit;
  function figuresOf(line: Line | undefined): Figures {
    const { quantity, cost, credit } = line?.emitted ?? NOTHING;
    const amount = formatMoney(line ? amountOf(line) : 0n, currency);
    return { quantity: formatDecimal(quantity), exactAmount: formatDecimal(cost - credit), amount };
  }
  const lines: LineDiff[] = [];
  for (const [key, { id, kind, charge, group, priceFromUs }] of new Map([...(before?.lines ?? []), ...after.lines])) {
    const [was, is] = [figuresOf(before?.lines.get(key)), figuresOf(after.lines.get(key))];
    if (was.quantity === is.quantity && was.exactAmount === is.exactAmount) continue;
    lines.push({ id, kind, charge, group, priceFrom: formatOptionalInstant(priceFromUs), before: was, after: is });
  }
  if (lines.length === 0) return undefined;
  const ownAmount = (line: Line): Decimal => (isEntry(line.kind, line.group) ? 0n : amountOf(line));
  const [was, is] = [sumOf(before?.lines.values() ?? [], ownAmount), sumOf(after.lines.values(), ownAmount)];
  return {
    customer: after.account.customer,
    invoiceId: after.id,
    periodStart: formatInstant(after.startUs),
    periodEnd: formatInstant(after.endUs),
    closed: after.closedUs !== null,
    currency,
    before: formatMoney(was, currency),
    after: formatMoney(is, currency),
    difference: formatMoney(is - was, currency),
    lines,
  };
}
