import { type Account, type Grant, isOpenTo, type Period, planFunds } from "../accounts/index.js";
import type { Fund, Payment } from "../billing/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import { type Decimal, max, sumOf } from "../values/index.js";

/** What the period's usage has drawn. */
export function drawsOf({ lines }: Period): Payment[] {
  const usage = [...lines.values()].filter(({ kind }) => kind === "usage");
  return usage.flatMap(({ charge, group, draws }) => draws.map((entry) => ({ ...entry, charge: charge ?? "", group })));
}

/** A revoked grant has for a period what it has paid there, and no more. */
function keptIn(period: Period, grant: Grant): Fund {
  const own = (payments: readonly Payment[]): Decimal =>
    sumOf(payments, ({ grantId, amount }) => (grantId === grant.id ? amount : 0n));
  const room = max(own(drawsOf(period)) - own(period.variance?.payments ?? []), 0n);
  return { ...grant, revokedUs: null, spans: null, room, isSpent: true };
}

/** Shares an account's grants among its cycles, earliest first, and changes nothing. */
export class Purse {
  readonly #left: Map<string, Decimal>;

  /** What `yielding` periods have drawn is there for earlier ones. Any other period keeps its draws for itself. */
  constructor(
    private readonly catalogs: CatalogHistory,
    { grants }: Account,
    private readonly yielding: ReadonlySet<Period>,
  ) {
    this.#left = new Map(grants.map(({ id, amount, used }) => [id, amount - used]));
    for (const period of yielding) this.#add(drawsOf(period), 1n);
  }

  /** Once for each period, followed by `spend`. A grant with nothing for it is left out, and so moves no rounding. */
  fundsFor(period: Period): Fund[] {
    if (!this.yielding.has(period)) this.#add(drawsOf(period), 1n);
    this.#add(period.variance?.payments ?? [], -1n);
    const given = period.account.grants.filter((grant) => grant.periodId === null && isOpenTo(grant, period));
    return [
      ...planFunds(this.catalogs, period),
      ...given.map(
        (grant): Fund =>
          grant.revokedUs === null
            ? { ...grant, spans: null, room: max(this.#left.get(grant.id) as Decimal, 0n) }
            : keptIn(period, grant),
      ),
    ].filter(({ room }) => room > 0n);
  }

  spend(payments: readonly Payment[]): void {
    this.#add(payments, -1n);
  }

  #add(payments: readonly Payment[], sign: bigint): void {
    for (const { grantId, amount } of payments)
      this.#left.set(grantId, (this.#left.get(grantId) ?? 0n) + sign * amount);
  }
}
