import { type Decimal, grouped, type Interval, sumOf } from "../values/index.js";
import type { BookedInvoice, BookedLine, BookedPeriod, Books, UsageDay } from "./books.js";
import type { Heading, LedgerAccount, Posting } from "./posting.js";
import { byDay, type Share, Spreader } from "./spread.js";

export interface Earnings {
  readonly postings: Posting[];
  /** By the id of each of the customer's own invoiced periods: what its usage earned on each day, before credit. */
  readonly usage: ReadonlyMap<string, readonly Share[]>;
}

type Line = BookedLine & { readonly invoice: BookedInvoice };

/**
 * Every line of a cycle or a one-off invoice, final or not, is booked against `unbilled` on the days that it is for. An
 * adjustment counts with the period that it corrects.
 */
export function earningsOf({ customer, invoices, periods }: Books, window: Interval): Earnings {
  const billedUs = billingTimes(invoices);
  const byCustomer = grouped(periods, (period) => period.customer);
  const byId = new Map(periods.map((period) => [period.id, period]));
  const lines = invoices
    .filter(({ kind }) => kind === "cycle" || kind === "oneOff")
    .flatMap((invoice) => invoice.lines.map((line): Line => ({ ...line, invoice })));
  const usage = new Map<string, Share[]>();

  const sources = grouped(lines, (line) => `${line.period.id} ${line.customer ?? customer}`);
  const postings = [...sources.values()].flatMap((own) => {
    const { period, customer: user = customer, invoice } = own[0] as Line;
    const { currency } = invoice;
    const isWithin = (each: BookedPeriod): boolean =>
      each.currency === currency && period.fromUs <= each.fromUs && each.fromUs < period.toUs;
    const used = user === customer ? [byId.get(period.id)] : (byCustomer.get(user) ?? []).filter(isWithin);
    const days = used.flatMap((each) => each?.days ?? []);
    const earned = earnedIn(own, days, new Spreader(currency, window), billedUs);
    if (user === customer) usage.set(period.id, earned.usage);
    return earned.postings;
  });
  return { postings, usage };
}

function earnedIn(
  lines: readonly Line[],
  days: readonly UsageDay[],
  spreader: Spreader,
  billedUs: ReadonlyMap<string, number | undefined>,
): { postings: Posting[]; usage: Share[] } {
  const { period, invoice } = lines[0] as Line;
  const heading: Heading = { currency: invoice.currency, invoice: period.id, cause: "earned" };
  const meters = new Set<string | null>(days.map(({ meter }) => meter));
  const byRole = grouped(lines, (line) => roleOf(line, meters));
  const total = (some: readonly Line[] = []): Decimal => sumOf(some, ({ amount }) => amount);
  const overTime = (role: Role): Share[] =>
    (byRole.get(role) ?? []).flatMap(({ amount, span }) => spreader.overTime(amount, span));

  const metered = byRole.get("use") ?? [];
  const exact = sumOf(metered, ({ exactAmount }) => exactAmount);
  const gross = byDay([...spreader.overUse(total(metered), exact, days, period), ...overTime("standingUse")]);
  const discounts = (byRole.get("discount") ?? []).flatMap(({ amount, span }) =>
    spreader.alongside(amount, gross, span),
  );
  const usage = byDay([...gross, ...discounts]);
  const credit = -total(byRole.get("credit"));
  const revenue = [
    ...usage,
    ...overTime("time"),
    ...(byRole.get("end") ?? []).map(({ amount, span }) => ({ dayUs: span.toUs - 1, amount })),
    ...spreader.overEarliest(-credit, credit, 0n, usage, period),
  ];
  const postings = revenue.map(
    ({ dayUs, amount }): Posting => ({ ...heading, atUs: dayUs, debit: "unbilled", credit: "revenue", amount }),
  );

  for (const { amount, span, deducts = "" } of byRole.get("advance") ?? []) {
    postings.push(...applied(heading, spreader.overTime(-amount, span), billedUs.get(deducts)));
  }
  let paid = credit;
  for (const [id, own] of grouped(byRole.get("commitment") ?? [], (line) => line.commitment ?? "")) {
    const drawn = -total(own);
    postings.push(
      ...applied(heading, spreader.overEarliest(drawn, drawn, paid, usage, period), billedUs.get(`:${id}`)),
    );
    paid += drawn;
  }
  return { postings, usage };
}

type Role = "use" | "standingUse" | "discount" | "time" | "end" | "credit" | "advance" | "commitment" | "billed";

function roleOf({ kind, meter, deducts }: BookedLine, metersWithEvents: ReadonlySet<string | null>): Role {
  switch (kind) {
    case "usage":
      return metersWithEvents.has(meter) ? "use" : "standingUse";
    case "adjustment":
      return "use";
    case "fee":
      return deducts === undefined ? "time" : "advance";
    case "minimum":
    case "oneOff":
    case "creditNote":
      return "time";
    case "trueUp":
      return "end";
    case "discount":
    case "credit":
    case "commitment":
      return kind;
    // The threshold invoice has taken it out of `unbilled` already.
    case "threshold":
      return "billed";
  }
}

/** When each advance invoice was issued: by its id, and by `:` and the id of the commitment that it sells. */
function billingTimes(invoices: readonly BookedInvoice[]): Map<string, number | undefined> {
  return new Map(
    invoices
      .filter(({ kind }) => kind === "advance")
      .flatMap(({ id, lines, issuedUs }) =>
        [id, ...lines.flatMap(({ commitment }) => (commitment === undefined ? [] : `:${commitment}`))].map(
          (key) => [key, issuedUs] as const,
        ),
      ),
  );
}

/** Money that was billed ahead settles what is earned: on that day, or when it is billed if that is later. */
export function applied(heading: Heading, shares: readonly Share[], billedUs: number | undefined): Posting[] {
  if (billedUs === undefined) return [];
  return shares.map(({ dayUs, amount }) => {
    return { ...heading, atUs: Math.max(dayUs, billedUs), debit: "deferred", credit: "unbilled", amount };
  });
}

/** Income from money that was billed ahead. */
export function released(
  heading: Heading,
  shares: readonly Share[],
  credit: LedgerAccount,
  billedUs: number | undefined,
): Posting[] {
  const income = shares.map(
    ({ dayUs, amount }): Posting => ({ ...heading, atUs: dayUs, debit: "unbilled", credit, amount }),
  );
  return [...income, ...applied(heading, shares, billedUs)];
}
