import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Journal } from "../../domain/accounts/index.js";
import { identityKey, Rejection } from "../../domain/events/index.js";
import { ArrivalColumns, timeOf } from "../../domain/pipeline/index.js";
import { decimal, formatDecimal, formatInstant, sumOf } from "../../domain/values/index.js";
import { FactJson, unpackFacts } from "../../infra/codecs/fact-json.js";
import { FactReader } from "../../infra/codecs/fact-reader.js";
import { eventColumnsOf, historyBackEnd, refusedAmong } from "../../store/history/index.js";
import { advanceCursor, nextFacts, readLane } from "../../store/lanes/index.js";
import { fromOutboxRow, toOutboxRow } from "../../store/lanes/outbox-row.js";
import { type Meterline, startMeterline } from "../support/meterline.js";

let meterline: Meterline;
beforeAll(async () => {
  meterline = await startMeterline({ roles: [] });
});
afterAll(() => meterline.stop());

const FEBRUARY_US = Date.UTC(2025, 1) * 1000;
const UUID = "0b7e6c1a-52c4-4d0e-9f55-3a1d2e4b6c70";
const seldom = (usual, ...others) =>
  fc.oneof({ arbitrary: usual, weight: 12 }, ...others.map((value) => fc.constant(value)));
const text = fc.constantFrom("a", "NULL", 'q"\\,{}', "line\nbreak", "é😀;", UUID.toUpperCase());
const amount = fc
  .oneof(
    fc.constantFrom("0", "1", "-2.5", "0.000000000000000001", "999999999.999999999", "1000000000"),
    fc.nat().map(String),
  )
  .map(decimal);
const timeUs = seldom(
  fc.nat(999).map((us) => FEBRUARY_US + us),
  FEBRUARY_US - 1,
);
const ids = fc.boolean().map((mixed) => (mixed ? fc.oneof(fc.uuid(), text) : fc.uuid()));

/** Stores a batch, looks at it and takes it back. */
async function withStored(batches, look) {
  const undo = new Error("undo");
  for (const batch of batches) await batch.prepare();
  const work = meterline.runtime.db.transaction(async (tx) => {
    for (const batch of batches) await batch.store(tx);
    await look(historyBackEnd().in(tx), tx);
    throw undo;
  });
  await work.catch((error) => (error === undo ? undefined : Promise.reject(error)));
}

const arrivals = ids
  .chain((id) =>
    fc.array(
      fc.record({
        gap: seldom(fc.constant(1), 9000, 32_767, 32_768),
        arrivedUs: seldom(
          fc.nat(3).map((ms) => FEBRUARY_US + ms * 1000),
          0,
          FEBRUARY_US + 1,
        ),
        refusal: seldom(fc.constant(undefined), "named", "nameless"),
        event: fc.record(
          {
            id,
            customer: fc.constantFrom("acme", "bolt"),
            type: seldom(fc.constant("call"), "NULL"),
            source: seldom(fc.constant(""), 'a"b'),
            timeUs,
            quantity: seldom(fc.constant(undefined), 0n, decimal("-0.25")),
            properties: fc.dictionary(text, fc.oneof(text, fc.nat()), { maxKeys: 2, noNullPrototype: true }),
            leases: seldom(fc.constant(undefined), { calls: "l1" }),
          },
          { noNullPrototype: true },
        ),
      }),
      { minLength: 1, maxLength: 40, size: "max" },
    ),
  )
  .map((drawn) => {
    let offset = -1;
    return drawn.map(({ gap, arrivedUs, refusal, event }) => {
      offset += gap;
      const identity = refusal === "named" ? { customer: event.customer, id: event.id } : {};
      return { lane: 0, offset, arrivedUs, event: refusal ? new Rejection("malformed", "", identity) : event };
    });
  });

test("records come back from their blocks as they went in, by every way of reading them", async () => {
  const property = fc.asyncProperty(arrivals, fc.nat(39), fc.nat(39), async (all, cut, from) => {
    const parts = [all.slice(0, cut), all.slice(cut)].map((some) => {
      const columns = ArrivalColumns.of(0, some);
      const records = some.map(({ offset }) => ({ offset, value: Buffer.from(`#${offset}`), headers: undefined }));
      return structuredClone(eventColumnsOf(columns, refusedAmong(columns, records)));
    });
    const writer = historyBackEnd().eventWriter(meterline.runtime);
    const middle = all[from % all.length];
    const earlier = all.filter(({ offset }) => offset < middle.offset);
    const first = ArrivalColumns.of(0, earlier);
    const batches = [
      writer.batch(0, [eventColumnsOf(first, new Map(parts.flatMap(({ refused }) => [...refused])))], 0),
      writer.batch(0, parts, middle.offset),
    ];
    const end = all.at(-1).offset + 1;
    const identityOf = ({ event }) => (event instanceof Rejection ? event.identity : event);
    const offsets = (rows) => rows.map(({ offset }) => offset);
    await withStored(batches, async ({ events }, tx) => {
      await advanceCursor(tx, "eventSink", 0, end);
      const stored = all.map((each) =>
        each.event instanceof Rejection
          ? expect.objectContaining({ offset: each.offset, value: Buffer.from(`#${each.offset}`) })
          : each,
      );
      expect(await events.ofLane(0, 0, end)).toEqual(stored);
      expect(await events.ofLane(0, middle.offset, end)).toEqual(stored.slice(earlier.length));

      const own = all.filter((each) => identityOf(each).customer === "acme");
      const later = own.filter(({ offset }) => offset > middle.offset);
      expect(offsets(await events.list({ customer: "acme" }, middle, 5))).toEqual(offsets(later).slice(0, 5));
      const back = own.filter(({ offset }) => offset < middle.offset).reverse();
      expect(offsets(await events.listBack({ customer: "acme" }, middle, 5))).toEqual(offsets(back).slice(0, 5));
      const span = [FEBRUARY_US + 500, FEBRUARY_US + 900];
      const stretch = { customer: "acme", lane: 0, fromOffset: middle.offset + 1, untilOffset: end, span };
      const within = later.filter(({ event }) => event.timeUs >= span[0] && event.timeUs < span[1]);
      expect(offsets(await events.ofStretches([stretch], 4))).toEqual(offsets(within).slice(0, 4));

      const places = own.map((each) => ({ ...each, customer: "acme", timeUs: timeOf(each) }));
      expect((await events.at(places)).map((event) => event?.offset)).toEqual(offsets(own));
      const { id = "none" } = identityOf(middle);
      const alike = all.filter((each) => identityOf(each).id === id);
      expect(offsets(await events.list({ id }, { lane: 0, offset: -1 }, 99))).toEqual(offsets(alike));
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

const valuation = fc.record({
  quantity: amount,
  covered: amount,
  billable: amount,
  counted: amount,
  cost: amount,
  credit: amount,
});
const drafts = ids.chain((id) =>
  fc.array(
    fc.record({
      line: fc.nat(1),
      cause: seldom(fc.record({ id, timeUs, offset: seldom(fc.nat(99), 2 ** 40) }), undefined),
      raw: amount,
      derived: amount,
      change: valuation,
      cumulative: valuation,
      outcome: fc.constantFrom("none", "fullyCovered", "partialOverflow", "softOverage"),
      unitCost: amount,
      wallet: amount,
      sign: seldom(fc.constant(1), -1),
    }),
    { minLength: 1, maxLength: 40, size: "max" },
  ),
);
const SCOPES = ["calls", 'odd "name"'].map((charge, index) => ({
  customer: "acme",
  customerId: UUID,
  subscriptionId: null,
  planId: "pro",
  periodId: UUID,
  periodStartUs: FEBRUARY_US - 1e9,
  periodEndUs: FEBRUARY_US + 1e9,
  invoiceId: UUID,
  billedStartUs: FEBRUARY_US - 1e9,
  lineId: UUID.replace("0", String(index)),
  lineKind: "usage",
  charge,
  meter: "calls",
  group: { note: "line\nbreak" },
  priceFromUs: null,
  catalogVersion: 1,
  currency: "USD",
  billingMode: "postpaid",
  revision: 0,
}));

test("facts are the same in the outbox, on the topic and in their blocks, and their sums are exact", async () => {
  const { runtime } = meterline;
  const lane = await readLane(runtime.db, 0);
  const property = fc.asyncProperty(drafts, fc.constantFrom(0, 16_370), async (drawn, lastSequence) => {
    const journal = new Journal(undefined, 0);
    for (const { line, cause, ...draft } of drawn) {
      const event = cause && { customer: "acme", source: "", type: "call", ...cause };
      const own = cause && { event, key: identityKey(event), lane: 0, offset: cause.offset };
      journal.facts.push({
        ...draft,
        kind: "usage",
        scope: SCOPES[line],
        cause: own,
        movements: [],
        replayed: false,
        factCount: null,
      });
    }
    const batch = nextFacts(runtime, { ...lane, lastSequence });
    batch.takeFrom(journal);
    const [packed] = fromOutboxRow(toOutboxRow(batch.packed()));
    const facts = [...unpackFacts(packed)];
    const exact = (figures) =>
      Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, formatDecimal(value)]));
    expect(facts).toMatchObject(
      drawn.map(({ cause, raw, derived, change, cumulative, unitCost, wallet, outcome, line }, index) => ({
        sequence: lastSequence + index + 1,
        rawEventId: cause?.id ?? null,
        offset: cause?.offset ?? null,
        eventTime: formatInstant(cause?.timeUs ?? SCOPES[line].periodEndUs - 1),
        chargeId: SCOPES[line].charge,
        quotaOutcome: outcome,
        ...exact({
          rawQuantity: raw,
          derivedQuantity: derived,
          transformedQuantity: change.quantity,
          pricingQuantity: change.counted,
        }),
        ...exact({
          quotaConsumed: change.covered,
          billableOverflow: change.billable,
          totalCost: change.cost,
          creditAmount: change.credit,
        }),
        ...exact({ cumulativeQuantity: cumulative.quantity, cumulativeCost: cumulative.cost, unitCost }),
        ...exact({ walletDebitAmount: wallet, accruedAmount: change.cost - wallet }),
      })),
    );

    const { add, packed: read } = new FactReader().begin();
    for (const { value } of new FactJson(packed).next(Buffer.alloc(1e6))) add(value.toString());
    expect(read().flatMap((part) => [...unpackFacts(part)])).toEqual(facts);

    const run = historyBackEnd()
      .factWriter(runtime)
      .run(0, [packed, ...read()], lastSequence);
    await withStored([run], async ({ facts: stored, totals }) => {
      const skipped = facts.length >> 1;
      expect(await stored.ofLane(0, lastSequence + skipped, run.lastSequence)).toEqual(facts.slice(skipped));
      const kept = await totals.of({ customers: ["acme"], periodIds: [UUID] });
      const signed = (of) => sumOf(drawn, (draft) => BigInt(draft.sign) * of(draft));
      for (const name of ["quantity", "covered", "billable", "cost", "credit"])
        expect(sumOf(kept, (total) => total[name])).toBe(signed(({ change }) => change[name]));
      expect(sumOf(kept, ({ wallet }) => wallet)).toBe(signed(({ wallet }) => wallet));
      const days = await totals.byDay({ fromUs: 0, toUs: 2 * FEBRUARY_US });
      expect(sumOf(days, ({ cost }) => cost)).toBe(signed(({ cause, change }) => (cause ? change.cost : 0n)));
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
