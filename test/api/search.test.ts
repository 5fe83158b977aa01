import { parse } from "csv-parse/sync";
import { beforeAll, expect, test } from "vitest";
import { decimal, formatDecimal, sumOf } from "../../domain/values/index.js";
import { WORKER_ROLES } from "../../infra/config/roles.js";
import { eventually } from "../support/eventually.js";
import { CATALOG, call, listAll, suiteApi } from "./api-fixtures.js";

const unit = { price: { model: "unit", unitAmount: "1" } };
const catalog = {
  ...CATALOG,
  meters: {
    ...CATALOG.meters,
    seats: { event: "seat", aggregation: "timeWeighted", value: "value", resource: "team" },
  },
  plans: { ...CATALOG.plans, team: { charges: { seats: unit } } },
  invoicing: { finalize: "manual" },
};
const api = suiteApi({ catalog, roles: WORKER_ROLES, now: "2026-03-15T00:00:00Z" });
const ids = async (path: string) => (await listAll(api, path, 1)).map(({ id }) => id);

beforeAll(async () => {
  await api.put("/customers/c1", { name: "Émile & O'Brien-Smith" });
  await api.put("/customers/c3", { name: "Smithy", billing: { legalName: "Forge Ltd" } });
  await api.put("/customers/c2", { name: `東京 ${"語".repeat(990)}`, parent: "c3" });
  await api.post("/customers/c1/grants", { id: "gift", amount: "3" });
  await api.send([
    call("c1", "=1+1", 12),
    call("c1", "b", "0.333"),
    call("c1", "c", 8),
    call("c1", "feb", 14, { time: "2026-02-10T00:00:00Z" }),
    call("smith", "d", 30),
  ]);
});

test.each([
  ["smi", ["c1", "c3", "smith"]],
  ["SMITH emi", ["c1"]],
  ["o'brien", ["c1"]],
  ["forge", ["c3"]],
  ["東", ["c2"]],
  ["c", ["c1", "c2", "c3"]],
  ["mith", []],
  ["%", []],
  ["' & ! : * \\ (", []],
])("%s finds %j", async (text, expected) => {
  expect(await ids(`/customers?find=${encodeURIComponent(text)}`)).toEqual(expected);
});

test("customers are listed newest first and by parent, and a creation overwrites nobody", async () => {
  expect(await ids("/customers?order=newest")).toEqual(["smith", "c2", "c3", "c1"]);
  expect(await ids("/customers?order=newest&find=smi")).toEqual(["smith", "c3", "c1"]);
  expect(await ids("/customers?parent=c3")).toEqual(["c2"]);
  const again = await api.put("/customers/c3", { name: "Other" }, { headers: { "if-none-match": "*" } });
  expect([again.status, (await api.get("/customers/c3")).body.name]).toEqual([409, "Smithy"]);
});

test("invoices are found by number, and they and a wallet's transactions are listed newest first", async () => {
  const [january, february] = await api.invoices("c1");
  const [other] = await api.invoices("smith");
  for (const { id } of [other, january]) await api.post(`/invoices/${id}/finalize`);
  expect(await ids("/invoices?number=2")).toEqual([january.id]);
  expect(await ids("/invoices?number=2&customer=smith")).toEqual([]);
  expect(await ids("/invoices?order=newest&status=final")).toEqual([january.id, other.id]);
  expect(await ids("/invoices?order=newest&customer=c1")).toEqual([february.id, january.id]);
  expect(await ids("/invoices?order=newest")).toEqual([february.id, ...[january.id, other.id].sort().reverse()]);
  const oldest = await ids("/customers/c1/wallet/transactions");
  expect(oldest.length).toBeGreaterThan(2);
  expect(await ids("/customers/c1/wallet/transactions?order=newest")).toEqual(oldest.reverse());
});

test("each line's sum and export agree with it, corrections too", async () => {
  const event = { customer: "c1", type: "call", id: "c" };
  const { body: job } = await api.post("/events/void", { events: [event, event, { ...event, id: "none" }] });
  expect(job.namedEvents).toBe(2);
  await eventually(async () => expect((await api.get(`/replay/${job.jobId}`)).body.status).toBe("promoted"));
  await api.caughtUp();
  const [january, february] = await api.invoices("c1");
  const lines = [january, february].flatMap(({ id, lines }) => lines.map((line) => ({ ...line, invoice: id })));
  const checked = lines.filter(({ invoice, kind }) => invoice === january.id || kind === "adjustment");
  expect(checked.map(({ kind }) => kind)).toEqual(["usage", "credit", "adjustment"]);
  const exported = [];
  for (const { invoice, id, exactAmount } of checked) {
    const read = async (what) =>
      (await api.get(`/reconciliation/processed-facts/${what}?invoice=${invoice}&line=${id}`)).body;
    const rows = parse(await read("export"), { columns: true });
    const added = (column) => formatDecimal(sumOf(rows, (row) => decimal(row[column])));
    expect(await read("sum")).toEqual({
      facts: rows.length,
      quantity: added("quantity"),
      billable: added("billable"),
      amount: exactAmount,
    });
    expect(added("amount")).toBe(exactAmount);
    exported.push(...rows);
  }
  expect(exported[0].eventId).toBe("'=1+1");
});

test("a gauge's present level adds up its resources, and leaves out what is still to come", async () => {
  await api.post("/customers/seated/subscriptions", { plan: "team", start: "2026-02-01" });
  const seat = (day, team, value) =>
    call("seated", day, 0, { type: "seat", time: `2026-${day}T00:00:00Z`, properties: { team, value } });
  await api.send([seat("02-03", "a", 5), seat("02-04", "b", 9), seat("03-02", "b", 2), seat("03-20", "a", 50)]);
  expect((await api.get("/customers/seated/levels")).body.data).toEqual([
    { meter: "seats", level: "7", resources: 2, since: "2026-03-02T00:00:00Z" },
  ]);
  expect((await api.get("/customers/c1/levels")).body.data).toEqual([]);
  expect((await api.get("/customers/nobody/levels")).status).toBe(404);
});
