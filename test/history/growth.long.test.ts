import { beforeAll, expect, test } from "vitest";
import type { Invoice } from "../../domain/invoicing/index.js";
import { DAY_US, formatInstant, HOUR_US } from "../../domain/values/index.js";
import type { Runtime } from "../../services/runtime/index.js";
import { readUsage } from "../../store/accounts/index.js";
import { explainFacts } from "../../store/explain/index.js";
import { listEvents } from "../../store/history/index.js";
import { closePeriods, getInvoice, listInvoices } from "../../store/invoicing/index.js";
import { readOverview } from "../../store/overview/index.js";
import { reconcile } from "../../store/reconciliation/index.js";
import { suiteApi } from "../api/api-fixtures.js";
import { eventually } from "../support/eventually.js";
import { RATING } from "../support/meterline.js";
import { workOf } from "./work-of.js";

const charges = { calls: { price: { model: "unit", unitAmount: "1" } } };
const api = suiteApi({
  roles: [...RATING, "replay"],
  catalog: {
    currency: "USD",
    meters: { calls: { event: "call", aggregation: "count" } },
    plans: {
      monthly: { charges },
      hourly: { period: "hour", charges },
      grouped: { charges: { calls: { ...charges.calls, groupBy: ["user"] } } },
    },
    defaultPlan: "monthly",
    invoicing: { finalize: "manual" },
  },
});

const [HOURS, EACH_HOUR, SOURCES] = [400, 5, 1500];
const today = new Date();
const MONTH_US = Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - 2) * 1000;
const FIRST_DAY = { from: MONTH_US, to: MONTH_US + DAY_US };

const calls = (customer: string, count: number, more: (index: number) => object = () => ({})) =>
  Array.from({ length: count }, (_, index) => {
    return { id: `${customer}-${index}`, customer, type: "call", time: formatInstant(MONTH_US), ...more(index) };
  });
const work = <Result>(run: (runtime: Runtime) => Promise<Result>) => workOf(api.runtime, run);
const draftOf = async (customer: string) => (await api.invoices(customer))[0] as Invoice;
const hour = async (index: number) => (await api.invoices("hourly"))[index] as Invoice;

async function close({ id, customer, periodStart }: Invoice) {
  await api.runtime.db.query("insert into finalize_requests values ($1, now())", [id]);
  const ref = { id, customer, startUs: Date.parse(periodStart) * 1000 };
  return work((runtime) => closePeriods(runtime, { endedByUs: null, requestedIds: [id] }, [ref]));
}

beforeAll(async () => {
  const [start, end] = [MONTH_US, MONTH_US + HOURS * HOUR_US].map(formatInstant);
  expect(await api.post("/customers/hourly/subscriptions", { plan: "hourly", start, end })).toMatchObject({
    status: 201,
  });
  const timeOf = (index: number) => ({ time: formatInstant(MONTH_US + (index * HOUR_US) / EACH_HOUR) });
  await api.send(calls("hourly", HOURS * EACH_HOUR, timeOf));
  await api.send([...calls("sources", SOURCES, (index) => ({ source: `s${index}` })), ...calls("plain", 3)]);
  await api.runtime.db.query("analyze periods");
});

test("a page of drafts or of usage reads its own periods, wherever in the list it is", async () => {
  const span = { fromUs: MONTH_US, toUs: MONTH_US + HOURS * HOUR_US };
  for (const list of [
    (runtime: Runtime, limit: number, cursor?: string) => listInvoices(runtime, { customer: "hourly", limit, cursor }),
    (runtime: Runtime, limit: number, cursor?: string) => readUsage(runtime, "hourly", span, { limit, cursor }),
  ]) {
    const late = (await list(api.runtime, HOURS - 10)).next as string;
    for (const cursor of [undefined, late]) {
      const { rows, result } = await work<{ data: readonly unknown[] }>((runtime) => list(runtime, 5, cursor));
      expect(result.data).toHaveLength(5);
      expect(rows).toBeLessThan(HOURS / 2);
    }
  }
});

test("an hour's close reads that hour's events", async () => {
  const draft = await hour(HOURS / 2);
  expect((await close(draft)).rows).toBeLessThan(HOURS / 2);
  expect((await api.post(`/invoices/${draft.id}/finalize`)).body).toMatchObject({ status: "final", total: "5.00" });
});

test("a close bills every event though the offsets of its hour are lost", async () => {
  const { id, periodStart } = await hour(3);
  await api.runtime.db.query("delete from event_offsets where unit = 'hour' and start_at = $1", [periodStart]);
  expect((await api.post(`/invoices/${id}/finalize`)).body).toMatchObject({ status: "final", total: "5.00" });
});

test("a draft costs the same with many sources as with one", async () => {
  const ids = [(await draftOf("sources")).id, (await draftOf("plain")).id] as const;
  const many = await work((runtime) => getInvoice(runtime, ids[0]));
  const one = await work((runtime) => getInvoice(runtime, ids[1]));
  expect(many.result.total).toBe(`${SOURCES}.00`);
  expect(many.rows).toBeLessThan(2 * one.rows);
});

test("facts of many sources are each explained once, a page at a time, and reconcile", async () => {
  const { id: invoice } = await draftOf("sources");
  const first = await explainFacts(api.runtime, { invoice, limit: 1000 });
  const rest = await explainFacts(api.runtime, { invoice, limit: 1000, cursor: first.next as string });
  expect([...first.data, ...rest.data].map(({ source, rawEvent }) => [source, rawEvent?.source])).toEqual(
    Array.from({ length: SOURCES }, (_, index) => [`s${index}`, `s${index}`]),
  );
  expect((await work((runtime) => explainFacts(runtime, { invoice, limit: 5 }))).rows).toBeLessThan(SOURCES / 2);
  expect(await reconcile(api.runtime, { customer: "sources" })).toMatchObject({ balanced: true });
});

test("damaged sums of many sources are added up again before the invoice is final", async () => {
  await api.runtime.db.query("update fact_totals set cost = 1 where facts = $1", [SOURCES]);
  const { discrepancies } = await reconcile(api.runtime, { customer: "sources" });
  expect(discrepancies).toMatchObject([{ code: "sumsMismatch" }]);
  const { body } = await api.post(`/invoices/${(await draftOf("sources")).id}/finalize`);
  expect(body).toMatchObject({ status: "final", total: `${SOURCES}.00` });
});

test.each([
  [{ id: "hourly-1234" }, 1],
  [{ id: "hourly-1234", customer: "hourly" }, 1],
  [{ customer: "hourly", fromUs: MONTH_US + 300 * HOUR_US, toUs: MONTH_US + 301 * HOUR_US }, EACH_HOUR],
])("the events %j are found without reading the others", async (filter, count) => {
  const { rows, result } = await work(({ db }) => listEvents(db, { ...filter, limit: 100 }));
  expect(result.data).toHaveLength(count);
  expect(rows).toBeLessThan(50);
});

test("an event is explained wherever in its line's facts it is", async () => {
  // Each batch's facts are numbered from another block.
  for (const batch of [0, 1, 2, 3, 4, 5]) {
    await api.runtime.db.query(
      `with moved as (update lanes set last_sequence = last_sequence + 16384)
       update cursors set position = position + 16384 where name in ('stored', 'published')`,
    );
    await api.send(calls("long", 100, (index) => ({ id: `long-${batch}-${index}` })));
  }
  for (const rawEventId of ["long-0-0", "long-2-99", "long-3-0", "long-3-50", "long-5-99"]) {
    const { rows, result } = await work((runtime) => explainFacts(runtime, { rawEventId, limit: 9 }));
    expect(result.data).toMatchObject([{ rawEventId }]);
    expect(rows).toBeLessThan(1500);
  }
});

test("an event is explained without reading the facts of other groups", async () => {
  await api.post("/customers/groups/subscriptions", { plan: "grouped", start: formatInstant(MONTH_US) });
  const users = ["ann", 7, 1.5, true, null, undefined, { b: 1, a: 2 }];
  await api.send(
    calls("groups", 500, (index) => ({ properties: { user: index < users.length ? users[index] : `u${index}` } })),
  );
  const explain = (index: number) =>
    work((runtime) => explainFacts(runtime, { rawEventId: `groups-${index}`, limit: 9 }));
  for (const index of users.keys())
    expect((await explain(index)).result.data).toMatchObject([{ rawEventId: `groups-${index}` }]);
  const [plain, nested] = [await explain(499), await explain(6)];
  expect(plain.result.data).toMatchObject([{ group: { user: "u499" } }]);
  expect(plain.rows).toBeLessThan(nested.rows / 2);
});

test("a close reads no wallet transactions of closed periods, and still finds a grant's wrong sum", async () => {
  const fromUs = MONTH_US + HOURS * HOUR_US;
  const [start, end] = [fromUs, fromUs + 3 * HOUR_US].map(formatInstant);
  await api.post("/customers/prepaid/subscriptions", { plan: "hourly", start, end });
  expect(await api.post("/customers/prepaid/grants", { id: "gift", amount: "1003", start })).toMatchObject({
    status: 201,
  });
  const hourOf = (index: number) => (index < 1000 ? 0 : index < 1002 ? 1 : 2);
  await api.send(calls("prepaid", 1004, (index) => ({ time: formatInstant(fromUs + hourOf(index) * HOUR_US) })));
  const [first, second, third] = (await api.invoices("prepaid")) as [Invoice, Invoice, Invoice];
  const finalize = async ({ id }: Invoice) => (await api.post(`/invoices/${id}/finalize`)).body;
  expect(await finalize(first)).toMatchObject({ status: "final", total: "0.00" });
  expect((await close(second)).rows).toBeLessThan(500);
  await api.runtime.db.query("update grants set used = 3 where customer = 'prepaid'");
  expect(await finalize(third)).toMatchObject({ status: "final", total: "1.00" });
});

test("the overview counts the records that are not rated without reading them, and follows replays", async () => {
  await readOverview(api.runtime, FIRST_DAY);
  const before = await work((runtime) => readOverview(runtime, FIRST_DAY));
  await api.send([...calls("plain", 3), ...calls("stray", 1000, () => ({ type: "other" }))]);
  const after = await work((runtime) => readOverview(runtime, FIRST_DAY));
  const duplicates = { status: "duplicate", reason: "duplicate", count: 3 };
  expect(after.result.reasons).toEqual([{ status: "unrated", reason: "noMeter", count: 1000 }, duplicates]);
  expect(after.rows - before.rows).toBeLessThan(500);

  const events = [...calls("stray", 1, () => ({ type: "other" })), ...calls("plain", 1)];
  const voided = events.map(({ id, customer, type }) => ({ id, customer, type }));
  expect(await api.post("/events/void", { events: voided, reason: "test" })).toMatchObject({ status: 202 });
  await eventually(async () =>
    expect((await readOverview(api.runtime, FIRST_DAY)).reasons).toEqual([
      { status: "unrated", reason: "noMeter", count: 999 },
      duplicates,
      { status: "unrated", reason: "voided", count: 2 },
    ]),
  );
});

test("an event in each month since 2000 makes few partitions, and another customer's reads open none of them", async () => {
  const { id: invoice } = await draftOf("plain");
  const explain = () => work((runtime) => explainFacts(runtime, { invoice, limit: 9 }));
  const before = await explain();
  const months = (today.getUTCFullYear() - 2000) * 12 + today.getUTCMonth();
  await api.send(calls("ancient", months, (index) => ({ time: new Date(Date.UTC(2000, index, 2)).toISOString() })));
  expect((await explain()).relations).toBe(before.relations);
  const [made] = await api.runtime.db.query<{ count: number }>("select count(distinct tableoid) from event_blocks");
  expect(made?.count).toBeLessThanOrEqual(9);
  expect(await api.invoices("ancient")).toHaveLength(months);
});
