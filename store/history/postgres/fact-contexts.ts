import { LRUCache } from "lru-cache";
import type { Fact } from "../../../domain/facts/index.js";
import { digest } from "../../../domain/values/index.js";
import type { FactLine } from "../../../infra/codecs/fact-line.js";
import type { SharedPart } from "../../../infra/codecs/packed-facts.js";
import type { Sql } from "../../../infra/db/database.js";
import { type Columns, insertRows } from "../../../infra/db/rows.js";

type Shared = Omit<Fact, keyof FactLine | "factId">;

interface NewContext {
  readonly key: string;
  readonly fact: Shared;
  readonly summedIn: number | null;
}

/** A context's row, and the context under which `fact_totals` has its sums. */
export interface ContextRow {
  readonly id: number;
  readonly sumsId: number;
  /** Unlike the ids, it is the same when a batch is stored again. */
  readonly key: string;
}

type StoredRow = ContextRow & Pick<Fact, "source">;

const OUTPUT = `id, coalesce(summed_in, id) as "sumsId", source, replace(key::text, '-', '') as key`;

/** What contexts that share their sums have in common. */
const SHARED: Columns<Pick<NewContext, "fact">> = {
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

const COLUMNS: Columns<NewContext> = {
  ...SHARED,
  key: ["uuid", ({ key }) => key],
  source: ["text", ({ fact }) => fact.source],
  summed_in: ["bigint", ({ summedIn }) => summedIn],
};

export type DailyKey = [
  currency: string,
  meter: string,
  plan: string,
  catalogVersion: number,
  charge: string,
  caused: boolean,
];

/** What the sink needs of a context for each of its facts. */
export interface KnownContext extends Pick<Fact, "sign" | "epoch"> {
  readonly customer: string;
  /** A digest of the members that its facts share. */
  readonly key: string;
  /** Its `DailyKey`, as JSON. */
  readonly daily: string;
  /** Its row, once that is committed. Until then, those members. */
  readonly row: ContextRow | Shared;
}

/** What many facts share is stored once, as a context. A context belongs to one lane, whose cursor guards it. */
export class FactContexts {
  readonly #committed = new LRUCache<string, KnownContext>({ max: 100_000 });

  /** The context of the facts that share these members. */
  of({ members }: SharedPart): KnownContext {
    const key = digest(members);
    const known = this.#committed.get(key);
    if (known) return known;
    const shared: Shared = JSON.parse(`{${members}`);
    const { sign, currency, meterId, planId, catalogVersion, chargeId, eventCode } = shared;
    const daily = JSON.stringify([
      currency,
      meterId ?? "",
      planId ?? "",
      catalogVersion,
      chargeId ?? "",
      eventCode !== null,
    ]);
    return { key, sign, epoch: shared.epoch, customer: shared.externalCustomerId, daily, row: shared };
  }

  /**
   * By key: the row of each context. New ones are inserted. Of those that differ only in their source, the first has the
   * sums of all, so that a line's sums are few however many sources it has. It is stored under the key of that family.
   */
  async rowsOf(tx: Sql, contexts: readonly KnownContext[]): Promise<Map<string, ContextRow>> {
    const rows = new Map<string, ContextRow>();
    const unknown: { key: string; family: string; fact: Shared }[] = [];
    for (const { key, row } of contexts) {
      if ("sumsId" in row) rows.set(key, row);
      else unknown.push({ key, family: row.source === null ? key : familyOf(row), fact: row });
    }
    if (unknown.length === 0) return rows;
    const keys = [...new Set(unknown.flatMap(({ key, family }) => [key, family]))];
    const found = await tx.query<StoredRow>(`select ${OUTPUT} from fact_contexts where key = any($1::uuid[])`, [keys]);
    const stored = new Map(found.map((row) => [row.key, row]));
    async function insert(added: readonly NewContext[]): Promise<void> {
      const output = `returning ${OUTPUT}`;
      for (const row of await insertRows<NewContext, StoredRow>(tx, "fact_contexts", added, COLUMNS, output))
        stored.set(row.key, row);
    }

    const absent = unknown.filter(({ key }) => !stored.has(key));
    const firsts = new Map<string, NewContext>();
    for (const { family, fact } of absent)
      if (!stored.has(family) && !firsts.has(family)) firsts.set(family, { key: family, fact, summedIn: null });
    await insert([...firsts.values()]);
    await insert(
      absent.flatMap(({ key, family, fact }) => {
        const first = stored.get(family) as StoredRow;
        return first.source === fact.source ? [] : { key, fact, summedIn: first.id };
      }),
    );
    for (const { key, family } of unknown) {
      const row = (stored.get(key) ?? stored.get(family)) as StoredRow;
      rows.set(key, { id: row.id, sumsId: row.sumsId, key: row.key });
    }
    return rows;
  }

  /** Only after the commit: a row of a transaction that rolled back names nothing. */
  remember(contexts: readonly KnownContext[], rows: ReadonlyMap<string, ContextRow>): void {
    for (const context of contexts) {
      const { key, row } = context;
      if (!("sumsId" in row)) this.#committed.set(key, { ...context, row: rows.get(key) as ContextRow });
    }
  }

  forget(): void {
    this.#committed.clear();
  }
}

function familyOf(fact: Shared): string {
  return digest(JSON.stringify(Object.values(SHARED).map(([, cell]) => cell({ fact }))));
}
