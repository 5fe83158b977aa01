import { formatMoney } from "../../../domain/values/currency.js";
import { decimal, sumOf } from "../../../domain/values/decimal.js";
import { grouped } from "../../../domain/values/grouped.js";
import type { Schemas } from "../../../sdk/client/index.js";
import type { Filters } from "../../route.js";

export type Month = Schemas["Revenue"]["months"][number];
export type Figures = Month["currencies"][number];
export type Part = Figures["parts"][number];
export type Way = "plan" | "charge" | "meter";

/** Some revenue, and the filters that select it. */
export interface Group {
  readonly key: string;
  readonly name: string;
  readonly filters: Filters;
  readonly amount: string;
}

const KINDS: Readonly<Record<Part["kind"], string>> = {
  usage: "Usage",
  flat: "Flat prices",
  fee: "Plan fees",
  minimum: "Minimums",
  discount: "Discounts",
  credit: "Paid by credit",
  boughtCredit: "Bought credit",
  oneOff: "One-off charges",
  trueUp: "True-ups",
  adjustment: "Adjustments",
  creditNote: "Credit notes",
};

export function filtersOf({ plan, kind, charge, meter }: Part, way: Way): Filters {
  if (way === "plan") return plan === null ? { noPlan: "true" } : { plan };
  if (way === "meter") return meter === null ? { kind } : { meter };
  return charge === null ? { kind } : { kind, charge };
}

export function nameOf({ plan, noPlan, kind, charge, meter }: Filters): string {
  return plan ?? (noPlan ? "No plan" : (charge ?? meter ?? KINDS[kind as Part["kind"]] ?? kind ?? ""));
}

export function isIn(part: Part, filters: Filters): boolean {
  const named = (["plan", "kind", "charge", "meter"] as const).every(
    (name) => (filters[name] ?? part[name]) === part[name],
  );
  return named && (!filters.noPlan || part.plan === null);
}

export function totalOf(parts: readonly { readonly amount: string }[], currency: string): string {
  return formatMoney(
    sumOf(parts, ({ amount }) => decimal(amount)),
    currency,
  );
}

/** The largest first. */
export function groupsOf(parts: readonly Part[], way: Way, currency: string): Group[] {
  return [...grouped(parts, (part) => JSON.stringify(filtersOf(part, way)))]
    .map(([key, own]) => {
      const filters = filtersOf(own[0] as Part, way);
      return { key, name: nameOf(filters), filters, amount: totalOf(own, currency) };
    })
    .sort((a, b) => Number(decimal(b.amount) - decimal(a.amount)));
}
