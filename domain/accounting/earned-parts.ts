import { type Decimal, divideHalfEven, sumOf } from "../values/index.js";
import type { BookedLine } from "./books.js";
import { dayAt } from "./month.js";
import { type PartOf, partOn, type RevenuePart } from "./revenue-part.js";
import type { Source } from "./sources.js";
import { byDay, type Share } from "./spread.js";

export interface EarnedPart {
  readonly part: RevenuePart;
  readonly shares: readonly Share[];
}

/** One charge's amount in a line. */
type Piece = BookedLine["charges"][number] & { readonly line: BookedLine };

/**
 * Tells what some lines earn apart by charge. Each is spread by itself, and the largest takes what that leaves of each
 * day. So the days add up to `shares`, and each charge to its lines.
 */
export function byPart(
  shares: readonly Share[],
  lines: readonly BookedLine[],
  partOf: PartOf,
  spread: (piece: Piece) => readonly Share[],
): EarnedPart[] {
  const size = ({ amount }: Piece): Decimal => (amount < 0n ? -amount : amount);
  const [largest, ...others] = lines
    .flatMap((line) => line.charges.map((own) => ({ ...own, line })))
    .sort((a, b) => Number(size(b) > size(a)) - Number(size(b) < size(a)));
  if (largest === undefined) return [{ part: partOn("adjustment", undefined), shares }];
  const parts = others
    .filter(({ amount }) => amount !== 0n)
    .map((piece) => ({ part: partOf(piece.line, piece.charge), shares: spread(piece) }));
  const taken = parts.flatMap((each) => each.shares.map(({ dayUs, amount }) => ({ dayUs, amount: -amount })));
  const rest = taken.length === 0 ? shares : byDay([...shares, ...taken]);
  return [{ part: partOf(largest.line, largest.charge), shares: rest }, ...parts];
}

export function usageByPart({ usage, gross, days, lines, spreader }: Source, partOf: PartOf): EarnedPart[] {
  const [used, levels, standing, discounts] = (["use", "level", "standingUse", "discount"] as const).map(
    (role) => lines.get(role) ?? [],
  ) as [BookedLine[], BookedLine[], BookedLine[], BookedLine[]];
  return byPart(usage, [...used, ...levels, ...standing, ...discounts], partOf, ({ line, amount, exactAmount }) => {
    const { kind, meter, span } = line;
    if (kind === "discount") return spreader.alongside(amount, gross, span);
    const own = days.filter(
      (day) =>
        (kind === "adjustment" || day.meter === meter) && dayAt(span.fromUs) <= day.dayUs && day.dayUs < span.toUs,
    );
    if (!levels.includes(line)) return spreader.overUse(amount, exactAmount, own, span);
    const whole = sumOf(levels, (each) =>
      each.meter === meter && each.span.fromUs === span.fromUs ? each.amount : 0n,
    );
    const changes = own.map((day) => ({ ...day, cost: whole > 0n ? divideHalfEven(day.cost * amount, whole) : 0n }));
    return spreader.overLevels(amount, changes, span);
  });
}
