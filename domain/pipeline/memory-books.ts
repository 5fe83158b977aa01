import { type Account, Journal, newAccount, periodAt } from "../accounts/index.js";
import { type Catalog, CatalogHistory } from "../catalog/index.js";
import { NO_DEALINGS } from "../contracts/index.js";
import { subscriptionsIn } from "../cycles/index.js";
import { Rejection, type Verdict } from "../events/index.js";
import { MemoryLevels, openHeldPeriods } from "../gauges/index.js";
import { draftInvoices, type Invoice, withSides } from "../invoicing/index.js";
import { isFed } from "../metering/index.js";
import type { Claims } from "./claims.js";
import { MemoryClaims } from "./memory-claims.js";
import { type Arrival, rateBatch } from "./rate-batch.js";

/** The whole pipeline with no database, for rating files. It keeps identities, tallies and gauges' levels. */
export class MemoryBooks {
  readonly #catalogs: CatalogHistory;
  readonly #accounts = new Map<string, Account>();
  readonly #claims: Claims = new MemoryClaims();
  readonly #levels = new MemoryLevels();
  #latestUs = 0;
  /** By period. */
  readonly #unrated = new Map<string, number>();

  constructor(
    catalog: Catalog,
    private readonly environmentKey: string,
    private readonly nowUs: number,
  ) {
    this.#catalogs = new CatalogHistory([{ version: 1, effectiveUs: 0, catalog }]);
    for (const { customer, subscription } of subscriptionsIn(catalog, environmentKey, nowUs)) {
      this.#accountOf(customer).subscriptions.push(subscription);
    }
  }

  async rate(arrivals: readonly Arrival[]): Promise<Verdict[]> {
    for (const { event } of arrivals) if (!(event instanceof Rejection)) this.#accountOf(event.customer);
    const journal = new Journal(this.#catalogs, this.nowUs);
    const verdicts = await rateBatch(journal, {
      arrivals,
      accounts: this.#accounts,
      claims: this.#claims,
      levels: this.#levels,
    });
    for (const period of journal.periods) period.stored = true;
    for (const [index, { event }] of arrivals.entries()) {
      if (event instanceof Rejection || verdicts[index]?.status === "rejected") continue;
      this.#latestUs = Math.max(this.#latestUs, event.timeUs);
      if (verdicts[index]?.status !== "unrated") continue;
      const period = periodAt(journal, this.#accountOf(event.customer), event.timeUs);
      if (period) this.#unrated.set(period.id, (this.#unrated.get(period.id) ?? 0) + 1);
    }
    return verdicts;
  }

  /**
   * One for each customer and invoiced period that has a rated event, or that bills a level and begins by the last event
   * of any customer. They are sorted by both. Nothing can be rated after this.
   */
  async invoices(): Promise<Invoice[]> {
    const from = new Map([...this.#accounts.values()].map((account) => [account, 0]));
    const search = { from, lastUs: this.#latestUs, limit: Infinity };
    await openHeldPeriods(new Journal(this.#catalogs, this.nowUs), this.#levels, search);
    return [...this.#accounts.keys()].sort().flatMap((customer) => {
      const account = this.#accountOf(customer);
      const cycles = account.periods
        .filter(({ lines, invoiced }) => invoiced && [...lines.values()].some(({ tally }) => isFed(tally)))
        .sort((a, b) => a.startUs - b.startUs);
      const { invoices } = draftInvoices(this.#catalogs, account, withSides(cycles), [], { dealings: NO_DEALINGS });
      return invoices.map((draft) => ({ ...draft, unratedEvents: this.#unrated.get(draft.id) ?? 0 }));
    });
  }

  #accountOf(customer: string): Account {
    let account = this.#accounts.get(customer);
    if (account === undefined) {
      account = newAccount(this.environmentKey, customer, this.nowUs);
      this.#accounts.set(customer, account);
    }
    return account;
  }
}
