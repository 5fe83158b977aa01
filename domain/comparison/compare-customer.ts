import { shortInstant } from "../calendar/index.js";
import { type Decimal, decimal, formatDecimal, formatMoney, grouped, roundMoney, sumOf } from "../values/index.js";
import { type ComparedLine, type ComparedPeriod, type Comparison, STATUSES } from "./comparison-schema.js";
import { cyclesFor, type OurCycle, startsIn } from "./our-cycles.js";
import { type LinePair, pairLines } from "./pair-lines.js";
import type { Start, TheirInvoice } from "./their-invoice.js";

export interface ComparisonRules {
  readonly tolerance: Decimal;
  /** A cycle of ours that starts in one of these is expected among theirs. */
  readonly expected: readonly Omit<Start, "text">[];
}

interface Match {
  readonly ours: OurCycle[];
  readonly theirs: TheirInvoice[];
}

/** `cycles` is undefined for a customer that we do not know. */
export function compareCustomer(
  customer: string,
  cycles: readonly OurCycle[] | undefined,
  theirs: readonly TheirInvoice[],
  { tolerance, expected }: ComparisonRules,
): ComparedPeriod[] {
  const matches = new Map<OurCycle | string, Match>();
  for (const invoice of theirs) {
    const found = cyclesFor(invoice, cycles ?? []);
    const keys = found.length > 0 ? found : [`${invoice.periodStart.text} ${invoice.currency}`];
    const match = keys.map((key) => matches.get(key)).find(Boolean) ?? { ours: [], theirs: [] };
    match.theirs.push(invoice);
    for (const key of keys.filter((each) => !matches.has(each))) {
      matches.set(key, match);
      if (typeof key !== "string") match.ours.push(key);
    }
  }
  for (const cycle of cycles ?? []) {
    const isExpected = totalOf([cycle]) !== 0n && expected.some((span) => startsIn(cycle, span));
    if (isExpected && !matches.has(cycle)) matches.set(cycle, { ours: [cycle], theirs: [] });
  }
  const startOf = (match: Match): number => match.ours[0]?.fromUs ?? match.theirs[0]?.periodStart.fromUs ?? 0;
  return [...new Set(matches.values())]
    .sort((a, b) => startOf(a) - startOf(b))
    .map((match) => ({ customer, ...compareMatch(match, cycles, tolerance) }));
}

function compareMatch(
  { ours, theirs }: Match,
  cycles: readonly OurCycle[] | undefined,
  tolerance: Decimal,
): Omit<ComparedPeriod, "customer"> {
  const [[cycle], [first]] = [ours, theirs];
  const currency = cycle?.currency ?? first?.currency ?? null;
  const invoices = ours.flatMap((each) => each.invoices);
  const [ourTotal, theirTotal] = [totalOf(ours), sumOf(theirs, ({ total }) => total)];
  const difference = ourTotal - theirTotal;
  const exceeds = (amount: Decimal): boolean => amount > tolerance || -amount > tolerance;

  const isItemized = theirs.some(({ lines }) => lines.length > 0);
  const pairs = pairLines(invoices, isItemized ? theirs.flatMap(linesAddingUp) : []);
  // With a line on one side only, equal totals mean that the systems lay the same money out differently.
  const linesDiffer =
    pairs.every((pair) => pair.ours && pair.theirs) && pairs.some((pair) => exceeds(differenceOf(pair)));
  const agrees = !exceeds(difference) && !linesDiffer;
  function note(): string | null {
    if (agrees || !first) return null;
    if (!cycle) return whyAbsent(first, cycles);
    const unrated = invoices.reduce((count, { unratedEvents }) => count + unratedEvents, 0);
    if (unrated > 0) return `Events that no charge of ours priced: ${unrated}`;
    const culprit = isItemized ? undefined : pairs.find((pair) => pair.ours?.amount === difference);
    return culprit ? `The difference equals our line ${culprit.ours?.name}` : null;
  }
  return {
    periodStart: cycle ? shortInstant(cycle.fromUs, cycle.timezone) : (first as TheirInvoice).periodStart.text,
    currency,
    status: agrees ? "agrees" : !cycle ? "onlyTheirs" : first ? "differs" : "onlyOurs",
    ours: cycle ? money(ourTotal, currency) : null,
    theirs: first ? money(theirTotal, currency) : null,
    difference: money(difference, currency),
    invoices: invoices.map(({ id }) => id),
    draft: invoices.some(({ status }) => status === "draft"),
    references: [...new Set(theirs.flatMap(({ reference }) => reference ?? []))],
    note: note(),
    lines: isItemized || !agrees ? pairs.map((pair) => lineView(pair, currency, isItemized)) : [],
  };
}

function linesAddingUp({ lines, total }: TheirInvoice): TheirInvoice["lines"] {
  const rest = total - sumOf(lines, ({ amount }) => amount);
  return rest === 0n ? lines : [...lines, { name: "(not itemized)", amount: rest }];
}

function whyAbsent(invoice: TheirInvoice, cycles: readonly OurCycle[] | undefined): string {
  if (cycles === undefined) return "We have no such customer";
  const [other] = cyclesFor({ ...invoice, currency: undefined }, cycles);
  if (other) return `We bill this period in ${other.currency}`;
  const running = cycles.find(
    ({ fromUs, toUs }) => fromUs < invoice.periodStart.toUs && invoice.periodStart.fromUs < toUs,
  );
  return running ? `Our period starts on ${shortInstant(running.fromUs, running.timezone)}` : "We have no such period";
}

function lineView(pair: LinePair, currency: string | null, isItemized: boolean): ComparedLine {
  const { ours, theirs } = pair;
  const counted = (quantity: Decimal | undefined): string | null =>
    quantity === undefined ? null : formatDecimal(quantity);
  return {
    line: ours?.name ?? null,
    theirLine: theirs?.name ?? null,
    ours: ours ? money(ours.amount, currency) : null,
    theirs: theirs ? money(theirs.amount, currency) : null,
    difference: isItemized ? money(differenceOf(pair), currency) : null,
    ourQuantity: counted(ours?.quantity),
    theirQuantity: counted(theirs?.quantity),
  };
}

export function comparisonOf(periods: ComparedPeriod[], tolerance: Decimal): Comparison {
  const counts = STATUSES.map((status) => [status, periods.filter((period) => period.status === status).length]);
  const totals = [...grouped(periods, ({ currency }) => currency)].map(([currency, own]) => {
    const total = (side: "ours" | "theirs" | "difference"): string =>
      money(
        sumOf(own, (period) => decimal(period[side] ?? "0")),
        currency,
      );
    return { currency, ours: total("ours"), theirs: total("theirs"), difference: total("difference") };
  });
  return {
    agrees: periods.every(({ status }) => status === "agrees"),
    tolerance: formatDecimal(tolerance),
    counts: Object.fromEntries(counts),
    totals,
    periods,
  };
}

function differenceOf({ ours, theirs }: LinePair): Decimal {
  return (ours?.amount ?? 0n) - (theirs?.amount ?? 0n);
}

function totalOf(cycles: readonly OurCycle[]): Decimal {
  return sumOf(
    cycles.flatMap(({ invoices }) => invoices),
    ({ total }) => decimal(total),
  );
}

/** Their amounts may have more places than the currency, and keep them. */
function money(amount: Decimal, currency: string | null): string {
  return roundMoney(amount, currency ?? "") === amount ? formatMoney(amount, currency ?? "") : formatDecimal(amount);
}
