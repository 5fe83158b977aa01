import { Journal } from "../../domain/accounts/index.js";
import { amending, cancelling, readSubscription, subscribing } from "../../domain/cycles/index.js";
import type { Invoice } from "../../domain/invoicing/index.js";
import { formatDecimal, type JsonObject } from "../../domain/values/index.js";
import { revoke } from "../../domain/wallet/index.js";
import { microsOf } from "../model/calendar.js";
import type { CatalogDocument, GrantDocument } from "../model/inputs.js";
import { arrivalsOf, Ledger } from "../support/ledger.js";
import { LAST, type Request } from "./agreed.js";

/** The product, as a story meets it. */
export interface Books {
  /** The clock never goes back. */
  moveTo(timeUs: number): Promise<void> | void;
  /** From that time, which may be still to come. */
  apply(document: CatalogDocument, atUs: number): Promise<unknown>;
  request(request: Request): Promise<void>;
  grant(grant: GrantDocument): Promise<void> | void;
  revoke(id: string): Promise<void> | void;
  send(events: readonly object[], lanes: number): Promise<void>;
  /** Of the whole customer, and promoted. */
  replay(document?: CatalogDocument): Promise<void>;
  /** Closes the cycles that start before `LAST`, and those that carry their corrections. */
  close(): Promise<void>;
  read(): Promise<Statement>;
}

export interface Statement {
  readonly invoices: readonly Invoice[];
  /** What is left of each grant, apart from the plans' credit. */
  readonly left: readonly string[];
  readonly factCount: number;
}

export type OpenBooks = (catalog: CatalogDocument, nowUs: number) => Promise<Books>;

/** `domain/` alone, which runs a story in milliseconds. */
export class RulesAlone implements Books {
  readonly ledger: Ledger;

  constructor(catalog: CatalogDocument, nowUs: number) {
    this.ledger = new Ledger(catalog, [], nowUs);
  }

  async moveTo(timeUs: number): Promise<void> {
    this.ledger.nowUs = Math.max(this.ledger.nowUs, timeUs);
    await this.ledger.openPeriods();
  }

  apply(document: CatalogDocument, atUs: number): Promise<unknown> {
    return this.ledger.apply(document, atUs);
  }

  async request({ kind, at, fields, root }: Request): Promise<void> {
    const { catalogs, account, nowUs } = this.ledger;
    const { subscriptions } = account;
    const standing = { catalogs, subscriptions, nowUs };
    const target = subscriptions.find(({ id }) => id === root);
    const started = { customer: "acme", start: at, ...fields } as JsonObject;
    const { changed } = {
      subscribe: () =>
        subscribing(standing, readSubscription(catalogs.current.catalog, started, root, nowUs, subscriptions)),
      amend: () => amending(standing, target, { at, ...fields } as JsonObject, `a${subscriptions.length}`),
      cancel: () => cancelling(standing, target, { us: microsOf(at), isDate: false }),
    }[kind]();
    await this.ledger.changeSubscriptions(changed, microsOf(at));
    await this.ledger.openPeriods();
  }

  grant(grant: GrantDocument): void {
    this.ledger.grant(grant);
  }

  revoke(id: string): void {
    const { catalogs, nowUs, account } = this.ledger;
    revoke(new Journal(catalogs, nowUs), account, id);
  }

  async send(events: readonly object[], lanes: number): Promise<void> {
    const first = this.ledger.arrivals.length;
    await this.ledger.rate(
      arrivalsOf(events, lanes).map((each) => ({
        ...each,
        offset: first + each.offset,
        arrivedUs: first + each.arrivedUs,
      })),
    );
  }

  async replay(document?: CatalogDocument): Promise<void> {
    const version = document && (await this.ledger.apply(document, null));
    await this.ledger.replay(version ? { version, atUs: this.ledger.nowUs } : null);
  }

  async close(): Promise<void> {
    await this.moveTo(microsOf(LAST));
    await this.ledger.close();
  }

  async read(): Promise<Statement> {
    const { account, facts } = this.ledger;
    const given = account.grants.filter(({ periodId }) => periodId === null);
    const left = given.map(({ amount, used }) => formatDecimal(amount - used));
    const invoices = this.ledger
      .invoices()
      .filter(({ id }) => account.periods.find((period) => period.id === id).invoiced);
    return { invoices, left, factCount: facts.length };
  }
}

export const rulesAlone: OpenBooks = async (catalog, nowUs) => new RulesAlone(catalog, nowUs);
