import { type Account, newAccount } from "../../domain/accounts/account.js";
import { Journal } from "../../domain/accounts/journal.js";
import { compileCatalog } from "../../domain/catalog/catalog.js";
import { CatalogHistory } from "../../domain/catalog/catalog-history.js";
import { parseEvent } from "../../domain/events/parse-event.js";
import type { Verdict } from "../../domain/events/verdict.js";
import type { FactDraft } from "../../domain/facts/fact-draft.js";
import { closePeriod } from "../../domain/invoicing/close-period.js";
import { draftInvoices } from "../../domain/invoicing/draft-invoices.js";
import type { Invoice } from "../../domain/invoicing/invoice.js";
import { totalOfFact } from "../../domain/invoicing/line-total.js";
import { subscriptionsIn } from "../../domain/periods/subscription.js";
import { MemoryClaims } from "../../domain/pipeline/memory-claims.js";
import { type Arrival, rateBatch } from "../../domain/pipeline/rate-batch.js";
import { decimal } from "../../domain/values/decimal.js";
import { parseInstant } from "../../domain/values/instant.js";
import type { Json } from "../../domain/values/json.js";
import { addGrant } from "../../domain/wallet/grant.js";
import type { CatalogDocument, GrantDocument } from "../model/inputs.js";

export const ARRIVAL = "2026-01-01T00:00:00Z";
export const NOW_US = parseInstant(ARRIVAL) as number;

/** Arrival times rise with the offset, so that the order of the list breaks a tie in `latest` on any lanes. */
export function arrivalsOf(events: readonly unknown[], lanes = 1): Arrival[] {
  return events.map((event, offset) => {
    return { lane: offset % lanes, offset, arrivedUs: NOW_US + offset, event: parseEvent(event, NOW_US) };
  });
}

/** The pipeline for one customer, `acme`, with every fact kept and periods that can be closed. */
export class Ledger {
  readonly facts: FactDraft[] = [];
  readonly account: Account = newAccount("test", "acme", NOW_US);
  private readonly catalogs: CatalogHistory;
  private readonly claims = new MemoryClaims();

  constructor(document: CatalogDocument, grants: readonly GrantDocument[] = []) {
    const catalog = compileCatalog(document as unknown as Json);
    this.catalogs = new CatalogHistory([{ version: 1, effectiveUs: 0, catalog }]);
    this.account.subscriptions = subscriptionsIn(catalog, "test", NOW_US).map(({ subscription }) => subscription);
    for (const [index, { id, amount, currency, start, expires, priority, charges }] of grants.entries()) {
      addGrant(new Journal(this.catalogs, NOW_US), this.account, {
        customer: "acme",
        id,
        currency: currency ?? (document.currency as string),
        amount: decimal(String(amount)),
        paid: null,
        startUs: parseInstant(start) ?? null,
        expiresUs: parseInstant(expires) ?? null,
        priority: priority ?? 0,
        charges: charges ?? null,
        periodId: null,
        createdUs: index,
        used: 0n,
      });
    }
  }

  async rate(arrivals: readonly Arrival[]): Promise<Verdict[]> {
    const journal = new Journal(this.catalogs, NOW_US);
    const accounts = new Map([["acme", this.account]]);
    const verdicts = await rateBatch(journal, { arrivals, accounts, claims: this.claims });
    this.store(journal);
    return verdicts;
  }

  /** Closes the periods that have facts, earliest first. */
  close(): void {
    for (const period of this.storedPeriods().filter(({ closedUs }) => closedUs === null)) {
      const journal = new Journal(this.catalogs, NOW_US);
      closePeriod(journal, period);
      this.store(journal);
    }
  }

  /** Nothing can be rated after this. */
  invoices(): Invoice[] {
    return draftInvoices(this.catalogs, this.account, this.storedPeriods(), this.facts.map(totalOfFact));
  }

  private storedPeriods() {
    return this.account.periods.filter(({ stored }) => stored).sort((a, b) => a.startUs - b.startUs);
  }

  private store(journal: Journal): void {
    for (const period of journal.periods) period.stored = true;
    this.facts.push(...journal.facts);
  }
}
