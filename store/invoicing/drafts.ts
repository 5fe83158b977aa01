import { sql } from "kysely";
import {
  type Account,
  hasSomethingToInvoice,
  isSection,
  type Period,
  readingsIn,
} from "../../domain/accounts/index.js";
import type { CycleEvents } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { type Dealings, hostOf, type Section, type Settlement, Settler } from "../../domain/contracts/index.js";
import {
  billsOf,
  type Drafting,
  describerOf,
  draftInvoices,
  type Invoice,
  involvedIn,
  type LineTotal,
  payInOrder,
  withMemberPrices,
} from "../../domain/invoicing/index.js";
import { grouped, LATEST_US } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts, loadForBills } from "../accounts/index.js";
import {
  closedMembers,
  loadDealings,
  type OpenMember,
  openMembers,
  type PeriodsOf,
  probe,
  readInvoiced,
} from "../contracts/index.js";
import { historyIn, loadTotals, streamedEvents } from "../history/index.js";
import type { Needs } from "../needs.js";

/** With more, a draft takes the draws as they were made, and only the close reads the events. */
const MAX_DRAFT_READINGS = 50_000;
const MEMBERS_PER_READ = 250;

interface Ref {
  readonly id: string;
  readonly customer: string;
}

export interface DraftOptions {
  /** Leaves a payer's members out. */
  readonly alone?: boolean;
  /** Gets each account, members too, with its drafts' bills posted, and so with their draws. */
  readonly onPosted?: (account: Account) => void;
  /** By customer, for a preview: an account in the place of the stored one, and the facts that it would have added. */
  readonly given?: ReadonlyMap<string, { readonly account: Account; readonly facts: readonly LineTotal[] }>;
}

interface Drafts {
  readonly invoices: Map<string, Invoice>;
  readonly settlements: Map<string, Settlement>;
}

/** By id. Open periods need a snapshot; closed ones come from their stored facts, and are the same in any transaction. */
export async function buildDrafts(
  runtime: Needs<"catalogs">,
  tx: Sql,
  refs: readonly Ref[],
  options: DraftOptions = {},
): Promise<Map<string, Invoice>> {
  return refs.length === 0 ? new Map() : (await draft(await runtime.catalogs.load(tx), tx, refs, options)).invoices;
}

async function draft(catalogs: CatalogHistory, tx: Sql, refs: readonly Ref[], options: DraftOptions): Promise<Drafts> {
  const { given } = options;
  const ids = new Set(refs.map(({ id }) => id));
  const { accounts } = await loadForBills(
    tx,
    refs.filter(({ customer }) => !given?.has(customer)),
  );
  for (const { customer } of refs)
    if (given?.has(customer)) accounts.set(customer, given.get(customer)?.account as Account);
  const wanted = new Map(
    [...accounts.values()].map((account) => [account, account.periods.filter(({ id }) => ids.has(id))]),
  );
  const totals = await loadTotals(tx, [...accounts.keys()], [...ids, ...correctedIn(given)]);
  const spans = [...wanted.values()].flat().flatMap(({ id, account, startUs, endUs, retired }) => {
    return retired ? [] : [{ id, customer: account.customer, fromUs: startUs, toUs: endUs }];
  });
  const counts = await historyIn(tx).verdicts.countUnrated(spans);
  const unrated = new Map(spans.map(({ id }, index) => [id, counts[index]]));

  const drafts: Drafts = { invoices: new Map(), settlements: new Map() };
  for await (const [account, drafting] of draftingsOf(catalogs, tx, wanted, options)) {
    const stored = [...(totals.get(account.customer) ?? []), ...(given?.get(account.customer)?.facts ?? [])];
    const { invoices, settlements } = draftInvoices(catalogs, account, wanted.get(account) ?? [], stored, drafting);
    options.onPosted?.(account);
    const describe = describerOf(catalogs, account.periods);
    for (const invoice of invoices) {
      const members = drafting.members?.get(invoice.id) ?? [];
      const unratedEvents = members.reduce(
        (count, member) => count + member.unratedEvents,
        unrated.get(invoice.id) ?? 0,
      );
      drafts.invoices.set(invoice.id, withMemberPrices(describe({ ...invoice, unratedEvents }), members));
    }
    for (const [{ id }, settlement] of settlements) drafts.settlements.set(id, settlement);
  }
  return drafts;
}

/** No stored fact says that these are billed in a previewed invoice. */
function correctedIn(given: DraftOptions["given"]): string[] {
  return [...(given?.values() ?? [])].flatMap(({ facts }) => facts.map(({ scope }) => scope.periodId));
}

async function* draftingsOf(
  catalogs: CatalogHistory,
  tx: Sql,
  wanted: PeriodsOf,
  options: DraftOptions,
): AsyncGenerator<[Account, Drafting]> {
  const involved = new Map([...wanted].map(([account, own]) => [account, involvedIn(account, own)]));
  const atHand = new Map(
    [...wanted].map(([account, own]) => {
      const corrected = account.periods.filter(({ billedIn }) => own.some(({ id }) => id === billedIn));
      return [account, [...new Set([...own, ...corrected, ...(involved.get(account) ?? [])])]];
    }),
  );
  const all = await loadDealings(tx, atHand);
  const invoiced = await readInvoiced(tx, involved, all, false);
  const eventsOf = (period: Period): CycleEvents | undefined =>
    readingsIn(period) > MAX_DRAFT_READINGS ? undefined : streamedEvents((work) => work(tx), catalogs, period, null);
  for (const [account, periods] of involved) {
    const paid = await payInOrder(catalogs, account, periods, eventsOf);
    const loaded = all.get(account);
    if (loaded === undefined) {
      yield [account, { paid }];
      continue;
    }
    const probed = await probe(catalogs, account, periods, { funds: loaded.funds, paid }, eventsOf);
    const hosts = account.settles && !options.alone ? (atHand.get(account) as Period[]) : [];
    const { sections, members } = await readSections(catalogs, tx, hosts, wanted.get(account) as Period[], options);
    yield [account, { paid, members, dealings: { ...loaded, invoiced, probed, sections } }];
  }
}

export interface Sections extends Pick<Dealings, "sections">, Required<Pick<Drafting, "members">> {
  /** The ids of the hosts that have a member which is still open. */
  readonly waiting: ReadonlySet<string>;
}

/** The members' periods on these periods of one payer. Only those on the `shown` ones come with their lines. */
export async function readSections(
  catalogs: CatalogHistory,
  tx: Sql,
  periods: readonly Period[],
  shown: readonly Period[],
  options: DraftOptions = {},
): Promise<Sections> {
  const shownIds = new Set(shown.map(({ id }) => id));
  const hosts = periods.filter(({ id, kind, closedUs }) => kind === "cycle" && (closedUs === null || shownIds.has(id)));
  const closed = await closedMembers(
    tx,
    hosts.map(({ id }) => id),
  );
  const account = hosts.find(({ closedUs }) => closedUs === null)?.account;
  const open = (account ? await openMembersOf(tx, account.customer, options) : []).flatMap((member) => {
    const host = hostOf(account as Account, member);
    return host && hosts.includes(host) ? { ...member, hostId: host.id } : [];
  });

  const sections = new Map(
    [...grouped(closed, ({ hostId }) => hostId)].map(([id, own]): [string, Section[]] => [id, own]),
  );
  const members = new Map<string, Invoice[]>();
  const listed = [...closed.filter(({ hostId }) => shownIds.has(hostId)), ...open];
  for (const batch of batchesOf(listed)) {
    const { invoices, settlements } = await draft(catalogs, tx, batch, options);
    const inOrder = batch.map((member) => ({ ...member, invoice: invoices.get(member.id) as Invoice }));
    inOrder.sort((a, b) => compare(a.customer, b.customer) || compare(a.invoice.periodStart, b.invoice.periodStart));
    for (const { id, hostId, invoice } of inOrder) {
      const settlement = settlements.get(id);
      if (settlement) push(sections, hostId, settlement);
      if (shownIds.has(hostId)) push(members, hostId, invoice);
    }
  }
  return { sections, members, waiting: new Set(open.map(({ hostId }) => hostId)) };
}

async function openMembersOf(tx: Sql, payer: string, { given }: DraftOptions): Promise<OpenMember[]> {
  const previewed = [...(given?.values() ?? [])].flatMap(({ account }) =>
    account.periods
      .filter(
        (each) =>
          each.stored &&
          each.closedUs === null &&
          each.payer === payer &&
          isSection(each) &&
          hasSomethingToInvoice(each),
      )
      .map((each) => ({ ...each, customer: account.customer })),
  );
  return [...(await openMembers(tx, payer)).filter(({ customer }) => !given?.has(customer)), ...previewed];
}

/** In order of customer, each of whom is in one batch. */
function batchesOf<Member extends Ref>(members: readonly Member[]): Member[][] {
  const batches: Member[][] = [];
  for (const [, own] of [...grouped(members, ({ customer }) => customer)].sort(([a], [b]) => compare(a, b))) {
    if ((batches.at(-1)?.length ?? Infinity) >= MEMBERS_PER_READ) batches.push([]);
    batches.at(-1)?.push(...own);
  }
  return batches;
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

function push<Value>(lists: Map<string, Value[]>, key: string, value: Value): void {
  if (!lists.has(key)) lists.set(key, []);
  lists.get(key)?.push(value);
}

/** With all of a customer's drafts. Undefined where it has had no commitment and no member. Use a snapshot. */
export async function settlerOf(runtime: Needs<"catalogs">, tx: Sql, customer: string): Promise<Settler | undefined> {
  const catalogs = await runtime.catalogs.load(tx);
  const refs = await builder(tx)
    .selectFrom("periods")
    .select(["id", "customer"])
    .where("customer", "=", customer)
    .where(sql<boolean>`book = 0 and closed_at is null and kind = 'cycle'`)
    .execute();
  const accounts =
    refs.length > 0
      ? (await loadForBills(tx, refs)).accounts
      : await loadAccounts(tx, new Map([[customer, LATEST_US]]));
  const account = accounts.get(customer);
  if (!account?.settles) return undefined;
  const open = account.periods.filter(({ closedUs, kind }) => closedUs === null && kind === "cycle");
  for await (const [, { paid, dealings }] of draftingsOf(catalogs, tx, new Map([[account, open]]), {})) {
    return new Settler(
      catalogs,
      account,
      billsOf(catalogs, account, involvedIn(account, open), paid),
      dealings as Dealings,
    );
  }
  return undefined;
}
