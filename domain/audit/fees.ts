import { grouped } from "../values/index.js";
import { byTime, type Cycle, type Interval } from "./cycle.js";
import { type Exact, exact, sum, toMinor } from "./exact.js";
import { joinNeighbours } from "./sameness.js";
import type { Span } from "./spans.js";
import type { AddOnTerms, PlanTerms } from "./terms.js";

/** An add-on in one span. */
export type AddOnSpan = AddOnTerms & Interval & { readonly span: Span };

/** The spans of each add-on. */
export function addOnSpans(spans: readonly Span[]): AddOnSpan[][] {
  const all = spans.flatMap((span) =>
    span.addOns.map((own) => ({ ...own, startUs: span.startUs, endUs: span.endUs, span })),
  );
  return [...grouped(all, ({ rank }) => rank).values()];
}

/** Σ amount × share. */
export function shareOf(term: "fee" | "minimum", some: readonly (PlanTerms & Interval)[], { wholeUs }: Cycle): Exact {
  return byTime(
    some.map((each) => [exact(each[term] ?? 0n), each]),
    wholeUs,
  );
}

/** One for each part of one plan's time. */
export function feesOf(
  spans: readonly (PlanTerms & Interval & Partial<Pick<AddOnTerms, "plan" | "quantity">>)[],
  cycle: Cycle,
): Exact[] {
  return joinNeighbours(
    spans,
    (a, b) => a.fee === b.fee && a.plan === b.plan && a.quantity === b.quantity && a.endUs === b.startUs,
  ).map((part) => shareOf("fee", part, cycle));
}

/** The advance invoice: each fee in advance that is in force at the cycle's start, from then to its boundary. */
export function advanceOf(cycle: Cycle, [first]: readonly Span[]): Exact {
  const { startUs, endUs, wholeUs, unmoved, currency } = cycle;
  const boundaryUs = startUs <= unmoved.startUs ? Infinity : Math.max(unmoved.endUs, endUs);
  const time = { startUs, endUs: Math.min(boundaryUs, startUs + wholeUs) };
  const plans = first ? [first, ...first.addOns].filter(({ inAdvance }) => inAdvance) : [];
  return sum(plans.map((plan) => toMinor(shareOf("fee", [{ ...plan, ...time }], cycle), currency)));
}
