import { type Account, hasUsage, type Period, readingsIn } from "../../domain/accounts/index.js";
import type { CycleEvents, Measured, Usage } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import type { Prepared } from "../../domain/contracts/index.js";
import { involvedIn, type PaidInOrder, payInOrder } from "../../domain/invoicing/index.js";
import { MeterlineError } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { type AccountLimits, loadForBills } from "../accounts/index.js";
import { loadDealings, probe, readInvoiced } from "../contracts/index.js";
import { eventsOfPeriods, type LaneProgress, readProgress } from "../history/index.js";
import type { Needs } from "../needs.js";
import { findBilledInGap } from "../recovery/index.js";
import { findWrongLevels } from "./check-levels.js";
import type { InvoiceRef } from "./invoices.js";
import { RecordedDraws, RecordedFacts } from "./recorded.js";

const SINK_WAIT_US = 30_000_000;
const POLL_MS = 20;

/** One account's books at one moment, set against its events, its facts and its wallet transactions. */
export interface Check {
  readonly customer: string;
  readonly fromUs: number;
  /** Of all the accounts that were checked together. */
  readonly limits: AccountLimits;
  /** The ids of the periods that are to close. */
  readonly wanted: ReadonlySet<string>;
  readonly state: BooksState;
  /** By period id: what the events add up to, where the tallies say otherwise. */
  readonly usage: ReadonlyMap<string, Usage>;
  /** Whether a sum of facts or of wallet transactions differs from the record. */
  readonly miscounted: boolean;
  /** Where the stored levels differ from the events: the time up to which they are to be read again. */
  readonly wrongLevelsUs: number | undefined;
  /** By period id. */
  readonly held: ReadonlyMap<string, string | null>;
  readonly paid: PaidInOrder;
  readonly prepared: Prepared;
}

/** Texts that are equal while a check still holds. */
export interface BooksState {
  readonly terms: string;
  /** The events and grants that have come in. */
  readonly flow: string;
}

export function involvedBy({ wanted }: Pick<Check, "wanted">, account: Account): Period[] {
  return involvedIn(
    account,
    account.periods.filter(({ id }) => wanted.has(id)),
  );
}

export function stateOf(catalogs: CatalogHistory, account: Account, involved: readonly Period[]): BooksState {
  const { revision, subscriptions, grants, settles } = account;
  const revocations = grants.filter(({ periodId }) => periodId === null).map(({ revokedUs }) => revokedUs);
  // With its first shared grant, an account's bills come to depend on periods that were not loaded.
  const shares = revocations.length > 0 || settles;
  return {
    terms: JSON.stringify([catalogs.versions.length, revision, subscriptions, involved.map(({ id }) => id), shares]),
    flow: JSON.stringify([involved.map(readingsIn), revocations]),
  };
}

export function isDamaged(found: Pick<Check, "usage" | "miscounted" | "wrongLevelsUs">): boolean {
  return found.miscounted || found.usage.size > 0 || found.wrongLevelsUs !== undefined;
}

/** It takes no lock, and changes no account. */
export async function checkBooks(
  runtime: Needs<"catalogs" | "clock" | "db">,
  refs: readonly InvoiceRef[],
): Promise<Check[]> {
  const { db } = runtime;
  const wanted = new Set(refs.map(({ id }) => id));
  const { catalogs, lanes, involved, limits, miscounted, dealings, invoiced } = await db.transaction(
    async (tx) => {
      const { accounts, limits } = await loadForBills(tx, refs);
      const involved = new Map([...accounts.values()].map((account) => [account, involvedBy({ wanted }, account)]));
      const [catalogs, lanes] = [await runtime.catalogs.load(tx), await readProgress(tx)];
      const dealings = await loadDealings(tx, involved);
      const invoiced = await readInvoiced(tx, involved, dealings, true);
      return { catalogs, lanes, involved, limits, miscounted: await findMiscounted(tx, involved), dealings, invoiced };
    },
    { snapshot: true },
  );
  const periods = [...involved.values()].flat().filter(({ retired }) => !retired);
  const horizon = lanes.map(({ rated }) => rated);
  const wrongLevels = await findWrongLevels(db, catalogs, periods, horizon, () => awaitEventSink(runtime, lanes));
  const events = await eventsOfPeriods(db, catalogs, periods, horizon);
  const measured = await measure(events);
  // The counters may be ahead of the event sink, by late events. Only those that seem wrong wait for it, and
  // their events are then looked for everywhere, so that no damage to what finds them can pass for a wrong counter.
  const doubtful = periods.filter((period) => !hasUsage(period, (measured.get(period) as Measured).usage));
  if (doubtful.length > 0) {
    await awaitEventSink(runtime, lanes);
    const again = await eventsOfPeriods(db, catalogs, doubtful, horizon, "exhaustive");
    for (const [period, result] of await measure(again)) measured.set(period, result);
    for (const [period, own] of again) events.set(period, own);
  }
  const differing = new Set<Period>();
  for (const period of doubtful.filter((each) => !hasUsage(each, (measured.get(each) as Measured).usage))) {
    const span = { customer: period.account.customer, fromUs: period.startUs, toUs: period.endUs };
    // Where an operator has accepted the loss of raw events that were billed, the counters are the only record.
    if (await findBilledInGap(db, [span])) events.delete(period);
    else differing.add(period);
  }

  const checks: Check[] = [];
  for (const [account, own] of involved) {
    const findings = {
      usage: new Map(
        own.filter((each) => differing.has(each)).map((each) => [each.id, (measured.get(each) as Measured).usage]),
      ),
      miscounted: miscounted.has(account),
      wrongLevelsUs: wrongLevels.get(account),
    };
    const eventsOf = (period: Period): CycleEvents | undefined => events.get(period);
    const paid = isDamaged(findings) ? new Map() : await payInOrder(catalogs, account, own, eventsOf);
    const funds = isDamaged(findings) ? undefined : dealings.get(account)?.funds;
    const probed = funds ? await probe(catalogs, account, own, { funds, paid }, eventsOf) : new Map();
    checks.push({
      customer: account.customer,
      fromUs: account.loadedFromUs,
      limits,
      wanted,
      state: stateOf(catalogs, account, own),
      ...findings,
      held: new Map(own.map((period) => [period.id, measured.get(period)?.held ?? null])),
      paid,
      prepared: { probed, invoiced },
    });
  }
  return checks;
}

async function measure(events: ReadonlyMap<Period, CycleEvents>): Promise<Map<Period, Measured>> {
  const measured = new Map<Period, Measured>();
  for (const [period, own] of events) measured.set(period, await own.measure());
  return measured;
}

async function findMiscounted(tx: Sql, involved: ReadonlyMap<Account, readonly Period[]>): Promise<Set<Account>> {
  const periods = [...involved.values()].flat();
  const facts = await RecordedFacts.stored(tx, periods);
  // Reading the outbox is slow, and the fact sink is seldom behind for a period that has ended.
  if (!periods.every((period) => facts.agreesWith(period))) await facts.addUnstored(tx, periods);
  const draws = await RecordedDraws.of(tx, [...involved.keys()]);
  const wrong = [...involved].filter(
    ([account, own]) => !draws.agreesWith(account) || !own.every((each) => facts.agreesWith(each)),
  );
  return new Set(wrong.map(([account]) => account));
}

async function awaitEventSink({ db, clock }: Needs<"clock" | "db">, lanes: readonly LaneProgress[]): Promise<void> {
  const deadlineUs = clock.nowUs() + SINK_WAIT_US;
  while ((await readProgress(db)).some(({ lane, stored }) => stored < (lanes[lane]?.rated ?? 0))) {
    if (clock.nowUs() > deadlineUs)
      throw new MeterlineError("unavailable", "The event sink has not stored the latest usage");
    await clock.sleep(POLL_MS);
  }
}
