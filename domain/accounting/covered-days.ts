import { type Decimal, grouped, type Interval, max, min, roundMoney, sumOf } from "../values/index.js";
import type { BookedPeriod, Books } from "./books.js";
import { dayAt } from "./month.js";
import { type Source, totalOf } from "./sources.js";
import { byDay, type Share } from "./spread.js";

/** Which days' usage each kind of money has paid in one cycle. */
export interface Covered {
  /** By id, of the grants that are followed one by one. */
  readonly grants: ReadonlyMap<string, readonly Share[]>;
  /** Of all grants. */
  readonly credit: readonly Share[];
  readonly commitments: ReadonlyMap<string, readonly Share[]>;
}

interface Claim {
  readonly id: string;
  readonly amount: Decimal;
  /** Null pays for any. */
  readonly meter: string | null;
  readonly valid: Interval;
}

const ALWAYS: Interval = { fromUs: 0, toUs: Infinity };

/** By the id of the source, or of a cycle that is not invoiced. */
export function coveredDays(books: Books, sources: ReadonlyMap<string, Source>): Map<string, Covered> {
  const periods = new Map(books.periods.map((period) => [period.id, period]));
  const grants = new Map(books.grants.map((grant, rank) => [`${grant.customer}\0${grant.id}`, { ...grant, rank }]));
  const terms = new Map(
    books.commitments.map(({ commitment: { id, startUs, endUs } }) => [id, { fromUs: startUs, toUs: endUs }]),
  );

  function claimsOn({ customer, draws }: BookedPeriod): Claim[] {
    const claims = draws.map(({ grantId: id, meter, amount }) => {
      const { startUs, expiresUs, charges, where, rank = grants.size } = grants.get(`${customer}\0${id}`) ?? {};
      const valid = { fromUs: startUs ?? 0, toUs: expiresUs ?? Infinity };
      // A grant for every charge may be drawn on any line, since the bill is the same.
      return { id, meter: (charges ?? where) ? meter : null, amount, rank, valid };
    });
    return claims.sort((a, b) => a.rank - b.rank);
  }

  function coveredIn(period: BookedPeriod | undefined, source: Source | undefined): Covered {
    const unpaid = new UnpaidUsage(period, source);
    const claims = period ? claimsOn(period) : [];
    const byGrant = unpaid.pay(claims);
    const rest = -totalOf(source?.lines.get("credit")) - sumOf(claims, ({ amount }) => amount);
    const others = unpaid.pay([
      { id: "", amount: roundMoney(rest, source?.currency ?? ""), meter: null, valid: ALWAYS },
    ]);
    const drawn = [...grouped(source?.lines.get("commitment") ?? [], (line) => line.commitment ?? "")];
    return {
      grants: byGrant,
      credit: byDay([...byGrant.values(), ...others.values()].flat()),
      commitments: unpaid.pay(
        drawn.map(([id, own]) => ({ id, amount: -totalOf(own), meter: null, valid: terms.get(id) ?? ALWAYS })),
      ),
    };
  }
  const ids = new Set([...sources.keys(), ...periods.keys()]);
  return new Map([...ids].map((id) => [id, coveredIn(periods.get(id), sources.get(id))]));
}

/** What is left to pay of a cycle's days, in all and on each meter. */
class UnpaidUsage {
  readonly #days: Map<number, Decimal>;
  readonly #late: Map<number, Decimal>;
  readonly #meters: Map<string | null, Map<number, Decimal>>;

  constructor(period: BookedPeriod | undefined, source: Source | undefined) {
    const amountsOf = (shares: readonly Share[]): Map<number, Decimal> =>
      new Map(byDay(shares).map(({ dayUs, amount }) => [dayUs, amount]));
    const used = (period?.days ?? []).map(({ dayUs, meter, cost }) => ({ dayUs, meter, amount: cost }));
    // A gauge's events do not say on which days it earns.
    const metered = used.filter(({ meter }) => !period?.gauges.has(meter));
    this.#days = amountsOf(source?.payable ?? used);
    this.#late = amountsOf(source?.late ?? []);
    this.#meters = new Map([...grouped(metered, ({ meter }) => meter)].map(([name, own]) => [name, amountsOf(own)]));
  }

  /**
   * In order, each pays the earliest days on which it is valid, and then any that are left. What exceeds the cycle's
   * usage has paid for members' late usage.
   */
  pay(claims: readonly Claim[]): Map<string, Share[]> {
    const open = claims.map((claim) => ({ ...claim, shares: [] as Share[] }));
    let own = max(
      sumOf(this.#days.values(), (amount) => amount),
      0n,
    );
    for (const claim of open) {
      const within = min(max(claim.amount, 0n), own);
      const excess = { ...claim, amount: claim.amount - within, valid: ALWAYS, meter: null };
      claim.amount = within + this.#take(excess, claim.shares, this.#late);
      own -= within;
    }
    for (const claim of open) claim.amount = this.#take(claim, claim.shares);
    for (const claim of open) claim.amount = this.#take({ ...claim, valid: ALWAYS }, claim.shares);
    for (const claim of open) this.#take({ ...claim, valid: ALWAYS, meter: null }, claim.shares);
    const byId = [...grouped(open, ({ id }) => id)];
    return new Map(byId.map(([id, own]) => [id, byDay(own.flatMap(({ shares }) => shares))]));
  }

  /** Adds to `shares`, and returns what is left of the amount. */
  #take({ amount, meter, valid }: Claim, shares: Share[], days = this.#days): Decimal {
    const ofMeter = this.#meters.get(meter);
    let left = amount;
    for (const [dayUs, unpaid] of days) {
      if (left <= 0n) break;
      if (dayUs < dayAt(valid.fromUs) || dayUs >= valid.toUs) continue;
      const room = ofMeter ? (ofMeter.get(dayUs) ?? 0n) : unpaid;
      const taken = max(min(left, min(unpaid, room)), 0n);
      days.set(dayUs, unpaid - taken);
      ofMeter?.set(dayUs, room - taken);
      shares.push({ dayUs, amount: taken });
      left -= taken;
    }
    return left;
  }
}
