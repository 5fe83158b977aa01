import { type Account, type Grant, hasSomethingToInvoice, type Period, reachOf, sidesOf } from "../accounts/index.js";
import { type Bill, isEntry, NO_BILL, NOTHING, plus } from "../billing/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import { type Decimal, grouped, max, min, roundMoney, sumOf } from "../values/index.js";
import { drawsOf } from "../wallet/index.js";
import { absorb } from "./absorb.js";
import type { Dealings, Entry, Reached, Settled, SettledBy, Settlement } from "./dealings.js";
import { type CommitmentStanding, payFromGrants, standingsOf } from "./draw-down.js";
import { amountOf, charged, credited, ownEntries, totalOfSide } from "./entries.js";
import { added, type Pot, potsOf, type SharedFunds } from "./pots.js";

const NO_FUNDS: SharedFunds = { commitments: [], grants: [] };

type Part = Pick<Settlement, "entries" | "settled">;

/** Finds the entries of one account's open periods, as if they closed in order. It changes nothing. */
export class Settler {
  readonly settlements = new Map<Period, Settlement>();
  readonly #pots: Reached<Pot>[];
  readonly #settled: SettledBy[];

  /** `bills` is from `billsOf`, and not yet posted. */
  constructor(
    private readonly catalogs: CatalogHistory,
    private readonly account: Account,
    private readonly bills: ReadonlyMap<Period, Bill>,
    private readonly dealings: Dealings,
  ) {
    this.#pots = [...dealings.pots];
    this.#settled = [...dealings.settled];
    const open = [...bills.keys()].filter(({ closedUs }) => closedUs === null);
    for (const period of open.sort((a, b) => reachOf(a) - reachOf(b)))
      this.settlements.set(period, this.#settle(period));
  }

  /** After all the usage at hand, with the terms that have ended by this time. */
  standings(timeUs: number): CommitmentStanding[] {
    return this.#drawDown(Infinity, timeUs).standings;
  }

  /** The account's grants, with what all the usage at hand draws on them, its members' too. */
  grants(): Grant[] {
    const [rooms, { paid }] = [this.#rooms(Infinity), this.#drawDown(Infinity, 0)];
    return this.account.grants
      .filter(({ periodId }) => periodId === null)
      .map((grant) => {
        const left = (rooms.get(grant.id) as Decimal) - (paid.get(grant.id) as Decimal);
        return grant.revokedUs === null ? { ...grant, used: grant.amount - left } : grant;
      });
  }

  /** What corrections to an invoice have moved in shared money: on closed invoices, and on the drafts. */
  shiftsFor(invoiceId: string): { readonly closed: Decimal; readonly pending: Decimal } {
    const sum = (rows: readonly Settled[]): Decimal =>
      sumOf(rows, ({ kind, subject, amount }) => (kind === "shifted" && subject === invoiceId ? amount : 0n));
    return { closed: sum(this.dealings.settled), pending: sum(this.#settled) - sum(this.dealings.settled) };
  }

  #settle(period: Period): Settlement {
    const { catalogs, dealings } = this;
    const { id, currency, payer, startUs } = period;
    const earlier = [...this.#pots, ...this.#settled].filter(
      (row) => payer === null && (row.startUs ?? Infinity) <= startUs,
    );
    const reachUs = earlier.reduce((us, row) => Math.max(us, row.reachUs), reachOf(period));
    const corrected = [...this.bills.keys()].filter(({ billedIn }) => billedIn === id);
    const sections = dealings.sections.get(id) ?? [];
    const changes = corrected.flatMap((each) => {
      const before = dealings.invoiced.get(each.id);
      return before === undefined ? [] : [[each.id, this.#worthOf(each) - before] as const];
    });
    const potsByPeriod = new Map([period, ...corrected].map((each) => [each.id, this.#newPots(each)]));
    const pots = added([...potsByPeriod.values()].flat());
    if (payer === null) {
      for (const pot of added([...pots, ...sections.flatMap((each) => each.pots)]))
        this.#pots.push({ ...pot, startUs, reachUs });
    }

    const sides = sidesOf(period).map((side) => ({ side, total: totalOfSide(catalogs, side, dealings.items) }));
    const correctedPots = lists(
      corrected.map((each) => [dealings.hosts.get(each.id) ?? each.id, potsByPeriod.get(each.id) ?? []]),
    );
    // What a period with no invoice took would be on none.
    const isInvoiced = period.invoiced && hasSomethingToInvoice(period);
    const isPaying = period.kind === "cycle" && payer === null && this.account.settles && isInvoiced;
    const shared = isPaying ? this.#shared(period, reachUs) : { entries: [], settled: [] };
    const others =
      sumOf(sections, (each) => each.total - sumOf(each.corrections.values(), (amount) => amount)) +
      sumOf(shared.entries, (each) => (each.name.kind === "trueUp" ? 0n : amountOf(each, currency)));
    const refunds = this.#refunds(period, sides, others);
    const moved = isPaying ? lists([...correctedPots, ...sections.flatMap((each) => [...each.correctedPots])]) : [];
    // What the customer pays of a correction is less what commitments and grants take or give back for it.
    const shifts = [...sums([...moved].flatMap(([subject, own]) => this.#shiftsBy(subject, own, reachUs)))];
    const corrections = sums([...changes, ...refunds, ...shifts, ...sections.flatMap((each) => [...each.corrections])]);
    const parts: Part[] = [
      absorb(corrections, dealings.items, this.#settled),
      { entries: [], settled: shifts.map(([subject, amount]) => ({ kind: "shifted", subject, amount })) },
      shared,
    ];
    const entries = [
      ...ownEntries(catalogs, period, dealings.items),
      ...sides.map(({ side, total }) =>
        charged(side.kind === "advance" ? "fee" : "threshold", { deducts: side.id }, -total),
      ),
      ...parts.flatMap((part) => part.entries),
    ].filter((entry) => entry.movement !== undefined || amountOf(entry, currency) !== 0n);
    if (sections.length > 0) entries.push(credited({ members: "all" }, -sumOf(sections, ({ total }) => total)));
    const total =
      this.#worthOf(period) +
      sumOf(changes, ([, change]) => change) +
      sumOf(entries, (each) => amountOf(each, currency));
    if (payer !== null && period.kind === "cycle" && period.invoiced && total !== 0n)
      entries.push(credited({ payer }, total));

    const settled = parts.flatMap((part) => part.settled).filter(({ amount }) => amount !== 0n);
    for (const row of settled) this.#settled.push({ ...row, periodId: id, startUs, reachUs });
    const ofHosts = sums(changes.map(([each, change]) => [dealings.hosts.get(each) ?? each, change]));
    return { reachUs, entries, total, corrections: ofHosts, correctedPots, pots, potsByPeriod, settled };
  }

  /** The sum of its rounded lines once its bill is posted, without its entries. */
  #worthOf(period: Period, onlyKind?: string): Decimal {
    const billed = new Map((this.bills.get(period) ?? NO_BILL).lines.map((line) => [line.name.key, line]));
    const names = new Map([...period.lines, ...[...billed].map(([key, { name }]) => [key, name] as const)]);
    return sumOf(names, ([key, { kind, group }]) => {
      if (isEntry(kind, group) || kind !== (onlyKind ?? kind)) return 0n;
      const valuation = plus(billed.get(key)?.valuation ?? NOTHING, period.variance?.lines.get(key) ?? NOTHING);
      return amountOf({ valuation }, period.currency);
    });
  }

  /**
   * What a cycle gives back of its advance and threshold invoices is a correction to them. A threshold is of the whole
   * tree's usage, after shared money, so `others` is what members and that add to the invoice.
   */
  #refunds(
    period: Period,
    sides: readonly { side: Period; total: Decimal }[],
    others: Decimal,
  ): (readonly [string, Decimal])[] {
    if (sides.length === 0) return [];
    const fees = this.#worthOf(period, "fee");
    const advance = sumOf(sides, ({ side, total }) => (side.kind === "advance" ? total : 0n));
    const thresholds = sumOf(sides, ({ total }) => total) - advance;
    const usage = max(this.#worthOf(period) - fees + others, 0n);
    return [[period.id, min(fees - advance, 0n) + min(usage - thresholds, 0n)]];
  }

  #newPots(period: Period): Pot[] {
    const { funds, probed, earlierPots } = this.dealings;
    const shared = funds.get(period.payer ?? this.account.customer) ?? NO_FUNDS;
    const now = potsOf(this.catalogs, period, this.bills.get(period) as Bill, shared, probed.get(period.id) ?? []);
    return added([...now, ...(earlierPots.get(period.id) ?? []).map(negated)]);
  }

  /** What the grants pay for members, what is drawn of commitments, and true-ups, less what earlier invoices had. */
  #shared({ currency }: Period, reachUs: number): Part {
    const { paid, standings } = this.#drawDown(reachUs, reachUs);
    const part = { entries: [] as Entry[], settled: [] as Settled[] };
    for (const { id } of this.account.grants.filter((grant) => grant.currency === currency && paid.has(grant.id))) {
      const [before, after] = [this.#soFar("grant", id, reachUs), paid.get(id) as Decimal];
      if (after === before) continue;
      const entry = credited({ grant: id }, roundMoney(after, currency) - roundMoney(before, currency));
      part.entries.push({ ...entry, movement: { grantId: id, amount: after - before } });
      part.settled.push({ kind: "grant", subject: id, amount: after - before });
    }
    for (const { commitment, used, rest } of standings.filter((each) => each.commitment.currency === currency)) {
      const [{ id }, isPrepaid] = [commitment, commitment.type === "prepaid"];
      const kind = isPrepaid ? "drawn" : "trueUp";
      const amount = (isPrepaid ? used : rest) - this.#soFar(kind, id, reachUs);
      part.entries.push(charged(isPrepaid ? "commitment" : "trueUp", { commitment: id }, isPrepaid ? -amount : amount));
      part.settled.push({ kind, subject: id, amount });
    }
    return part;
  }

  /** What a correction's pots add to the entries of shared money, by invoice: a true-up's is the one that first had it. */
  #shiftsBy(corrected: string, pots: readonly Pot[], reachUs: number): (readonly [string, Decimal])[] {
    const entriesWithout = (without: readonly Pot[]): (readonly [string, Decimal])[] => {
      const { paid, standings } = this.#drawDown(reachUs, reachUs, without);
      const granted = sumOf(this.account.grants, ({ id, currency }) => roundMoney(paid.get(id) ?? 0n, currency));
      const committed = standings.flatMap(({ commitment, used, rest }): (readonly [string, Decimal])[] => {
        if (commitment.type === "prepaid") return [[corrected, -used]];
        const rows = this.#settled.filter(({ kind, subject }) => kind === "trueUp" && subject === commitment.id);
        const [first] = rows.sort((a, b) => a.reachUs - b.reachUs);
        return first ? [[first.periodId, rest]] : [];
      });
      return [[corrected, -granted], ...committed];
    };
    return [...entriesWithout([]), ...entriesWithout(pots).map(([id, amount]) => [id, -amount] as const)];
  }

  #soFar(kind: Settled["kind"], subject: string, reachUs: number): Decimal {
    return sumOf(this.#settled, (row) =>
      row.kind === kind && row.subject === subject && row.reachUs <= reachUs ? row.amount : 0n,
    );
  }

  #drawDown(
    reachUs: number,
    timeUs: number,
    without: readonly Pot[] = [],
  ): { paid: Map<string, Decimal>; standings: CommitmentStanding[] } {
    const { account, dealings } = this;
    const pots = added([...this.#pots.filter((pot) => pot.reachUs <= reachUs), ...without.map(negated)]);
    const { paid, left } = payFromGrants(pots, this.#rooms(reachUs));
    const { commitments } = dealings.funds.get(account.customer) ?? NO_FUNDS;
    return { paid, standings: standingsOf(commitments, dealings.items, left, timeUs) };
  }

  /** What each grant has for members, once the payer's own usage up to this time is paid. */
  #rooms(reachUs: number): Map<string, Decimal> {
    const { account, dealings, bills } = this;
    const billed = [...bills].filter(([period]) => reachOf(period) <= reachUs);
    const later = account.periods.filter((period) => period.closedUs === null && reachOf(period) > reachUs);
    const yielded = [...billed.map(([period]) => period), ...later].flatMap(drawsOf);
    const payments = billed.flatMap(([period, bill]) => [...bill.payments, ...(period.variance?.payments ?? [])]);
    return new Map(
      account.grants
        .filter(({ periodId }) => periodId === null)
        .map(({ id, amount, used, revokedUs }) => {
          const of = (draws: readonly { grantId: string; amount: Decimal }[]): Decimal =>
            sumOf(draws, (draw) => (draw.grantId === id ? draw.amount : 0n));
          const members = sumOf(dealings.settled, (row) =>
            row.kind === "grant" && row.subject === id && row.reachUs <= reachUs ? row.amount : 0n,
          );
          return [id, revokedUs === null ? max(amount - used + members + of(yielded) - of(payments), 0n) : members];
        }),
    );
  }
}

function sums(amounts: readonly (readonly [string, Decimal])[]): Map<string, Decimal> {
  return new Map([...grouped(amounts, ([key]) => key)].map(([key, own]) => [key, sumOf(own, ([, amount]) => amount)]));
}

function lists(pots: readonly (readonly [string, readonly Pot[]])[]): Map<string, Pot[]> {
  const all = [...grouped(pots, ([key]) => key)].map(
    ([key, own]) => [key, added(own.flatMap(([, each]) => each))] as const,
  );
  return new Map(all.filter(([, own]) => own.length > 0));
}

function negated(pot: Pot): Pot {
  return { ...pot, amount: -pot.amount };
}
