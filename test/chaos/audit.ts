import { isDeepStrictEqual } from "node:util";
import type { Fact } from "../../domain/facts/index.js";
import type { Invoice } from "../../domain/invoicing/index.js";
import { createFactCodec } from "../../infra/codecs/fact-codec.js";
import { historyIn } from "../../store/history/index.js";
import { computeBooks } from "../model/compute-books.js";
import { type Deployment, persist } from "./deployment.js";
import type { Load, Run } from "./load.js";
import type { Stories } from "./stories.js";
import { CATALOG, CUSTOMERS, customerAt, eventAt, GRANTS } from "./workload.js";

const PAGE = 20_000;

export interface Audit {
  readonly totals: Record<string, number>;
  /** Each must be 0. */
  readonly errors: Record<string, number>;
  readonly differences: string[];
}

/** Compares the settled books with the acknowledged events. */
export async function audit(deployment: Deployment, run: Run, load: Load, stories: Stories): Promise<Audit> {
  const { log, environment } = deployment.runtime;
  const [invoices, { facts, raw }, unpublished] = await Promise.all([
    auditInvoices(deployment, run),
    countStored(deployment),
    countUnpublished(deployment),
  ]);
  const { partitions } = await persist(() => log.describe(environment.usageTopic));
  const onTopic = partitions.reduce((sum, { end }) => sum + end, -load.offsetsWithoutRecord);
  const differences = [...invoices.differences, ...(await stories.differences())];
  const changed = await countChanged(deployment);
  const { balanced } = await deployment.call("GET", "/reconciliation");
  return {
    totals: {
      "Events acknowledged": run.records,
      "Records on the usage topic": onTopic,
      Units: invoices.units,
      "Final invoices": deployment.shown.size,
      "Invoices brought back after a restore": stories.invoicesRecovered,
    },
    errors: {
      "Units lost": invoices.lost,
      "Units doubled": invoices.doubled,
      "Events with no fact": run.records - facts.events,
      "Events with a second fact": facts.facts - facts.events,
      "Verdicts of rated, less events": raw.rated - run.records,
      "Raw records lost": onTopic - raw.offsets,
      "Raw records doubled": raw.rows - raw.offsets,
      "Facts missing or out of order on the topic": unpublished,
      "Invoices and wallets unlike the model's": differences.length,
      "Invoices renumbered, changed or gone": changed,
      "Reconciliations that fail": Number(!balanced),
    },
    differences,
  };
}

/** Through the port, which every back end has. */
async function countStored({ runtime: { db } }: Deployment) {
  const history = historyIn(db);
  const [facts, raw] = [
    { facts: 0, events: 0 },
    { rows: 0, offsets: 0, rated: 0 },
  ];
  const billed = new Set<number>();
  for (const { lane, last } of await db.query<{ lane: number; last: number }>(
    "select lane, last_sequence as last from lanes",
  )) {
    for (let after = 0; after < last; after += PAGE) {
      for (const { kind, rawEventId, externalCustomerId } of await history.facts.ofLane(lane, after, after + PAGE)) {
        if (kind !== "usage" || rawEventId?.startsWith("stray-") || externalCustomerId.startsWith("story-")) continue;
        facts.facts += 1;
        if (rawEventId !== null) billed.add(Number(rawEventId.slice(1)));
      }
    }
  }
  facts.events = billed.size;
  for (let after = { lane: 0, offset: -1 }; ; ) {
    const events = await history.events.list({}, after, PAGE);
    const last = events.at(-1);
    if (last === undefined) return { facts, raw };
    raw.rows += events.length;
    raw.offsets += new Set(events.map(({ partition, offset }) => `${partition} ${offset}`)).size;
    raw.rated += events.filter(({ status, customer }) => status === "rated" && !customer?.startsWith("story-")).length;
    after = { lane: last.partition, offset: last.offset };
  }
}

/** Each final invoice that was ever shown must read the same now, and the numbers must run from 1. */
async function countChanged({ call, shown }: Deployment): Promise<number> {
  const numbers = new Map<string, number>();
  for (let cursor = ""; ; ) {
    const { data, next } = await call("GET", `/invoices?status=final&limit=1000${cursor}`);
    for (const { id, number } of data) numbers.set(id, number);
    if (next === null) break;
    cursor = `&cursor=${next}`;
  }
  const changed = [...shown].filter(([id, texts]) => texts.size > 1 || !numbers.has(id));
  return (
    changed.length + [...numbers.values()].sort((a, b) => a - b).filter((number, index) => number !== index + 1).length
  );
}

/** A customer at a time, so that the model holds only a part of the events. */
async function auditInvoices({ call }: Deployment, run: Run) {
  const result = { units: 0, lost: 0, doubled: 0, differences: [] as string[] };
  for (let first = 0; first < CUSTOMERS; first++) {
    const customer = customerAt(first);
    const events = Array.from({ length: Math.ceil((run.records - first) / CUSTOMERS) }, (_, index) =>
      eventAt(first + index * CUSTOMERS, run),
    );
    const grants = GRANTS.filter((grant) => grant.customer === customer);
    const model = computeBooks({ catalog: CATALOG, events, grants });
    const actual: Invoice[] = (await call("GET", `/invoices?customer=${customer}&status=final`)).data;
    for (const expected of model.invoices) {
      const invoice = actual.find(({ periodStart }) => Date.parse(periodStart) === Date.parse(expected.periodStart));
      const [wanted, billed] = [unitsOf(expected.lines), unitsOf(invoice?.lines ?? [])];
      result.units += wanted;
      result.lost += Math.max(wanted - billed, 0);
      result.doubled += Math.max(billed - wanted, 0);
      const [a, b] = [summaryOf(expected), invoice && summaryOf(invoice)];
      if (!isDeepStrictEqual(a, b))
        result.differences.push(`${customer} ${expected.periodStart}: model ${a}; invoice ${b}`);
    }
    if (actual.length > model.invoices.length) result.differences.push(`${customer} has an invoice too many`);
    if (grants.length === 0) continue;
    const { balance } = await call("GET", `/customers/${customer}/wallet`);
    const wanted = model.wallets.get(customer)?.balance;
    if (Number(balance) !== Number(wanted))
      result.differences.push(`${customer}'s wallet: model ${wanted}; ours ${balance}`);
  }
  return result;
}

interface Line {
  readonly kind: string;
  readonly charge?: string | null;
  readonly quantity?: string;
  readonly amount: string;
}

const unitsOf = (lines: readonly Line[]): number =>
  Number(lines.find(({ kind, charge }) => kind === "usage" && charge === "units")?.quantity ?? 0);

function summaryOf({ lines, total }: { lines: readonly Line[]; total: string }): string[] {
  const texts = lines
    .filter(({ kind }) => kind !== "credit")
    .map(({ kind, charge, quantity, amount }) =>
      kind === "usage" ? `${charge} ${quantity} ${amount}` : `${kind} ${amount}`,
    );
  return [...texts.sort(), `total ${total}`];
}

/** Reads the facts topic as a downstream reader that drops repeats and void facts, and fills no gap. */
async function countUnpublished({ runtime }: Deployment): Promise<number> {
  const { db, log, registry, environment } = runtime;
  const codec = createFactCodec(registry, environment.factsTopic);
  const lanes = await db.query<{ lane: number; last: number }>("select lane, last_sequence as last from lanes");
  const epochs = await db.query<{ epoch: number; lane: number; after: number }>(
    "select epoch, lane, after_sequence as after from epochs",
  );
  const isVoid = (fact: Fact): boolean =>
    epochs.some(({ epoch, lane, after }) => lane === fact.lane && epoch > fact.epoch && fact.sequence > after);
  const reached = new Map<number, number>();
  for (const { partition, end } of (await persist(() => log.describe(environment.factsTopic))).partitions) {
    for (let offset = 0; offset < end; ) {
      const { records, nextOffset } = await persist(() => log.read(environment.factsTopic, partition, offset, 20_000));
      for (const fact of await codec.decode(records.map(({ value }) => value))) {
        if (fact && !isVoid(fact) && fact.sequence === (reached.get(fact.lane) ?? 0) + 1)
          reached.set(fact.lane, fact.sequence);
      }
      offset = nextOffset;
    }
  }
  return lanes.reduce((missing, { lane, last }) => missing + Math.abs(last - (reached.get(lane) ?? 0)), 0);
}
