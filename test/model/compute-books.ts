/**
 * The independent model: every verdict, invoice and wallet as one plain batch computation from the inputs.
 * It imports nothing from the product, so that agreement between the two is evidence.
 */
import { type BilledLine, billPeriod, planOf } from "./bill-period.js";
import { Calendar, instant, isoText } from "./calendar.js";
import { drawCredit, type Purse, purseOf } from "./draw-credit.js";
import { exact, minorDigits, sum, toMinor } from "./exact.js";
import type { ModelInputs } from "./inputs.js";
import { Judge, type PeriodUsage, type Verdict } from "./judge-events.js";

export interface ModelLine {
  kind: BilledLine["kind"];
  charge?: string;
  group?: Record<string, string | null>;
  quantity?: string;
  covered?: string;
  billable?: string;
  exactAmount: string;
  amount: string;
}

/** One customer-period as if it had closed after its last event. */
export interface ModelInvoice {
  customer: string;
  currency: string;
  periodStart: string;
  periodEnd: string;
  ratedEvents: number;
  /** Every line but the credit. */
  lines: ModelLine[];
  /** What sign × totalCost adds up to over the period's facts, once it is closed. */
  exactCost: string;
  /** The same before it is closed: the usage lines of the charges that had an event. */
  exactUsageCost: string;
  totalBeforeCredit: string;
  /** Paid from grants and the plan's credit, exactly. */
  drawn: string;
  credit: string;
  total: string;
  /** Where this is true, `drawn`, `credit` and `total` are only one of several right answers. */
  creditDependsOnOrder: boolean;
}

export interface ModelBooks {
  events: Record<Verdict | "read", number>;
  verdicts: Verdict[];
  /** By customer, then period. */
  invoices: ModelInvoice[];
  /** What is left of each customer's grants, expired ones included and the plan's credit left out. */
  wallets: Map<string, { balance: string; dependsOnOrder: boolean }>;
}

function invoiceOf(usage: PeriodUsage, purses: Purse[]): ModelInvoice {
  const { customer, catalog, period, readings, ratedEvents } = usage;
  const plan = planOf(catalog, period);
  const currency = plan.currency as string;
  const digits = minorDigits(currency);
  const lines = billPeriod(catalog, period, readings);
  const renewed = plan.credit ? [purseOf({ id: "plan", ...plan.credit, expires: isoText(period.end) })] : [];
  const { drawn, credit, dependsOnOrder } = drawCredit([...purses, ...renewed], period, lines, currency);
  const rounded = sum(lines.map(({ cost }) => toMinor(cost, currency)));
  const metered = lines.filter(({ kind, charge }) => kind === "usage" && readings.has(charge as string));
  return {
    customer,
    currency,
    periodStart: isoText(period.start),
    periodEnd: isoText(period.end),
    ratedEvents,
    lines: lines.map(({ kind, charge, group, quantity, covered, billable, cost }) => ({
      kind,
      charge,
      group,
      quantity: quantity?.toFixed(),
      covered: covered?.toFixed(),
      billable: billable?.toFixed(),
      exactAmount: cost.toFixed(),
      amount: toMinor(cost, currency).toFixed(digits),
    })),
    exactCost: sum(lines.map(({ cost }) => cost)).toFixed(),
    exactUsageCost: sum(metered.map(({ cost }) => cost)).toFixed(),
    totalBeforeCredit: rounded.toFixed(digits),
    drawn: drawn.toFixed(),
    credit: credit.toFixed(digits),
    total: rounded.plus(credit).toFixed(digits),
    creditDependsOnOrder: dependsOnOrder,
  };
}

/** Whether a later event can lower a line's cost, so that the wallet pays more on the way than in the end. */
function costMayFall({ catalog, period, readings }: PeriodUsage): boolean {
  return [...readings].some(([name, values]) => {
    const { meter = name, price, prices = [] } = planOf(catalog, period).charges?.[name] ?? {};
    return (
      ["min", "average", "latest"].includes(catalog.meters?.[meter].aggregation ?? "") ||
      prices.some(({ from }) => from !== undefined) ||
      [price, ...prices.map((entry) => entry.price)].some((one) => one?.model === "volume") ||
      values.some(({ value, weight }) => value.lt(0) || weight.lt(0))
    );
  });
}

export function computeBooks(inputs: ModelInputs): ModelBooks {
  const subscriptions = [...(inputs.catalog.subscriptions ?? []), ...(inputs.subscriptions ?? [])];
  const calendars = new Map<string, Calendar>();
  const calendarOf = (customer: string): Calendar => {
    const known = calendars.get(customer);
    if (known) return known;
    const calendar = new Calendar(
      inputs.catalog,
      subscriptions.filter((one) => one.customer === customer),
    );
    calendars.set(customer, calendar);
    return calendar;
  };

  const judge = new Judge(inputs, calendarOf);
  const verdicts = inputs.events.map((record) => judge.judge(record));
  const events = { read: verdicts.length, rated: 0, unrated: 0, duplicate: 0, rejected: 0 };
  for (const verdict of verdicts) events[verdict] += 1;

  const billed = new Set([...judge.usage.values()].filter(({ ratedEvents }) => ratedEvents > 0));
  const limit = inputs.billEmptyPeriodsBefore ? instant(inputs.billEmptyPeriodsBefore) : 0n;
  for (const { customer } of subscriptions) {
    for (const period of calendarOf(customer).subscribedPeriodsBefore(limit))
      billed.add(judge.usageIn(customer, period));
  }

  const books: ModelBooks = { events, verdicts, invoices: [], wallets: new Map() };
  for (const customer of [...new Set([...billed, ...(inputs.grants ?? [])].map((one) => one.customer))].sort()) {
    const purses = (inputs.grants ?? []).filter((grant) => grant.customer === customer).map(purseOf);
    const periods = [...billed].filter((usage) => usage.customer === customer);
    const invoices = periods
      .sort((a, b) => Number(a.period.start - b.period.start))
      .map((usage) => invoiceOf(usage, purses));
    // Periods compete for a grant that runs out, even for a moment: arrival decides which of them it pays.
    const gross = sum(
      invoices
        .flatMap(({ lines }) => lines.filter(({ kind }) => kind === "usage"))
        .map(({ exactAmount }) => exact(exactAmount).abs()),
    );
    const mayRunOut = purses.some(({ grant }) => gross.gt(grant.amount) || periods.some(costMayFall));
    const refunds =
      periods.some(costMayFall) ||
      invoices.some(({ lines }) => lines.some(({ exactAmount }) => exact(exactAmount).lt(0)));
    const contested = invoices.length > 1 && mayRunOut;
    const dependsOnOrder = invoices.some((invoice) => invoice.creditDependsOnOrder) || (contested && refunds);
    for (const invoice of invoices) invoice.creditDependsOnOrder ||= contested;
    books.invoices.push(...invoices);
    books.wallets.set(customer, { balance: sum(purses.map(({ left }) => left)).toFixed(), dependsOnOrder });
  }
  return books;
}
