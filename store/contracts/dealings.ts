import { type Account, isSection, type Period } from "../../domain/accounts/index.js";
import { type CycleEvents, isEntry, type Payment, probesOf } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import {
  type Dealings,
  NO_DEALINGS,
  type Pot,
  type Reached,
  type Settled,
  type SettledBy,
  type SharedFunds,
  slicingOf,
} from "../../domain/contracts/index.js";
import { billsOf, type PaidInOrder } from "../../domain/invoicing/index.js";
import { type Decimal, decimal, grouped, roundMoney, sumOf } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { loadGrants } from "../accounts/index.js";
import { changeOf, historyIn, unstoredFacts } from "../history/index.js";
import { loadCommitments } from "./commitment-rows.js";
import { loadItems } from "./item-rows.js";

/** The periods at hand of some accounts. */
export type PeriodsOf = ReadonlyMap<Account, readonly Period[]>;

function hasDealings({ settles }: Account, periods: readonly Period[]): boolean {
  const hasEntries = ({ lines }: Period): boolean =>
    [...lines.values()].some(({ kind, group }) => isEntry(kind, group));
  return (
    settles || periods.some((each) => each.owes || each.payer !== null || each.billedIn !== null || hasEntries(each))
  );
}

/** Without their sections and what is `Prepared`. An account with nothing but cycles has none, and costs no query. */
export async function loadDealings(db: Sql, all: PeriodsOf): Promise<Map<Account, Dealings>> {
  const dealing = [...all].filter(([account, periods]) => hasDealings(account, periods));
  if (dealing.length === 0) return new Map();
  const periods = dealing.flatMap(([, own]) => own);
  const customers = dealing.map(([{ customer }]) => customer);
  const settling = dealing.flatMap(([{ customer, settles }]) => (settles ? customer : []));
  const items = grouped(
    await loadItems(
      db,
      customers,
      periods.map(({ id }) => id),
    ),
    ({ customer }) => customer,
  );
  const funds = await loadFunds(db, [...new Set([...settling, ...periods.flatMap(({ payer }) => payer ?? [])])]);
  const pots = grouped(await readPots(db, "payer", settling), ({ key }) => key);
  const settled = grouped(await readSettled(db, customers), ({ customer }) => customer);
  // A closed period is at hand for its corrections, or is the invoice that has them.
  const closed = dealing.flatMap(([account, own]) =>
    account.settles || own.some(({ payer }) => payer) ? account.periods : [],
  );
  const corrected = closed.filter(({ billedIn }) => billedIn !== null).map(({ id }) => id);
  const earlierPots = grouped(await readPots(db, "period_id", corrected), ({ key }) => key);
  const hosts = await readHosts(
    db,
    periods.some(({ payer }) => payer) ? closed.filter(isSection).map(({ id }) => id) : [],
  );
  return new Map(
    dealing.map(([account]) => {
      const own = {
        items: items.get(account.customer),
        pots: pots.get(account.customer),
        settled: settled.get(account.customer),
      };
      return [
        account,
        {
          ...NO_DEALINGS,
          funds,
          earlierPots,
          hosts,
          items: own.items ?? [],
          pots: own.pots ?? [],
          settled: own.settled ?? [],
        },
      ];
    }),
  );
}

export async function loadFunds(db: Sql, payers: readonly string[]): Promise<Map<string, SharedFunds>> {
  if (payers.length === 0) return new Map();
  const commitments = grouped(await loadCommitments(db, payers), ({ customer }) => customer);
  const grants = grouped(await loadGrants(db, payers, []), ({ customer }) => customer);
  return new Map(
    payers.map((payer) => [payer, { commitments: commitments.get(payer) ?? [], grants: grants.get(payer) ?? [] }]),
  );
}

async function readPots(
  db: Sql,
  by: "payer" | "period_id",
  keys: readonly string[],
): Promise<Reached<Pot & { key: string }>[]> {
  if (keys.length === 0) return [];
  const rows = await builder(db)
    .selectFrom("pots")
    .select(({ fn, ref }) => [ref(by).as("key"), fn.sum<string>("amount").as("amount")])
    .select(["start_at as startUs", "reach_at as reachUs", "from_at as fromUs", "commitment", "grants"])
    .$narrowType<{ grants: string[] }>()
    .where(by, "=", anyOf(keys))
    .groupBy([by, "start_at", "reach_at", "from_at", "commitment", "grants"])
    .execute();
  return rows.map((row) => ({ ...row, amount: decimal(row.amount) }));
}

async function readSettled(db: Sql, customers: readonly string[]): Promise<(SettledBy & { customer: string })[]> {
  const rows = await builder(db)
    .selectFrom("settled")
    .select([
      "customer",
      "period_id as periodId",
      "kind",
      "subject",
      "start_at as startUs",
      "reach_at as reachUs",
      "amount",
    ])
    .$narrowType<Pick<Settled, "kind">>()
    .where("customer", "=", anyOf(customers))
    .execute();
  return rows.map((row) => ({ ...row, amount: decimal(row.amount) }));
}

/** By the id of each of these that is a member's closed period: the payer's invoice that has it. */
export async function readHosts(db: Sql, periodIds: readonly string[]): Promise<Map<string, string>> {
  if (periodIds.length === 0) return new Map();
  const rows = await builder(db)
    .selectFrom("sections")
    .select(["period_id", "host_id"])
    .where("period_id", "=", anyOf(periodIds))
    .execute();
  return new Map(rows.map((row) => [row.period_id, row.host_id]));
}

/** For `Prepared.invoiced`, in a snapshot. Only a member's corrections, and those that a credit note may absorb, need it. */
export async function readInvoiced(
  tx: Sql,
  all: PeriodsOf,
  dealings: ReadonlyMap<Account, Dealings>,
  withUnstored: boolean,
): Promise<Map<string, Decimal>> {
  const wanted = [...dealings].flatMap(([account, { items }]) => {
    const own = all.get(account) ?? [];
    const open = new Set<string | null>(own.filter(({ closedUs }) => closedUs === null).map(({ id }) => id));
    return own.filter(
      ({ payer, billedIn }) => open.has(billedIn) && (payer !== null || items.some(({ note }) => note)),
    );
  });
  if (wanted.length === 0) return new Map();
  const byId = new Map(wanted.map((period) => [period.id, period]));
  const customers = [...new Set(wanted.map(({ account }) => account.customer))];
  const totals = await historyIn(tx).totals.of({ customers, periodIds: [...byId.keys()] });
  const sums = totals.map(({ scope: { periodId, invoiceId, lineId, lineKind, group }, cost, credit }) => {
    return { periodId, invoiceId, lineId, lineKind: lineKind as string | null, group, cost, credit };
  });
  for await (const fact of withUnstored ? unstoredFacts(tx) : []) {
    if (byId.has(fact.periodId)) sums.push({ ...fact, ...changeOf(fact) });
  }
  const earlier = sums.filter(
    (sum) => sum.invoiceId !== byId.get(sum.periodId)?.billedIn && !isEntry(sum.lineKind, sum.group),
  );
  const byPeriod = grouped(earlier, ({ periodId }) => periodId);
  return new Map(
    wanted.map(({ id, currency }) => {
      const lines = grouped(byPeriod.get(id) ?? [], ({ lineId }) => lineId).values();
      return [
        id,
        sumOf(
          lines,
          (own) =>
            roundMoney(
              sumOf(own, ({ cost }) => cost),
              currency,
            ) - sumOf(own, ({ credit }) => credit),
        ),
      ];
    }),
  );
}

/** For `Prepared.probed`. It reads the events only of the periods within which a shared fund begins or ends. */
export async function probe(
  catalogs: CatalogHistory,
  account: Account,
  periods: readonly Period[],
  { funds, paid }: { readonly funds: Dealings["funds"]; readonly paid: PaidInOrder },
  eventsOf: (period: Period) => CycleEvents | undefined,
): Promise<Map<string, Payment[]>> {
  const cut = periods.flatMap((period) => {
    const shared = funds.get(period.payer ?? account.customer);
    const slicing = shared && slicingOf(period, shared);
    return slicing && slicing.slices.length > 1 ? { period, slicing } : [];
  });
  const probed = new Map<string, Payment[]>();
  const bills = cut.length > 0 ? billsOf(catalogs, account, periods, paid) : undefined;
  for (const { period, slicing } of cut) {
    const all = [...(bills?.get(period)?.funds ?? []), ...probesOf(slicing)];
    const cutsUs = slicing.slices.slice(1).map(({ fromUs }) => fromUs);
    probed.set(period.id, (await eventsOf(period)?.payInOrder(period.lines, all, cutsUs)) ?? []);
  }
  return probed;
}
