import { type Account, Journal, newAccount, type Period, periodAt, termsOf } from "../../../domain/accounts/index.js";
import type { Terms } from "../../../domain/billing/index.js";
import type { Catalog, CatalogHistory } from "../../../domain/catalog/index.js";
import {
  type CustomerSubscription,
  type Cycle,
  readSubscription,
  subscriptionsIn,
  tenureAt,
} from "../../../domain/cycles/index.js";
import { grouped, type JsonObject } from "../../../domain/values/index.js";
import type { CatalogVersions } from "./catalog-versions.js";
import type { Span } from "./event-store.js";

/** A customer's subscriptions, oldest first, each as in the catalog's `subscriptions` but with no `customer`. */
export type SubscriptionLookup = (customer: string) => readonly object[] | Promise<readonly object[]>;

export interface PricedPeriod {
  readonly period: Period;
  readonly terms: Terms;
}

const ENVIRONMENT = "eventLog";

/** Finds customers' periods. Each comes with no lines, for its caller alone to fill. */
export class Schedules {
  /** By customer. */
  readonly #listed = new WeakMap<Catalog, Map<string, CustomerSubscription[]>>();

  constructor(
    private readonly versions: CatalogVersions,
    private readonly lookup: SubscriptionLookup | undefined,
  ) {}

  async booksOf(customer: string, timeUs: number): Promise<{ readonly journal: Journal; readonly account: Account }> {
    const catalogs = await this.versions.history();
    return { journal: new Journal(catalogs, timeUs), account: await this.#accountOf(catalogs, customer) };
  }

  /** Undefined where no plan covers the time. */
  async periodAt(customer: string, timeUs: number): Promise<PricedPeriod | undefined> {
    const { journal, account } = await this.booksOf(customer, timeUs);
    const period = periodAt(journal, account, timeUs);
    return period && { period, terms: termsOf(journal.catalogs, period) };
  }

  /** The span as a cycle of no plan, in the time zone of the subscription that holds at its start. */
  async cycleOver(customer: string, span: Span): Promise<Cycle> {
    const { fromUs, toUs } = span;
    const { account } = await this.booksOf(customer, fromUs);
    const timezone = tenureAt(account.subscriptions, fromUs)?.timezone ?? "UTC";
    return {
      startUs: fromUs,
      endUs: toUs,
      wholeUs: toUs - fromUs,
      timezone,
      nominal: span,
      currency: "",
      spells: [],
      addOns: [],
      payer: null,
    };
  }

  async #accountOf(catalogs: CatalogHistory, customer: string): Promise<Account> {
    const account = newAccount(ENVIRONMENT, customer, 0);
    // Through JSON, so that a date from the caller's own table is read as its time.
    const requests: JsonObject[] = JSON.parse(JSON.stringify((await this.lookup?.(customer)) ?? []));
    const current = catalogs.current?.catalog as Catalog;
    account.subscriptions =
      this.#listedIn(current)
        .get(customer)
        ?.map(({ subscription }) => subscription) ?? [];
    for (const [index, request] of requests.entries()) {
      const others = account.subscriptions;
      const having = catalogs.versions.findLast(({ catalog }) => catalog.plans.has(request?.plan as string));
      others.push(readSubscription(having?.catalog ?? current, { ...request, customer }, String(index), 0, others));
    }
    return account;
  }

  #listedIn(catalog: Catalog): Map<string, CustomerSubscription[]> {
    const listed =
      this.#listed.get(catalog) ?? grouped(subscriptionsIn(catalog, ENVIRONMENT, 0), ({ customer }) => customer);
    this.#listed.set(catalog, listed);
    return listed;
  }
}
