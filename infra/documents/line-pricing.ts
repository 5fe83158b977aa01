import type { DescribedLine, LegalInvoice } from "../../domain/invoicing/index.js";
import { compilePrice, type PriceSpec, priceSchema } from "../../domain/rating/index.js";
import { type Decimal, decimal, formatDecimal, formatMoney, min, ONE, roundMoney } from "../../domain/values/index.js";
import { numberText, quantityText } from "./wording.js";

type Tiered = Extract<PriceSpec, { tiers: unknown }>;

export interface TierRow {
  readonly range: string;
  /** Empty where the line has no units in it, or its amount does not follow from its own units alone. */
  readonly quantity: string;
  readonly price: string;
}

/** How a line's amount came about, in the price list's own terms. */
export interface Pricing {
  readonly quantity: string;
  readonly price: string;
  readonly notes: readonly string[];
  readonly tiers: readonly TierRow[];
  /** Where the amount is the billable quantity at one price for so many units. */
  readonly unit?: { readonly amount: Decimal; readonly per: Decimal };
}

/** Call it for an invoice's lines in order: only the first with a tiered price lists the tiers that it did not reach. */
export function pricingFor({ prices, currency }: LegalInvoice): (line: DescribedLine) => Pricing {
  const specs = prices.map((price) => priceSchema.parse(price));
  const compiled = specs.map(compilePrice);
  const listed = new Set<PriceSpec>();

  return (line) => {
    const [billable, covered] = [decimal(line.billable), decimal(line.covered)];
    const quantity = line.meter === null && (billable === ONE || billable === 0n) ? "" : quantityText(billable);
    const notes =
      covered === 0n ? [] : [`${quantityText(decimal(line.quantity))} used, ${quantityText(covered)} included`];
    const spec = specs[line.priceIndex ?? -1];
    if (spec === undefined) return { quantity, price: "", notes, tiers: [] };

    // Not so in a part of a cycle, which may go on from an earlier part's tier or be paid by its time.
    const alone = compiled[line.priceIndex as number]?.amount(billable, 0n, billable) ?? 0n;
    const isPlain = roundMoney(alone, currency) === decimal(line.amount);
    if (!isPlain && spec.model !== "percentage") notes.push("Priced as a part of the period");
    if ("tiers" in spec) {
      const rows = tierRows(spec, isPlain ? billable : undefined, currency);
      const tiers = listed.has(spec) ? rows.filter((row) => row.quantity !== "") : rows;
      listed.add(spec);
      return { quantity, price: spec.model === "volume" ? "By volume" : "By tier", notes, tiers };
    }
    const [price, ...terms] = priceTexts(spec, currency);
    const unit = isPlain && spec.model === "unit" ? { amount: spec.unitAmount, per: spec.per ?? ONE } : undefined;
    return { quantity, price, notes: [...notes, ...terms], tiers: [], unit };
  };
}

/** The price, and then its further terms. */
function priceTexts(spec: Exclude<PriceSpec, Tiered>, currency: string): [string, ...string[]] {
  const money = (amount: Decimal): string => priceText(amount, currency);
  switch (spec.model) {
    case "flat":
      return [`${money(spec.amount)} flat`];
    case "unit":
      return [`${money(spec.unitAmount)} ${perText(spec.per)}`];
    case "package": {
      const free = spec.freeUnits ? `, after the first ${quantityText(spec.freeUnits)}` : "";
      return [`${money(spec.amount)} ${perText(spec.size)}`, `In whole packages${free}`];
    }
    case "percentage": {
      const { rate, perEvent, eventMinimum, eventMaximum } = spec;
      const bounds = [
        ...(eventMinimum === undefined ? [] : [`at least ${money(eventMinimum)}`]),
        ...(eventMaximum === undefined ? [] : [`at most ${money(eventMaximum)}`]),
      ];
      const price = `${formatDecimal(rate)}%${perEvent ? ` + ${money(perEvent)} each` : ""}`;
      return bounds.length === 0 ? [price] : [price, `Each costs ${bounds.join(" and ")}`];
    }
  }
}

function tierRows({ model, tiers, per }: Tiered, billable: Decimal | undefined, currency: string): TierRow[] {
  return tiers.map(({ upTo, unitAmount, flatAmount }, index) => {
    const above = tiers[index - 1]?.upTo ?? 0n;
    const ends = billable !== undefined && (upTo === null || billable <= upTo);
    const isUsed = billable !== undefined && (index === 0 || billable > above) && (model === "graduated" || ends);
    const units = model === "volume" ? billable : billable && min(billable, upTo ?? billable) - above;
    const range = [
      ...(index > 0 ? [`Over ${quantityText(above)}`] : []),
      ...(upTo === null ? [] : [`${index > 0 ? "up" : "Up"} to ${quantityText(upTo)}`]),
    ];
    const price = [
      ...(unitAmount || !flatAmount ? [`${priceText(unitAmount ?? 0n, currency)} ${perText(per)}`] : []),
      ...(flatAmount ? [`${priceText(flatAmount, currency)} flat`] : []),
    ];
    return {
      range: range.join(", ") || "All units",
      quantity: isUsed ? quantityText(units ?? 0n) : "",
      price: price.join(" + "),
    };
  });
}

/** With the currency's own places, and any more that it has. */
function priceText(amount: Decimal, currency: string): string {
  return numberText(roundMoney(amount, currency) === amount ? formatMoney(amount, currency) : formatDecimal(amount));
}

function perText(per = ONE): string {
  if (per === ONE) return "each";
  return `per ${per === 1_000_000n * ONE ? "million" : numberText(formatDecimal(per))}`;
}
