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
  const shareOf = (line: BilledLine, charge: string) =>
    line.shares?.get(charge) ?? (line.charge === charge ? line.cost : ZERO);
  const total = (some: BilledLine[], charge: string) => sum(some.map((line) => shareOf(line, charge)));
  const usage = lines.filter(({ kind }) => kind === "usage");
  const charges = [...new Set(usage.map(({ charge }) => charge as string))].filter(payable);
  // A grant pays a charge's usage, less what its maximum and discounts took off. It pays no top-up.
  const due = new Map(charges.map((name) => [name, least(total(usage, name), total(lines, name))]));
  const paid = charges.filter((name) => due.get(name)?.gt(0));
  const raised = paid.filter((name) => lines.some(({ kind, charge }) => kind === "minimum" && charge === name));
  const roundedLines = [
    ...lines.map((line) => {
      const counted = line.kind === "usage" ? paid : paid.filter((name) => !raised.includes(name));
      return sum(counted.map((name) => shareOf(line, name)));
    }),
    ...raised.map((name) => (due.get(name) as Exact).minus(total(usage, name))),
  ].map((cost) => toMinor(cost, currency));
  let drawn = ZERO;
  for (const purse of usable) {
    for (const [name, cost] of due) {
      const part = pays(purse, name) ? greatest(least(cost, purse.left), ZERO) : ZERO;
      purse.left = purse.left.minus(part);
      due.set(name, cost.minus(part));
      drawn = drawn.plus(part);
    }
  }
  const ceiling = greatest(sum(roundedLines), ZERO);
  const paidInFull = drawn.gt(0) && [...due.values()].every((cost) => cost.lte(0));
  const validInPart = usable.some((purse) => opens(purse) > period.start || expires(purse) < period.end);
  const scopes = new Set(usable.map(({ grant }) => JSON.stringify(grant.charges)));
  return {
    drawn: to18(drawn),
    credit: (paidInFull ? ceiling : least(toMinor(drawn, currency), ceiling)).neg(),
    dependsOnOrder: validInPart || (scopes.size > 1 && usable.some(({ left }) => left.isZero())),
  };
}
