import {
  type Account,
  adoptUsage,
  eventSpanOf,
  hasSomethingToInvoice,
  isSection,
  Journal,
  latestEventUs,
  newAccount,
  openAdvance,
  openPeriod,
  type Period,
  periodAt,
  termsOf,
} from "../../domain/accounts/index.js";
import { CycleEvents, type EventPass, type Usage } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { openHost } from "../../domain/contracts/index.js";
import {
  type CustomerSubscription,
  type Subscription,
  tenuresOf,
  withSubscriptions,
} from "../../domain/cycles/index.js";
import { followLevels, openHeldPeriods } from "../../domain/gauges/index.js";
import {
  firstAffectedUs,
  type Invoice,
  movesEvents,
  rebill,
  refit,
  totalOfFact,
} from "../../domain/invoicing/index.js";
import { grouped, MeterlineError } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts } from "../accounts/index.js";
import { openingOf, storedLevels } from "../gauges/index.js";
import { historyIn } from "../history/index.js";
import { buildDrafts, legalInvoices } from "../invoicing/index.js";
import type { Needs } from "../needs.js";
import { type WithPaymentStatus, withPaymentStatus } from "../payments/index.js";
import { type AsAsked, latestPlanlessUs, subscriptionsAsAsked } from "./subscriptions.js";

const MAX_PREVIEWED = 100;
const MAX_SECTIONS = 1000;

/**
 * The customer's open invoices from the change on, as they would be, up to the cycle that holds the change or the
 * present. For a member they are its payer's. It works on copies in memory. Use a snapshot.
 */
export async function previewInvoices(
  runtime: Needs<"catalogs" | "clock" | "environment">,
  tx: Sql,
  customer: string,
  changes: readonly CustomerSubscription[],
): Promise<WithPaymentStatus[]> {
  const [catalogs, nowUs] = [await runtime.catalogs.load(tx), runtime.clock.nowUs()];
  const books = new Map<string, { account: Account; journal: Journal }>();
  async function load(customers: readonly string[]): Promise<void> {
    const stored = await loadAccounts(tx, new Map(customers.map((each) => [each, 0])));
    for (const each of customers) {
      const account = stored.get(each) ?? newAccount(runtime.environment.key, each, nowUs);
      books.set(each, { account, journal: new Journal(catalogs, nowUs) });
    }
  }
  const byCustomer = grouped(changes, (each) => each.customer);
  await load([...new Set([customer, ...byCustomer.keys()])]);
  const asked = await subscriptionsAsAsked(tx, [...books.keys()]);
  const planless = await latestPlanlessUs(tx, [...books.keys()]);
  let fromUs = nowUs;
  for (const [each, { account, journal }] of books) {
    const changed = (byCustomer.get(each) ?? []).map(({ subscription }) => subscription);
    const subscriptions = withSubscriptions((asked.get(each) as AsAsked).all, changed);
    const affectedUs = await change(tx, journal, account, subscriptions, planless.get(each) ?? -1);
    if (each === customer) fromUs = Math.min(affectedUs, nowUs);
  }

  const own = [...books.values()].flatMap(({ account }) => account.periods.filter((each) => each.closedUs === null));
  const members = own.filter((each) => each.stored && isSection(each) && hasSomethingToInvoice(each));
  await load([...new Set(members.map(({ payer }) => payer as string))].filter((payer) => !books.has(payer)));
  const hosts = new Map(
    members.map((member) => {
      const { account, journal } = books.get(member.payer as string) as { account: Account; journal: Journal };
      const host = openHost(journal, account, member);
      if (!host.stored) journal.refitted.add(host);
      return [member, Object.assign(host, { stored: true })];
    }),
  );
  for (const { journal } of books.values()) await followLevels(journal, storedLevels(tx));
  const shown = own
    .filter(
      (each) =>
        (each.account.customer === customer || each.payer === customer) &&
        each.stored &&
        each.invoiced &&
        hasSomethingToInvoice(each),
    )
    .filter(({ endUs }) => endUs >= fromUs)
    .map((each) => hosts.get(each) ?? each)
    .sort((a, b) => a.startUs - b.startUs || Number(a.kind === "cycle") - Number(b.kind === "cycle"));
  const refs = [...new Set(shown)]
    .slice(0, MAX_PREVIEWED)
    .map(({ id, account }) => ({ id, customer: account.customer }));
  const given = new Map(
    [...books].map(([each, { account, journal }]) => [each, { account, facts: journal.facts.map(totalOfFact) }]),
  );
  const drafts = await buildDrafts(runtime, tx, refs, { given });
  return withPaymentStatus(
    tx,
    await legalInvoices(
      runtime,
      tx,
      refs.map(({ id }) => drafts.get(id) as Invoice),
    ),
  );
}

/** Does to a copy what the change, its replay and the invoicer would. Returns the first time that it affects. */
async function change(
  tx: Sql,
  journal: Journal,
  account: Account,
  subscriptions: readonly Subscription[],
  planlessUs: number,
): Promise<number> {
  const { catalogs, nowUs } = journal;
  const fromUs = firstAffectedUs(account.subscriptions, subscriptions);
  if (fromUs === Infinity) return fromUs;
  const replays = fromUs <= planlessUs || movesEvents(catalogs, account, subscriptions);
  const usedUs = account.periods.reduce((us, period) => Math.max(us, latestEventUs(period)), planlessUs);
  const changed = new Set(refit(journal, account, subscriptions));
  for (const period of changed) if (period.retired) adoptUsage(journal, period, new Map());

  const starts = [...tenuresOf(subscriptions), ...account.periods].map(({ startUs }) => startUs).sort((a, b) => a - b);
  let lastUs = Math.max(nowUs, fromUs, usedUs);
  const open = { own: 0, sections: 0 };
  const firstUs = Math.max(fromUs - 1, starts[0] ?? fromUs, 0);
  for (let timeUs: number | undefined = firstUs; timeUs !== undefined && timeUs <= lastUs; ) {
    const atUs: number = timeUs;
    const period = periodAt(journal, account, atUs);
    timeUs = period?.endUs ?? starts.find((us) => us > atUs);
    if (period === undefined || period.erased) continue;
    const usage = replays && period.startUs <= usedUs ? await measure(tx, catalogs, period) : undefined;
    if (period.subscriptionId !== null || usage?.size) openPeriod(journal, period);
    openAdvance(journal, period);
    if (period.closedUs === null && period.invoiced && period.subscriptionId !== null)
      open[isSection(period) ? "sections" : "own"]++;
    if (open.own > MAX_PREVIEWED) lastUs = atUs;
    if (open.sections > MAX_SECTIONS)
      throw new MeterlineError(
        "invalidRequest",
        `dryRun: a preview covers at most ${MAX_SECTIONS} open cycles of a member`,
      );
    if (usage === undefined) continue;
    adoptUsage(journal, period, usage);
    changed.add(period);
  }
  for (const period of changed) if (period.stored || journal.periods.has(period)) rebill(journal, period);
  for (const period of changed) if (period.stored) journal.refitted.add(period);
  await openHeldPeriods(journal, storedLevels(tx), { from: new Map([[account, firstUs]]), lastUs, limit: Infinity });
  await followLevels(journal, storedLevels(tx));
  for (const period of journal.periods) period.stored = true;
  return fromUs;
}

/** As a replay would, it also counts the events that no charge took before. */
async function measure(tx: Sql, catalogs: CatalogHistory, period: Period): Promise<Usage> {
  const span = eventSpanOf(period);
  const pass: EventPass = (visit, inOrder) =>
    historyIn(tx).events.eachBillable(span, null, inOrder, (stored) => visit({ ...stored, rated: true }));
  const opening = openingOf((work) => work(tx), catalogs, period);
  return (await new CycleEvents(termsOf(catalogs, period), pass, opening).measure()).usage;
}
