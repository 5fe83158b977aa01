import type { Invoice, InvoiceLine } from "../invoicing/index.js";
import { type Decimal, decimal, grouped, sumOf } from "../values/index.js";
import type { TheirLine } from "./their-invoice.js";

export interface Side {
  readonly name: string;
  readonly amount: Decimal;
  readonly quantity: Decimal | undefined;
}

export interface LinePair {
  readonly ours: Side | undefined;
  readonly theirs: Side | undefined;
}

/** What other systems call the lines that have no charge. */
const KIND_NAMES: Readonly<Record<string, readonly string[]>> = {
  fee: ["subscription", "plan"],
  discount: ["discounts", "coupon", "coupons"],
  minimum: ["minimum commitment"],
  credit: ["credits", "prepaid credits"],
  oneOff: ["one off", "add on"],
  trueUp: ["true up"],
};

/**
 * Pairs lines by name, and those that are left by amount. A charge's groups and parts count as one line, unless every
 * line of theirs for it has the description of one.
 */
export function pairLines(invoices: readonly Invoice[], theirs: readonly TheirLine[]): LinePair[] {
  const ours = grouped(
    invoices.flatMap(({ lines }) => lines),
    ({ kind, charge }) => (kind === "usage" && charge !== null ? charge : kind),
  );
  const keyOf = keyFinder(ours, invoices);
  const byKey = grouped(theirs, keyOf);
  const pairs = [...ours].flatMap(([key, own]) => pairsWithin(key, own, byKey.get(key) ?? []));
  const alone = grouped(
    pairs.filter((pair) => !pair.theirs),
    (pair) => pair.ours?.amount,
  );
  const found = new Map<LinePair, Side | undefined>();
  const others = [...grouped(byKey.get(undefined) ?? [], ({ name }) => name).values()].flatMap((alike) => {
    const side = theirSide(alike);
    const twin = side?.amount === 0n ? undefined : alone.get(side?.amount)?.shift();
    if (twin) found.set(twin, side);
    return twin ? [] : { ours: undefined, theirs: side };
  });
  return [...pairs.map((pair) => ({ ...pair, theirs: pair.theirs ?? found.get(pair) })), ...others].filter(
    (pair) => pair.ours?.amount || pair.theirs?.amount || (pair.ours && pair.theirs),
  );
}

function pairsWithin(key: string, ours: readonly InvoiceLine[], theirs: readonly TheirLine[]): LinePair[] {
  const described = grouped(ours, ({ description }) => words(description));
  const named = grouped(theirs, ({ name }) => words(name));
  if (ours[0]?.kind !== "usage" || theirs.length === 0 || ![...named.keys()].every((name) => described.has(name))) {
    return [{ ours: ourSide(key, ours), theirs: theirSide(theirs) }];
  }
  return [...described].map(([name, own]) => ({
    ours: ourSide(own[0]?.description ?? key, own),
    theirs: theirSide(named.get(name) ?? []),
  }));
}

function ourSide(name: string, lines: readonly InvoiceLine[]): Side {
  const isMetered = lines.every(({ meter }) => meter !== null);
  return {
    name,
    amount: sumOf(lines, ({ amount }) => decimal(amount)),
    quantity: isMetered ? sumOf(lines, ({ quantity }) => decimal(quantity)) : undefined,
  };
}

function theirSide(lines: readonly TheirLine[]): Side | undefined {
  if (lines.length === 0) return undefined;
  const isCounted = lines.some(({ quantity }) => quantity !== undefined);
  return {
    name: [...new Set(lines.map(({ name }) => name))].join("; "),
    amount: sumOf(lines, ({ amount }) => amount),
    quantity: isCounted ? sumOf(lines, ({ quantity = 0n }) => quantity) : undefined,
  };
}

/** A line of theirs goes by its code, by its whole name, or by the best name of ours in its own: a charge's, then the longest. */
function keyFinder(
  ours: ReadonlyMap<string, readonly InvoiceLine[]>,
  invoices: readonly Invoice[],
): (line: TheirLine) => string | undefined {
  const plans = invoices.flatMap(({ plan }) => plan ?? []);
  const charges = [...ours].filter(([, lines]) => lines[0]?.kind === "usage");
  const meters = grouped(charges, ([, lines]) => lines[0]?.meter);
  const kinds = [...ours].filter(([, lines]) => lines[0]?.kind !== "usage").map(([kind]) => kind);
  const ranks: (readonly [name: string, key: string])[][] = [
    charges.map(([key]) => [key, key]),
    [...meters].flatMap(([meter, [only, rival]]) => (meter && only && !rival ? [[meter, only[0]] as const] : [])),
    kinds.flatMap((kind) => [kind, ...(KIND_NAMES[kind] ?? [])].map((name) => [name, kind] as const)),
    ours.has("fee") ? plans.map((plan) => [plan, "fee"]) : [],
  ];
  const names = ranks
    .flatMap((rank) => rank.toSorted(([a], [b]) => b.length - a.length))
    .map(([name, key]) => [words(name), key] as const)
    .filter(([name]) => name.trim() !== "");
  const descriptions = [...ours].flatMap(([key, lines]) =>
    lines.map((line) => [words(line.description), key] as const),
  );
  const whole = new Map([...descriptions, ...names.toReversed()]);
  return ({ name, code = "" }) => {
    const own = words(name);
    return whole.get(words(code)) ?? whole.get(own) ?? names.find(([part]) => own.includes(part))?.[1];
  };
}

/** Between spaces, so that `apiCalls`, `api_calls` and `API calls` are equal, and only whole words are found in others. */
function words(text: string): string {
  const parted = text.normalize("NFC").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return ` ${parted} `.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, " ");
}
