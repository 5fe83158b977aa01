import type { BilledLine } from "./bill-period.js";
import { instant, type ServicePeriod } from "./calendar.js";
import { type Exact, exact, greatest, least, sum, to18, toMinor, ZERO } from "./exact.js";
import type { GrantDocument } from "./inputs.js";

export interface Purse {
  grant: Omit<GrantDocument, "customer">;
  left: Exact;
}

export interface Draw {
  drawn: Exact;
  /** The invoice's credit line. */
  credit: Exact;
  /** Another arrival order could draw another amount in this period. */
  dependsOnOrder: boolean;
}

export const purseOf = (grant: Purse["grant"]): Purse => ({ grant, left: exact(grant.amount) });

const opens = ({ grant }: Purse): bigint => (grant.start ? instant(grant.start) : 0n);
const expires = ({ grant }: Purse): bigint => instant(grant.expires ?? "9000-01-01");
const pays = ({ grant }: Purse, charge: string): boolean => grant.charges?.includes(charge) ?? true;

/** Pays one period's usage from the purses, and takes it out of them. */
export function drawCredit(purses: Purse[], period: ServicePeriod, lines: BilledLine[], currency: string): Draw {
  const usable = purses
    .filter((purse) => (purse.grant.currency ?? currency) === currency)
    .filter((purse) => opens(purse) < period.end && expires(purse) > period.start)
    .sort((a, b) => (a.grant.priority ?? 0) - (b.grant.priority ?? 0) || Number(expires(a) - expires(b)));
  const payable = (charge: string) => usable.some((purse) => pays(purse, charge));
  const due = new Map<string, Exact>();
  const roundedLines: Exact[] = [];
  for (const line of lines) {
    if (line.kind === "fee" || line.kind === "minimum") continue;
    const shares = [...(line.shares ?? [[line.charge as string, line.cost] as const])].filter(([name]) =>
      payable(name),
    );
    for (const [name, cost] of shares) due.set(name, (due.get(name) ?? ZERO).plus(cost));
    roundedLines.push(toMinor(sum(shares.map(([, cost]) => cost)), currency));
  }
  const negative = [...due.values()].some((cost) => cost.lt(0));
  let drawn = ZERO;
  for (const purse of usable) {
    for (const [name, cost] of due) {
      const paid = pays(purse, name) ? greatest(least(cost, purse.left), ZERO) : ZERO;
      purse.left = purse.left.minus(paid);
      due.set(name, cost.minus(paid));
      drawn = drawn.plus(paid);
    }
  }
  const ceiling = greatest(sum(roundedLines), ZERO);
  const paidInFull = drawn.gt(0) && [...due.values()].every((cost) => cost.lte(0));
  const validInPart = usable.some((purse) => opens(purse) > period.start || expires(purse) < period.end);
  const scopes = new Set(usable.map(({ grant }) => JSON.stringify(grant.charges)));
  return {
    drawn: to18(drawn),
    credit: (paidInFull ? ceiling : least(toMinor(drawn, currency), ceiling)).neg(),
    dependsOnOrder: negative || validInPart || (scopes.size > 1 && usable.some(({ left }) => left.isZero())),
  };
}
