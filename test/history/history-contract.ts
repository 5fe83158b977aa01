import { afterAll, beforeAll, expect, test } from "vitest";
import type { StoredEvent as BillableEvent } from "../../domain/billing/index.js";
import { ArrivalColumns } from "../../domain/pipeline/index.js";
import type { ValidArrival } from "../../domain/replay/index.js";
import { decimal, formatDecimal, parseInstant, sumOf } from "../../domain/values/index.js";
import { FactReader } from "../../infra/codecs/fact-reader.js";
import type { Database } from "../../infra/db/database.js";
import { arrivalsOf, usageDecoderOf } from "../../store/events/index.js";
import type { History, HistoryBackEnd } from "../../store/history/history.js";
import {
  type EventFilter,
  eventColumnsOf,
  type Reader,
  readProgress,
  refusedAmong,
  type Search,
  type Selection,
  type TotalFilter,
} from "../../store/history/index.js";
import { advanceCursor, lockCursor, readOutbox } from "../../store/lanes/index.js";
import { eventually } from "../support/eventually.js";
import { type Meterline, startMeterline } from "../support/meterline.js";

export interface Subject {
  readonly backEnd: HistoryBackEnd;
  /** A new environment with two lanes. */
  readonly env: Record<string, string>;
}

const CATALOG = {
  currency: "USD",
  meters: { calls: { event: "call", aggregation: "sum" } },
  plans: { pro: { charges: { calls: { price: { model: "unit", unitAmount: "2" } } } } },
  defaultPlan: "pro",
  invoicing: { finalize: "manual" },
};
const UUID = "0b7e6c1a-52c4-4d0e-9f55-3a1d2e4b6c70";
const ACME = { customer: "acme", source: "", type: "call" };
const us = (day: string): number => parseInstant(`2025-${day}T00:00:00Z`) as number;
const call = (id: string, day: string, quantity: string, more = {}) => {
  return { id, customer: "acme", type: "call", time: `2025-${day}T00:00:00Z`, quantity, ...more };
};
const NOTE = `a'b"\\\té`;
const E2 = call("e2", "01-09", "7.000000001", {
  properties: { note: NOTE, size: 2.5, key: { id: "k1" }, tags: ["a"] },
});
const SHADOWING = { properties: { size: "2.50", "key.id": "k2", key: { id: "k1" }, quantity: 9, live: true } };
const UNKNOWN_SCHEMA = Buffer.from([0, 127, 0, 0, 1, 2]);
const LANES = [
  [call("e1", "01-10", "1"), E2, E2, "not json", call(UUID, "02-03", "6", SHADOWING), UNKNOWN_SCHEMA],
  [call("e1", "01-10", "4", { customer: "bolt" })],
];
const HORIZON = LANES.map(({ length }) => length);
const JANUARY = { fromUs: us("01-01"), toUs: us("02-01") };
const START = { lane: 0, offset: -1 };
const ANY: Selection = { customers: null, invoice: null, period: null, line: null, revision: null, events: null };

async function all<Row>(each: (visit: (row: Row) => void) => Promise<void>): Promise<Row[]> {
  const rows: Row[] = [];
  await each((row) => void rows.push(row));
  return rows;
}
const rest = <Row>(reader: Reader<Row>) => all<Row>((visit) => reader.read(visit));
const offsets = (rows: readonly { offset: number | null }[]) => rows.map(({ offset }) => offset);

/** The rater keeps the books, and the suite stands in for the sinks. Its tests run in order. */
export function historyContract({ backEnd, env }: Subject): void {
  let meterline: Meterline;
  let db: Database;
  let history: History;
  /** By lane, as JSON. */
  const published: string[][] = [];
  const inSnapshot = <Result>(work: (own: History) => Promise<Result>) =>
    db.transaction((tx) => work(backEnd.in(tx)), { snapshot: true });
  const costs = async (filter: TotalFilter) =>
    formatDecimal(sumOf(await history.totals.of(filter), ({ cost }) => cost));
  const first = () => JSON.parse(published[0]?.[0] as string);

  /** It has a writer of its own each time, as after a restart. */
  async function store(lane: number, beforeCommit = () => {}): Promise<void> {
    const { runtime } = meterline;
    const batch = await runtime.log.read(runtime.environment.usageTopic, lane, 0, 100);
    const columns = ArrivalColumns.of(lane, await arrivalsOf(usageDecoderOf(runtime), batch));
    const events = backEnd
      .eventWriter(runtime)
      .batch(lane, [eventColumnsOf(columns, refusedAmong(columns, batch.records))], 0);
    const { add, packed } = new FactReader().begin();
    for (const line of ["no fact", ...(published[lane] ?? []), ...(published[lane] ?? [])]) add(line);
    const facts = backEnd.factWriter(runtime).run(lane, packed(), 0);
    await events.prepare();
    await facts.prepare();
    await db.transaction(async (tx) => {
      for (const cursor of ["eventSink", "stored"] as const) await lockCursor(tx, cursor, lane);
      await events.store(tx);
      await facts.store(tx);
      await advanceCursor(tx, "eventSink", lane, batch.nextOffset);
      await advanceCursor(tx, "stored", lane, facts.lastSequence);
      beforeCommit();
    });
    facts.committed();
  }

  beforeAll(async () => {
    meterline = await startMeterline({ env, catalog: CATALOG, roles: ["rater"] });
    db = meterline.runtime.db;
    history = backEnd.in(db);
    for (const [lane, records] of LANES.entries()) await meterline.append(records, lane);
    await eventually(async () => expect((await readProgress(db)).map(({ rated }) => rated)).toEqual(HORIZON));
    for (const lane of LANES.keys())
      published.push((await readOutbox(db, lane, 0, 100)).map((fact) => JSON.stringify(fact)));
  });
  afterAll(() => meterline.stop());

  test("a batch counts once its cursor commits, and only in later snapshots", async () => {
    const seen = async ({ events, facts, totals }: History) => [
      (await events.list({}, START, 100)).length,
      (await facts.published(ANY, [0, 0], 100)).length,
      (await totals.byDay(JANUARY)).length,
    ];
    const crash = () => {
      throw new Error("crash");
    };
    await expect(store(0, crash)).rejects.toThrow("crash");
    await inSnapshot(async (before) => {
      expect(await seen(before)).toEqual([0, 0, 0]);
      for (const lane of LANES.keys()) await store(lane);
      expect(await seen(before)).toEqual([0, 0, 0]);
    });
    expect(await seen(history)).toEqual([7, 4, 2]);
  });

  test("records come back in order, with their verdicts, or as they came", async () => {
    const { events } = history;
    expect(await events.list({}, { lane: 0, offset: 0 }, 4)).toMatchObject([
      { offset: 1, status: "rated", quantity: E2.quantity, properties: { note: NOTE } },
      { offset: 2, status: "duplicate" },
      { offset: 3, status: "rejected", payloadBase64: btoa("not json") },
      { offset: 4, id: UUID },
    ]);
    expect(offsets(await events.list({ status: "rejected" }, START, 9))).toEqual([3, 5]);
    expect(await events.list({ customer: "bolt" }, START, 9)).toMatchObject([{ partition: 1, offset: 0 }]);
    expect(await events.ofLane(0, 2, 4)).toMatchObject([
      { offset: 2, event: { id: "e2", timeUs: us("01-09"), quantity: decimal(E2.quantity) } },
      { offset: 3, value: Buffer.from("not json") },
    ]);
    expect(Object.fromEntries(await events.countByDay(JANUARY))).toEqual({ [us("01-09")]: 2, [us("01-10")]: 2 });
  });

  test.each<[EventFilter, number[]]>([
    [{ fromUs: us("01-10"), toUs: us("02-03") }, [0, 0]],
    [{ customer: "acme", fromUs: us("01-09") + 1 }, [0, 4]],
    [{ toUs: us("01-10") }, [1, 2]],
    [{ status: "duplicate", ...JANUARY }, [2]],
    [{ status: "duplicate", fromUs: us("01-10") }, []],
    [{ status: "rejected", ...JANUARY }, []],
    [{ where: { note: [NOTE] }, status: "rated" }, [1]],
    [{ where: { size: ["2.5"] } }, [1, 2]],
    [{ where: { size: ["2.5", "2.50"] } }, [1, 2, 4]],
    [{ where: { size: ["2.5", "2.50"], live: ["true"] } }, [4]],
    [{ where: { "key.id": ["k1"] } }, [1, 2]],
    [{ where: { "key.id": ["k2"] } }, [4]],
    [{ where: { "tags.0": ["a"] } }, []],
    [{ where: { quantity: ["1", "6"] } }, [0]],
    [{ where: { source: [""] } }, []],
    [{ where: { "') or ('' = '": [""] } }, []],
  ])("the filter %j selects by event time, and reads properties as a meter does", async (filter, expected) => {
    expect(offsets(await history.events.list(filter, START, 9))).toEqual(expected);
  });

  test.each<[EventFilter, number, number[]]>([
    [{}, 99, [5, 4, 3]],
    [{}, 2, [1, 0]],
    [{ customer: "acme" }, 4, [2, 1, 0]],
    [{ id: "e2" }, 99, [2, 1]],
    [{ status: "rejected" }, 99, [5, 3]],
    [{ status: "rejected" }, 5, [3]],
    [{ reason: "malformed" }, 99, [3]],
    [{ reason: "malformed", status: "unrated" }, 99, []],
    [{ status: "rated", ...JANUARY }, 99, [1, 0]],
    [{ partition: 1 }, 99, []],
  ])("the filter %j lists a lane back from offset %i", async (filter, offset, expected) => {
    expect(offsets(await history.events.listBack(filter, { lane: 0, offset }, 3))).toEqual(expected);
  });

  test("a span's billable events are in order of time, without repeats, and before the horizon", async () => {
    const spans = ["acme", "nobody", "bolt"].map((customer) => ({ customer, ...JANUARY }));
    const read = async (horizon: number[] | null, limit = 4) => {
      const passes = await history.events.billable(
        spans.map((span) => ({ ...span, limit })),
        horizon,
      );
      return Promise.all(passes.map(async (pass) => pass && all<BillableEvent>((visit) => pass(visit, true))));
    };
    const shared = await read(null);
    expect(shared.map((own) => own && offsets(own))).toEqual([[1, 0], [], [0]]);
    expect(shared[0]?.[0]).toEqual({ ...(await history.events.ofLane(0, 1, 2))[0], rated: true });
    expect((await read([1, 0])).map((own) => own && offsets(own))).toEqual([[0], [], []]);
    expect(await read(null, 3)).toEqual([undefined, [], shared[2]]);
    const span = { customer: "acme", ...JANUARY };
    for (const search of ["quick", "exhaustive"] satisfies Search[]) {
      const each = ({ events }: History) => all((visit) => events.eachBillable(span, null, true, visit, search));
      expect(await inSnapshot(each)).toEqual(shared[0]);
    }
  });

  test("a replay reads every event of a stretch, and finds the times that it must cover", async () => {
    const stretch = { customer: "acme", lane: 0, fromOffset: 1, untilOffset: 9, span: [0, us("03-01")] as const };
    expect(offsets(await inSnapshot(({ events }) => events.ofStretches([stretch], 9)))).toEqual([1, 2, 4]);
    expect(offsets(await inSnapshot(({ events }) => events.ofStretches([stretch], 2)))).toEqual([1, 2]);
    expect(await history.events.times(["acme"], { offsets: { 0: 3 } }, "day")).toEqual([
      { customer: "acme", firstUs: us("02-03"), lastUs: us("02-03") },
    ]);
  });

  test("an event is found by its place, id or identity", async () => {
    const { events } = history;
    const place = { customer: "acme", lane: 0, offset: 1, timeUs: us("01-09") };
    expect(await events.withId("e2", null, 9)).toEqual([{ ...place, source: "" }]);
    expect(await events.at([{ ...place, offset: 99 }, place])).toMatchObject([null, { id: "e2", status: "rated" }]);
    const identities = ["e2", "absent"].map((id) => ({ ...ACME, id }));
    expect(await events.withIdentities(identities)).toEqual([{ ...ACME, id: "e2", timeUs: us("01-09") }]);
    expect(await events.senders({ ...ACME, id: "e1" }, { lane: 1, offset: 0 })).toEqual(["bolt"]);
    expect(await events.senders({ ...ACME, id: "e1" }, { lane: 0, offset: 1 })).toEqual([]);
    const [arrival] = (await events.ofLane(0, 4, 5)) as [ValidArrival];
    expect(await events.takenIn([arrival.event, { ...arrival.event, id: "absent" }])).toEqual([{ ...ACME, id: UUID }]);
    expect(await events.has({ ...arrival, offset: 99 })).toBe(true);
    expect(await events.has({ ...arrival, arrivedUs: arrival.arrivedUs + 1 })).toBe(false);
  });

  test("facts come back as they were published, by lane or a page at a time", async () => {
    const { facts } = history;
    expect(await facts.ofLane(0, 1, 3)).toEqual(published[0]?.slice(1).map((line) => JSON.parse(line)));
    const whole = await facts.published(ANY, [0, 0], 9);
    expect(await facts.published(ANY, whole[0]?.place ?? [0, 0], 2)).toEqual(whole.slice(1, 3));
    const { lineId, periodId } = first();
    const selected = async (selection: Partial<Selection>) =>
      offsets((await facts.published({ ...ANY, ...selection }, [0, 0], 9)).map(({ fact }) => fact));
    expect(await selected({ line: lineId })).toEqual([0, 1]);
    expect(await selected({ invoice: periodId, events: await history.events.withId("e2", "acme", 9) })).toEqual([1]);
    expect([await facts.ownerOf(lineId), await facts.ownerOf(UUID)]).toEqual(["acme", undefined]);
    expect(await facts.linesOf(["acme"])).toContainEqual({ lineId, periodStartUs: JANUARY.fromUs });
    expect(await facts.sumOfLine(lineId)).toMatchObject({ counted: decimal("8.000000001") });
  });

  test("totals are exact, by period, invoice, time and day", async () => {
    const { totals } = history;
    const [customers, ids] = [["acme"], [first().periodId]];
    expect(await costs({ customers, periodIds: ids })).toBe("16.000000002");
    expect(await costs({ customers, invoiceIds: ids })).toBe("16.000000002");
    expect(
      await costs({
        since: new Map([
          ["acme", JANUARY.toUs],
          ["bolt", 0],
        ]),
      }),
    ).toBe("20");
    expect(await totals.countBilled([UUID, ...ids].map((id) => ({ id, customer: "acme" })))).toEqual([0, 2]);
    expect(await totals.byDay({ ...JANUARY, fromUs: us("01-10") })).toMatchObject([
      { dayUs: us("01-10"), meter: "calls", currency: "USD", quantity: decimal("5"), cost: decimal("10") },
    ]);
    expect(await totals.stalePeriods(JANUARY, 1, 1)).toMatchObject([{ customer: "acme", total: 2 }]);
    const days = await history.facts.costByDay([{ id: first().periodId, customer: "acme", revision: 0 }]);
    expect(days.sort((a, b) => a.dayUs - b.dayUs)).toEqual([
      { periodId: ids[0], dayUs: us("01-09"), meter: "calls", cost: decimal("14.000000002") },
      { periodId: ids[0], dayUs: us("01-10"), meter: "calls", cost: decimal("2") },
    ]);
  });

  test("an audit counts what is before its horizon, and finds what is missing", () =>
    inSnapshot(async (own) => {
      const audit = own.audit({}, [3, 1]);
      expect([await audit.knows("bolt"), await audit.knows("nobody")]).toEqual([true, false]);
      expect(await rest(await audit.customers())).toMatchObject([{ customer: "acme" }, { customer: "bolt" }]);
      const contexts = await audit.contexts(["acme"]);
      expect(contexts).toMatchObject([
        { kept: { facts: 2 }, sums: [{ settled: true, facts: 2, sequences: 3n, cost: decimal("16.000000002") }] },
        { kept: { facts: 1 }, sums: [{ settled: false }] },
      ]);
      const [both, one] = [await audit.ratedEvents(["bolt", "acme"], {}), await audit.ratedEvents(["bolt"], {})];
      expect((await rest(both)).map(({ quantity }) => quantity)).toEqual(
        [E2.quantity, "1", "4"].map((q) => decimal(q)),
      );
      expect(await rest(one)).toHaveLength(1);
      const counts = (await audit.countEvents()).map(({ status, count }) => [status, count]);
      expect(Object.fromEntries(counts)).toEqual({ rated: 3, duplicate: 1 });
      expect(await audit.lostBilled("acme", contexts)).toEqual([]);
      expect(await audit.lostBilled("bolt", contexts)).toMatchObject([{ lane: 0, offset: 0, count: 2, id: "e1" }]);
      expect(await all(audit.eachLostRecord)).toEqual([]);
      expect(await all((visit) => audit.eachRepeat(false, 9, visit))).toEqual([]);
      expect(await audit.sequenceBreaks(0, 3, 9)).toEqual([]);
      expect(await audit.sequenceBreaks(0, 5, 9)).toEqual([{ before: 3, sequence: 6 }]);
    }));

  test("a verdict that is filed under another time than its record finds it, and one with no record does not", async () => {
    const verdicts =
      "(1, 0, 0, 'rejected', 'fatal', '', null, null, $1), (1, 7, 0, 'rejected', 'fatal', '', null, null, $1)";
    await db.query(`insert into verdicts values ${verdicts}`, ["2025-06-02T00:00:00Z"]);
    const lost = await inSnapshot((own) =>
      all(own.audit({ from: us("06-01"), to: us("07-01") }, [6, 9]).eachLostRecord),
    );
    await db.query("delete from verdicts where code = 'fatal'");
    expect(lost).toMatchObject([{ lane: 1, offset: 7, count: 1 }]);
  });

  test("spoilt totals are found, and added up again from the facts", async () => {
    const { periodId, lineId } = first();
    const january = { customers: ["acme"], periodIds: [periodId] };
    const differing = () => inSnapshot((own) => all(own.audit({}, HORIZON).eachDifferingDay));
    async function spoilTotals() {
      for (const table of ["fact_totals", "daily_totals"]) await db.query(`update ${table} set cost = cost + 1`);
    }
    await spoilTotals();
    expect(await differing()).toHaveLength(4);
    await db.transaction((tx) => backEnd.in(tx).totals.mend([{ customer: "acme", periodId, lineId }], {}));
    expect([await costs(january), await differing()]).toEqual(["16.000000002", []]);
    await spoilTotals();
    expect(await costs(january)).toBe("17.000000002");
    await db.transaction((tx) => backEnd.in(tx).totals.rebuild(january));
    expect(await costs(january)).toBe("16.000000002");
  });

  test("a record of an unknown schema is recovered once, and replays then read it", async () => {
    const { events } = history;
    expect(await events.unrecovered(START, 9)).toMatchObject([{ lane: 0, offset: 5, value: UNKNOWN_SCHEMA }]);
    const [like] = (await events.ofLane(0, 0, 1)) as [ValidArrival];
    const [found, again] = ["found", "again"].map((id) => ({ ...like, offset: 5, event: { ...like.event, id } }));
    for (const arrival of [found, again]) await events.recover([arrival as ValidArrival]);
    expect(await events.unrecovered(START, 9)).toEqual([]);
    const stretch = { customer: "acme", lane: 0, fromOffset: 5, untilOffset: 6, span: [0, JANUARY.toUs] as const };
    expect(await inSnapshot((own) => own.events.ofStretches([stretch], 9))).toEqual([found]);
    // Until a promoted replay has judged it, it is still a rejected record.
    const span = { ...ACME, ...JANUARY, limit: 9 };
    async function billed() {
      const [pass] = await events.billable([span], null);
      const streamed = await inSnapshot((own) =>
        all<BillableEvent>((visit) => own.events.eachBillable(span, null, true, visit)),
      );
      expect(await all(async (visit) => pass?.(visit, true))).toEqual(streamed);
      return offsets(streamed);
    }
    expect(await billed()).toEqual([1, 0]);
    await db.query("insert into verdicts values (0, 5, 1, 'rated', null, null, 'acme', 'call', '2025-01-10')");
    expect(await billed()).toEqual([1, 0, 5]);
  });
}
