import {
  type Account,
  addGrant,
  type FactDraft,
  hasSomethingToInvoice,
  Journal,
  newAccount,
  openBegunPeriods,
  type Period,
  termsOf,
} from "../../domain/accounts/index.js";
import { CycleEvents, gaugesOf } from "../../domain/billing/index.js";
import { CatalogHistory, compileCatalog, type Pin } from "../../domain/catalog/index.js";
import { NO_DEALINGS, Settler } from "../../domain/contracts/index.js";
import { type Subscription, subscriptionsIn, withSubscriptions } from "../../domain/cycles/index.js";
import { parseEvent, type UsageEvent, type Verdict } from "../../domain/events/index.js";
import { followLevels, MemoryLevels, openHeldPeriods } from "../../domain/gauges/index.js";
import {
  billsOf,
  closeInOrder,
  draftInvoices,
  type Invoice,
  involvedIn,
  movesEvents,
  payInOrder,
  reschedule,
  totalOfFact,
  withSides,
} from "../../domain/invoicing/index.js";
import { type Arrival, rateBatch } from "../../domain/pipeline/index.js";
import { MemoryClaims } from "../../domain/pipeline/memory-claims.js";
import {
  END_OF_TIME_US,
  pinningJournal,
  promoteWithLevels,
  rebuiltPeriods,
  type Shadow,
} from "../../domain/replay/index.js";
import { decimal, type Json, parseInstant } from "../../domain/values/index.js";
import type { CatalogDocument, GrantDocument } from "../model/inputs.js";

export const ARRIVAL = "2026-01-01T00:00:00Z";
export const NOW_US = parseInstant(ARRIVAL) as number;

/** Arrival times rise with the offset, so that the order of the list breaks a tie in `latest` on any lanes. */
export function arrivalsOf(events: readonly unknown[], lanes = 1): Arrival[] {
  return events.map((event, offset) => {
    return { lane: offset % lanes, offset, arrivedUs: NOW_US + offset, event: parseEvent(event, NOW_US) };
  });
}

const compile = (document: CatalogDocument) => compileCatalog(document as unknown as Json);

/** The rules for one customer, `acme`, with no database: every record and fact is kept, and periods can be closed. */
export class Ledger {
  readonly facts: FactDraft[] = [];
  readonly account: Account;
  catalogs: CatalogHistory;
  readonly arrivals: Arrival[] = [];
  /** Of the arrivals, as the last replay left them. */
  verdicts: Verdict[] = [];
  #claims = new MemoryClaims();
  #levels = new MemoryLevels();

  constructor(
    private readonly document: CatalogDocument,
    grants: readonly GrantDocument[] = [],
    public nowUs = NOW_US,
  ) {
    const catalog = compile(document);
    this.account = newAccount("test", "acme", nowUs);
    this.catalogs = new CatalogHistory([{ version: 1, effectiveUs: 0, catalog }]);
    this.account.subscriptions = subscriptionsIn(catalog, "test", nowUs).map(({ subscription }) => subscription);
    for (const grant of grants) this.grant(grant);
  }

  grant({ id, amount, currency, start, expires, priority, charges, where }: GrantDocument): void {
    addGrant(this.#journal(), this.account, {
      customer: "acme",
      id,
      currency: currency ?? (this.document.currency as string),
      amount: decimal(String(amount)),
      paid: null,
      startUs: parseInstant(start) ?? null,
      expiresUs: parseInstant(expires) ?? null,
      priority: priority ?? 0,
      charges: charges ?? null,
      where: where ?? null,
      revokedUs: null,
      periodId: null,
      createdUs: this.nowUs,
      used: 0n,
    });
  }

  async rate(arrivals: readonly Arrival[]): Promise<Verdict[]> {
    const journal = this.#journal();
    const verdicts = await rateBatch(journal, {
      arrivals,
      accounts: new Map([["acme", this.account]]),
      claims: this.#claims,
      levels: this.#levels,
    });
    this.arrivals.push(...arrivals);
    this.verdicts.push(...verdicts);
    this.#store(journal);
    return verdicts;
  }

  /** Returns the version's number. With a null time it is only there to be tried. */
  async apply(document: CatalogDocument, effectiveUs: number | null = this.nowUs): Promise<number> {
    const version = this.catalogs.versions.length + 1;
    this.catalogs = new CatalogHistory([
      ...this.catalogs.versions,
      { version, effectiveUs, catalog: compile(document) },
    ]);
    const fromUs = JSON.stringify(document.meters).includes("timeWeighted") ? 0 : effectiveUs;
    if (effectiveUs !== null && this.#hasRecord(fromUs, () => true)) await this.replay();
    return version;
  }

  /** Through a replay where the change moves a rated event, or may give an unrated one a charge. */
  async changeSubscriptions(changed: readonly Subscription[], fromUs: number): Promise<void> {
    const next = withSubscriptions(this.account.subscriptions, changed);
    if (movesEvents(this.catalogs, this.account, next) || this.#hasRecord(fromUs, ({ status }) => status !== "rated"))
      return this.replay(null, next);
    const journal = this.#journal();
    reschedule(journal, this.account, next);
    await followLevels(journal, this.#levels);
    this.#store(journal);
  }

  /** Of every record, and promoted. */
  async replay(pin: Pin | null = null, subscriptions = this.account.subscriptions): Promise<void> {
    const { account, arrivals } = this;
    const pricing = { catalogs: this.catalogs, pin };
    const shadow: Shadow = {
      account: { ...account, subscriptions, grants: [], periods: [] },
      spans: [[0, END_OF_TIME_US]],
      subscriptions,
      periods: account.periods.filter(({ planId, stored }) => planId !== null && stored),
      revision: account.revision + 1,
      baseRevision: account.revision,
      positions: {},
    };
    // Periods that nothing is billed in are not stored, so a promotion would not load them.
    account.periods.splice(0, Infinity, ...account.periods.filter(({ stored }) => stored));
    const building = pinningJournal(pricing, shadow);
    [this.#claims, this.#levels] = [new MemoryClaims(), new MemoryLevels()];
    this.verdicts = await rateBatch(building, {
      arrivals,
      accounts: new Map([["acme", shadow.account]]),
      claims: this.#claims,
      levels: this.#levels,
    });
    for (const period of building.periods) period.stored = true;
    const rebuilt = rebuiltPeriods(pricing, shadow, account, subscriptions);
    if (rebuilt === undefined) throw new Error("The rebuilt periods do not fit the account");
    const journal = this.#journal();
    await promoteWithLevels(journal, account, { ...shadow, rebuilt, pin }, this.#levels);
    this.#store(journal);
  }

  /** As the invoicer does for a subscriber or the holder of a level, up to the present. */
  async openPeriods(): Promise<void> {
    const journal = this.#journal();
    openBegunPeriods(journal, this.account, 0, Infinity);
    const search = { from: new Map([[this.account, 0]]), lastUs: this.nowUs, limit: Infinity };
    await openHeldPeriods(journal, this.#levels, search);
    await followLevels(journal, this.#levels);
    this.#store(journal);
  }

  /** Closes the stored periods, earliest first. The tallies are the stream's own: nothing mends them. */
  async close(): Promise<void> {
    const { catalogs, account } = this;
    const open = this.#storedPeriods().filter(({ closedUs }) => closedUs === null);
    const involved = involvedIn(account, open);
    const paid = await payInOrder(catalogs, account, involved, (period) => this.#eventsOf(period));
    const journal = this.#journal();
    const bills = billsOf(catalogs, account, involved, paid);
    closeInOrder(journal, withSides(open), bills, new Settler(catalogs, account, bills, NO_DEALINGS).settlements);
    this.#store(journal);
  }

  /** Nothing can be rated after this, unless every period is closed. */
  invoices(): Invoice[] {
    const [periods, stored] = [this.#storedPeriods(), this.facts.map(totalOfFact)];
    return draftInvoices(this.catalogs, this.account, periods, stored, { dealings: NO_DEALINGS }).invoices;
  }

  #eventsOf(period: Period): CycleEvents | undefined {
    if (period.retired) return undefined;
    const events = this.arrivals
      .map((arrival, index) => ({ ...arrival, event: arrival.event as UsageEvent, ...this.verdicts[index] }))
      .filter(({ status }) => status === "rated" || status === "unrated")
      .map((stored) => ({ ...stored, rated: stored.status === "rated" }))
      .filter(({ event }) => period.startUs <= event.timeUs && event.timeUs < period.endUs)
      .sort((a, b) => a.event.timeUs - b.event.timeUs);
    const terms = termsOf(this.catalogs, period);
    const gauges = gaugesOf(terms).map(({ key }) => key);
    const opening = { customer: "acme", gauges, fromUs: period.startUs - 1, toUs: period.startUs };
    return new CycleEvents(
      terms,
      async (visit) => events.forEach(visit),
      (visit) => this.#levels.over([opening], (_, level) => visit(level)),
    );
  }

  #hasRecord(fromUs: number, test: (verdict: Verdict) => boolean): boolean {
    return this.arrivals.some(
      ({ event }, index) => (event as UsageEvent).timeUs >= fromUs && test(this.verdicts[index]),
    );
  }

  #storedPeriods(): Period[] {
    return this.account.periods
      .filter((period) => period.stored && (hasSomethingToInvoice(period) || period.closedUs !== null))
      .sort((a, b) => a.startUs - b.startUs);
  }

  #journal(): Journal {
    return new Journal(this.catalogs, this.nowUs);
  }

  #store(journal: Journal): void {
    for (const period of journal.periods) period.stored = true;
    for (const line of journal.lines) line.stored = true;
    this.facts.push(...journal.facts);
  }
}
