import { type Decimal, grouped, type Interval, max, sumOf } from "../values/index.js";
import type { BookedInvoice, BookedLine, BookedPeriod, Books, UsageDay } from "./books.js";
import { dayAt } from "./month.js";
import { byDay, type Share, Spreader } from "./spread.js";

/** How a line is shared among days. Lines that are booked elsewhere have none. */
export type Role =
  "use" | "level" | "standingUse" | "discount" | "time" | "oneOff" | "end" | "credit" | "advance" | "commitment";

/** One cycle, or one invoice for a one-off, with its own lines and the adjustments that correct it. */
export interface Source {
  readonly id: string;
  /** Null for a member's cycle, which has no invoice of its own. */
  readonly invoice: string | null;
  readonly currency: string;
  readonly span: Interval;
  readonly spreader: Spreader;
  readonly lines: ReadonlyMap<Role | undefined, readonly BookedLine[]>;
  readonly days: readonly UsageDay[];
  /** What its usage earned on each day, before discounts. */
  readonly gross: readonly Share[];
  /** What its usage earned on each day, after discounts and before credit. */
  readonly usage: readonly Share[];
  /** The same, with that of the members, for whom a payer's grants and commitments pay too. */
  readonly payable: readonly Share[];
  /** What its invoice adds to members' earlier cycles, on their days. A payer's money pays for that here. */
  readonly late: readonly Share[];
}

export function totalOf(lines: readonly BookedLine[] = []): Decimal {
  return sumOf(lines, ({ amount }) => amount);
}

/** By id. */
export function sourcesOf({ invoices, sections, periods }: Books, window: Interval): Map<string, Source> {
  const byId = new Map(periods.map((period) => [period.id, period]));
  const byStart = new Map(
    periods.map(({ id, customer, currency, fromUs }) => [`${fromUs} ${currency} ${customer}`, id]),
  );
  function sourcesIn(all: readonly BookedInvoice[], areSections: boolean): Source[] {
    // A member's cycle is its own source, wherever it is shown. A correction to one names the payer's invoice.
    const lines = all.flatMap(({ id: own, kind, currency, lines: shown }) =>
      shown.flatMap((line) => {
        const { period, customer } = line;
        if (kind === "cycle" && customer !== undefined && !areSections) return [];
        const corrected = areSections && period.id !== own && byStart.get(`${period.fromUs} ${currency} ${customer}`);
        return { line, currency, id: corrected || period.id };
      }),
    );
    return [...grouped(lines, ({ id }) => id)].map(([id, own]) => {
      const { line, currency } = own[0] as (typeof own)[number];
      const head = { id, invoice: areSections ? null : id, currency, span: line.period };
      return sourceOf(
        head,
        own.map((each) => each.line),
        byId.get(id),
        new Spreader(currency, window),
      );
    });
  }
  const members = sourcesIn(sections, true);
  const ofMembers = grouped(members, ({ currency }) => currency);
  const days = new Map([...ofMembers].map(([currency, own]) => [currency, byDay(own.flatMap(({ usage }) => usage))]));
  const shownOn = new Map(invoices.map(({ id, lines }) => [id, lines]));
  const own = sourcesIn(
    invoices.filter(({ kind }) => kind === "cycle" || kind === "oneOff"),
    false,
  ).map((source) => {
    const { id, currency, span, spreader, usage } = source;
    const theirs = days.get(currency)?.filter(({ dayUs }) => dayAt(span.fromUs) <= dayUs && dayUs < span.toUs) ?? [];
    const corrections = shownOn.get(id)?.filter(({ customer, period }) => customer !== undefined && period.id !== id);
    const late = [...grouped(corrections ?? [], ({ period }) => period.fromUs).values()].flatMap((lines) =>
      spreader.alongside(max(totalOf(lines), 0n), days.get(currency) ?? [], (lines[0] as BookedLine).period),
    );
    return { ...source, payable: byDay([...usage, ...theirs]), late: byDay(late) };
  });
  return new Map([...members, ...own].map((source) => [source.id, source]));
}

function sourceOf(
  head: Pick<Source, "id" | "invoice" | "currency" | "span">,
  all: readonly BookedLine[],
  period: BookedPeriod | undefined,
  spreader: Spreader,
): Source {
  const byKind = grouped(period?.days ?? [], ({ meter }) => period?.gauges.has(meter));
  const [days, levels] = [byKind.get(false) ?? [], byKind.get(true) ?? []];
  const roles = new Map<string | null, Role>([
    ...days.map(({ meter }) => [meter, "use"] as const),
    ...levels.map(({ meter }) => [meter, "level"] as const),
  ]);
  const lines = grouped(all, (line) => roleOf(line, roles));
  const metered = lines.get("use") ?? [];
  const exact = sumOf(metered, ({ exactAmount }) => exactAmount);
  const gross = byDay([
    ...spreader.overUse(totalOf(metered), exact, days, head.span),
    ...spreader.overLevels(totalOf(lines.get("level")), levels, head.span),
    ...(lines.get("standingUse") ?? []).flatMap(({ amount, span }) => spreader.overTime(amount, span)),
  ]);
  const discounts = (lines.get("discount") ?? []).flatMap(({ amount, span }) =>
    spreader.alongside(amount, gross, span),
  );
  const usage = byDay([...gross, ...discounts]);
  return { ...head, spreader, lines, days: period?.days ?? [], gross, usage, payable: usage, late: [] };
}

function roleOf({ kind, meter, deducts }: BookedLine, ofMeters: ReadonlyMap<string | null, Role>): Role | undefined {
  switch (kind) {
    case "usage":
      return ofMeters.get(meter) ?? "standingUse";
    case "adjustment":
      return "use";
    case "fee":
      return deducts === undefined ? "time" : "advance";
    case "minimum":
      return "time";
    case "trueUp":
      return "end";
    case "oneOff":
    case "discount":
    case "credit":
    case "commitment":
      return kind;
    // These take off what another invoice has booked already.
    case "threshold":
    case "creditNote":
      return undefined;
  }
}
