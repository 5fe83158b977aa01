import type { Period } from "../../domain/accounts/index.js";
import { type Claim, type MeteredCycle, sum, toDecimal } from "../../domain/audit/index.js";
import { type Decimal, grouped, minorUnit, ONE, sumOf } from "../../domain/values/index.js";
import { grantsFor, ownPurses, purseOf, type Wallets } from "./check-credit.js";
import type { CheckedLine } from "./check-lines.js";
import type { Contracts } from "./contracts.js";
import type { Findings } from "./discrepancy.js";

const totalOf = (claims: readonly Claim[] = []): Decimal => toDecimal(sum(claims.map(({ amount }) => amount)));

const fundsIn = ({ grants, commitment }: Claim): string =>
  [...grants.map((id) => `the grant ${id}`), ...(commitment === null ? [] : [`the commitment ${commitment}`])].join(
    ", then ",
  );

/**
 * For a closed period whose bill and credit are right: what it has left to commitments and to its payer's grants. The
 * pots share out the rounded lines, so each may differ by their rounding.
 */
export async function checkPots(
  findings: Findings,
  { contracts, wallets }: { readonly contracts: Contracts; readonly wallets: Wallets },
  period: Period,
  lines: readonly CheckedLine[],
  metered: MeteredCycle | undefined,
): Promise<void> {
  const { id, account, payer, currency, billedIn } = period;
  const closedUs = period.closedUs as number;
  const isPending = account.periods.some((each) => each.id === billedIn && each.closedUs === null);
  if (isPending || period.variance !== null) return;
  const place = { customer: account.customer, period };
  const stored = contracts.pots.get(id) ?? [];
  const rounding = (BigInt(lines.length + 2) * ONE) / 10n ** BigInt(minorUnit(currency)) / 2n;
  const own = ownPurses(wallets, period);
  if (metered && own === undefined) {
    const cells = metered.costs.charges.flatMap((charge) => charge.cells);
    const most = sumOf(cells, ({ payable }) => toDecimal(payable)) - sumOf(lines, ({ wallet }) => wallet);
    if (totalOf(stored) > most + rounding)
      findings.compare(
        "potMismatch",
        place,
        ["The usage that grants left unpaid", most],
        ["in the pots", totalOf(stored)],
      );
    return;
  }
  const commitments = contracts
    .commitmentsOf(payer ?? account.customer, closedUs)
    .filter((term) => term.currency === currency);
  const grants = (payer === null ? [] : grantsFor(wallets, payer, period))
    .filter(({ revokedUs }) => (revokedUs ?? Infinity) > closedUs)
    .map((grant) => purseOf(grant, period));
  const due = grouped((await metered?.claims(own ?? [], { commitments, grants })) ?? [], fundsIn);
  const found = grouped(stored, fundsIn);
  due.delete("");
  for (const funds of new Set([...due.keys(), ...found.keys()])) {
    const [expected, actual] = [totalOf(due.get(funds)), totalOf(found.get(funds))];
    const most = rounding * BigInt(Math.max(found.get(funds)?.length ?? 0, 1));
    if (expected - actual > most || actual - expected > most)
      findings.compare("potMismatch", place, [`The raw events' cost for ${funds}`, expected], ["in the pots", actual]);
  }
}
