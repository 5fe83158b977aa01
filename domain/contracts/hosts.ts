import {
  type Account,
  calendarMonthAt,
  carrierOf,
  type Journal,
  openPeriod,
  type Period,
  periodAt,
  setOwes,
} from "../accounts/index.js";

/** Something that ends at a time, and that one of a payer's invoices must take: a member's period, or a postpaid term. */
export interface Guest {
  readonly currency: string;
  readonly endUs: number;
  readonly closesByItself: boolean;
}

/** The payer's first open invoice that reaches the guest's end. */
export function hostOf(
  { periods }: Account,
  { currency, endUs }: Pick<Guest, "currency" | "endUs">,
): Period | undefined {
  return periods
    .filter((each) => each.closedUs === null && each.kind === "cycle" && each.payer === null && !each.dueAtStart)
    .filter((each) => each.stored && each.currency === currency && endUs <= each.endUs)
    .filter(({ retired, owes }) => !retired || owes)
    .sort((a, b) => a.endUs - b.endUs || Number(a.retired) - Number(b.retired))[0];
}

/**
 * Opens the period that holds the guest's end, or the first after it that is not closed. Where the payer has no cycle in
 * the currency, that is a calendar month. The account must be loaded from the month's start.
 */
export function openHost(journal: Journal, account: Account, { currency, endUs, closesByItself }: Guest): Period {
  const catalogVersion = journal.catalogs.current?.version ?? 0;
  let host: Period;
  for (let timeUs = endUs - 1; ; timeUs = host.endUs) {
    const cycle = periodAt(journal, account, timeUs);
    const month = calendarMonthAt(timeUs);
    const ended = account.periods.filter((each) => !each.retired && each.endUs <= timeUs).map((each) => each.endUs);
    const time = { ...month, fromUs: Math.max(month.fromUs, ...ended) };
    const fits = cycle?.currency === currency && cycle.payer === null;
    host = fits ? cycle : carrierOf(account, { currency, catalogVersion, payer: null }, time);
    if (host.closedUs === null) break;
  }
  openPeriod(journal, host);
  setOwes(journal, host, true);
  host.dueAtStart = false;
  host.closesByItself ||= closesByItself;
  journal.periods.add(host);
  return host;
}
