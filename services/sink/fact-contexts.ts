import { LRUCache } from "lru-cache";
import type { Fact } from "../../domain/facts/fact.js";
import { digest } from "../../domain/values/derived-id.js";
import type { Sql } from "../../infra/db/database.js";
import { type Columns, insertRows } from "../../infra/db/rows.js";

interface Context {
  readonly name: string;
  readonly key: string;
  readonly fact: Fact;
}

const COLUMNS: Columns<Context> = {
  key: ["uuid", ({ key }) => key],
  epoch: ["int", ({ fact }) => fact.epoch],
  lane: ["int", ({ fact }) => fact.lane],
  kind: ["text", ({ fact }) => fact.kind],
  tenant_id: ["text", ({ fact }) => fact.tenantId],
  environment_key: ["text", ({ fact }) => fact.environmentKey],
  customer: ["text", ({ fact }) => fact.externalCustomerId],
  customer_id: ["uuid", ({ fact }) => fact.customerId],
  subscription_id: ["uuid", ({ fact }) => fact.subscriptionId],
  plan: ["text", ({ fact }) => fact.planId],
  meter: ["text", ({ fact }) => fact.meterId],
  event_code: ["text", ({ fact }) => fact.eventCode],
  source: ["text", ({ fact }) => fact.source],
  group: ["jsonb", ({ fact }) => JSON.stringify(fact.group)],
  period_id: ["uuid", ({ fact }) => fact.periodId],
  period_start: ["timestamptz", ({ fact }) => fact.periodStart],
  period_end: ["timestamptz", ({ fact }) => fact.periodEnd],
  invoice_id: ["uuid", ({ fact }) => fact.invoiceId],
  billed_period_start: ["timestamptz", ({ fact }) => fact.billedPeriodStart],
  line_id: ["uuid", ({ fact }) => fact.lineId],
  line_kind: ["text", ({ fact }) => fact.lineKind],
  price_from: ["timestamptz", ({ fact }) => fact.priceFrom],
  charge: ["text", ({ fact }) => fact.chargeId],
  catalog_version: ["int", ({ fact }) => fact.catalogVersion],
  currency: ["text", ({ fact }) => fact.currency],
  billing_mode: ["text", ({ fact }) => fact.billingMode],
  revision: ["int", ({ fact }) => fact.revision],
  sign: ["int", ({ fact }) => fact.sign],
  replayed: ["boolean", ({ fact }) => fact.replayed],
  processing_version: ["int", ({ fact }) => fact.processingVersion],
  fact_count: ["bigint", ({ fact }) => fact.factCount],
};

/** Names a fact's context. Every column that is left out follows from those that are in. */
export function contextName(fact: Fact): string {
  return (
    `${fact.lineId}${fact.invoiceId}${fact.periodEnd}${fact.kind} ${fact.epoch} ${fact.lane} ${fact.revision} ` +
    `${fact.catalogVersion} ${fact.sign} ${fact.replayed} ${fact.processingVersion} ` +
    `${fact.tenantId}\0${fact.meterId}\0${fact.eventCode}\0${fact.source}`
  );
}

/** What many facts share is stored once, as a context. A context belongs to one lane, whose cursor guards it. */
export class FactContexts {
  readonly #committed = new LRUCache<string, number>({ max: 100_000 });

  /** By name: the id of each context, given one of its facts. New ones are inserted. */
  async idsOf(tx: Sql, examples: Iterable<readonly [name: string, fact: Fact]>): Promise<Map<string, number>> {
    const ids = new Map<string, number>();
    const unknown = new Map<string, Context>();
    for (const [name, fact] of examples) {
      const id = this.#committed.get(name);
      const key = id === undefined ? digest(name) : "";
      if (id === undefined) unknown.set(key, { name, key, fact });
      else ids.set(name, id);
    }
    function found(rows: readonly { id: number; key: string }[]): void {
      for (const { id, key } of rows) {
        ids.set((unknown.get(key) as Context).name, id);
        unknown.delete(key);
      }
    }
    const output = "id, replace(key::text, '-', '') as key";
    if (unknown.size === 0) return ids;
    found(await tx.query(`select ${output} from fact_contexts where key = any($1::uuid[])`, [[...unknown.keys()]]));
    found(await insertRows(tx, "fact_contexts", [...unknown.values()], COLUMNS, `returning ${output}`));
    return ids;
  }

  /** Only after the commit: an id from a transaction that rolled back names nothing. */
  remember(ids: ReadonlyMap<string, number>): void {
    for (const [name, id] of ids) if (!this.#committed.has(name)) this.#committed.set(name, id);
  }

  forget(): void {
    this.#committed.clear();
  }
}
