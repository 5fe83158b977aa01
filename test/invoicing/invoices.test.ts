import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { stackEnv } from "../support/meterline.js";
import { type Books, call, catalogOf, JANUARY, linesOf, PER_UNIT, startBooks } from "./invoicing-fixtures.js";

const env = stackEnv();
let books: Books;

beforeAll(async () => {
  const plans = {
    floor: { minimum: "50", charges: { calls: PER_UNIT } },
    plain: { charges: { calls: PER_UNIT } },
    basic: { fee: "31", charges: { calls: { ...PER_UNIT, allowance: 310 } } },
    large: { fee: "62", minimum: "93", charges: { calls: PER_UNIT } },
    euro: { currency: "EUR", fee: "28" },
  };
  books = await startBooks({ env, catalog: catalogOf(plans), now: "2026-04-10T00:00:00Z" });
});
afterAll(() => books.stop());

async function subscribe(customer: string, plan: string, more: object = {}) {
  const path = `/customers/${encodeURIComponent(customer)}/subscriptions`;
  const { status, body } = await books.post(path, { plan, start: JANUARY, ...more });
  expect(status).toBe(201);
  return body.id as string;
}

test("late usage re-evaluates the minimum, and is billed on top of the next period's own", async () => {
  await subscribe("late", "floor");
  await books.send([call("late", "01-10", 30), call("late", "01-10", 1, "unknown")]);
  const january = await books.finalize("late", "01-01");
  expect(january).toMatchObject({ status: "final", total: "50.00", creditNote: false, unratedEvents: 1 });
  expect(linesOf(january)).toEqual(["usage 30.00", "minimum 20.00"]);

  await books.send([call("late", "01-11", 10)]);
  expect(linesOf(await books.invoice("late", "02-01"))).toEqual(["minimum 50.00"]);
  await books.send([call("late", "01-12", 17)]);
  const draft = await books.invoice("late", "02-01");
  const february = await books.finalize("late", "02-01");
  expect(february.lines).toEqual(draft.lines);
  expect(linesOf(february)).toEqual(["minimum 50.00", "adjustment 7.00"]);
  expect(february.lines[1]?.corrects).toMatchObject({ invoiceId: january.id, periodStart: JANUARY });
  expect(february.number).toBe((january.number as number) + 1);

  await books.send([call("late", "01-13", 2), call("late", "02-13", 53)]);
  expect(linesOf(await books.finalize("late", "03-01"))).toEqual([
    "minimum 50.00",
    "adjustment 2.00",
    "adjustment 3.00",
  ]);
  expect(await books.invoice("late", "01-01")).toEqual(january);
});

test("a plan change prorates both parts' fees, allowance and minimum, on one invoice", async () => {
  await subscribe("mover", "basic");
  await books.send([call("mover", "01-05", 130)]);
  await subscribe("mover", "large", { start: "2026-01-11" });
  await books.send([call("mover", "01-20", 5)]);
  const invoice = await books.finalize("mover", "01-01");
  expect(invoice.periodEnd).toBe("2026-02-01T00:00:00Z");
  expect(linesOf(invoice)).toEqual(["fee 10.00", "fee 42.00", "usage 30.00", "usage 5.00", "minimum 16.00"]);
});

test.each([
  ["nothing", undefined],
  ["a plan in another currency", "euro"],
])("late usage after a cancellation that %s follows gets an invoice of its own", async (customer, next) => {
  await subscribe(customer, "basic", { end: "2026-01-21" });
  if (next) await subscribe(customer, next, { start: "2026-01-21" });
  await books.send([call(customer, "01-05", 200)]);
  expect(linesOf(await books.finalize(customer, "01-01"))).toEqual(["fee 20.00", "usage 0.00"]);
  await books.send([call(customer, "01-06", 4)]);
  const carrier = (await books.invoices(customer)).find(({ plan }) => plan === null);
  const { body } = await books.post(`/invoices/${carrier?.id}/finalize`);
  expect(body).toMatchObject({ status: "final", currency: "USD", periodStart: "2026-01-21T00:00:00Z", total: "4.00" });
});

test("a cancellation dated back into a final period gives a credit note, and the periods after it no invoice", async () => {
  const id = await subscribe("leaver", "basic");
  expect((await books.finalize("leaver", "01-01")).total).toBe("31.00");
  const february = await books.invoice("leaver", "02-01");
  expect((await books.post(`/subscriptions/${id}/cancel`, { at: "2026-01-11" })).status).toBe(200);
  await books.caughtUp();
  const note = await books.finalize("leaver", "01-11");
  expect(note).toMatchObject({ status: "final", creditNote: true, total: "-21.00" });
  expect(await books.invoices("leaver")).toHaveLength(2);
  expect(await books.post(`/invoices/${february.id}/finalize`)).toMatchObject({
    status: 409,
    body: { code: "nothingToInvoice" },
  });
});

test("finalizing counts what was just sent, can be repeated, and is refused before the period's end", async () => {
  await subscribe("asker", "plain");
  const { id } = await books.invoice("asker", "01-01");
  await books.append([call("asker", "01-05", 9)]);
  const answers = await Promise.all([1, 2, 3].map(() => books.post(`/invoices/${id}/finalize`)));
  answers.push(await books.post(`/invoices/${id}/finalize`));
  expect(answers[0]?.body).toMatchObject({ status: "final", total: "9.00" });
  for (const { status, body } of answers) expect([status, body]).toEqual([200, answers[0]?.body]);

  const running = await books.post(`/invoices/${(await books.invoice("asker", "04-01")).id}/finalize`);
  expect(running).toMatchObject({ status: 409, body: { code: "periodNotEnded" } });
  expect((await books.post("/invoices/none/finalize")).status).toBe(404);
  expect((await books.post(`/invoices/${id}/finalize`, {}, { key: await books.keyWith("read") })).status).toBe(403);
});

test("the database refuses to change a final invoice, or what it was built from", async () => {
  await subscribe("fixed", "floor");
  const { id } = await books.finalize("fixed", "01-01");
  const where = `where id = '${id}'`;
  for (const change of [
    `update invoices set document = '{}' ${where}`,
    `delete from invoices ${where}`,
    "update fact_contexts set sign = -1",
    "delete from fact_contexts",
    "update fact_blocks set total_cost = 0",
    ...["invoices", "event_blocks", "fact_blocks", "fact_contexts", "wallet_transactions"].map(
      (table) => `truncate ${table}`,
    ),
  ]) {
    await expect(books.runtime.db.query(change)).rejects.toThrow("never changed");
  }
});

test("the command line finalizes and exports; text stays text in a spreadsheet, and amounts stay numbers", async () => {
  const customer = '=HYPERLINK("x"),\nb';
  const metadata = { stripe: "cus_1", note: "-2+3" };
  await subscribe(customer, "plain");
  await books.put(`/customers/${encodeURIComponent(customer)}`, { metadata });
  await books.send([call(customer, "01-05", -3)]);
  const finalized = await runCli(["invoice", "finalize", (await books.invoice(customer, "01-01")).id, "--json"], {
    env,
  });
  const invoice = JSON.parse(finalized.stdout);
  expect([finalized.code, invoice.status]).toEqual([0, "final"]);
  await subscribe("refunded", "basic");
  await books.send([call("refunded", "01-05", 320)]);
  await books.finalize("refunded", "01-01");
  await books.send([call("refunded", "01-06", -4)]);
  await books.finalize("refunded", "02-01");
  await books.finalize(customer, "02-01");

  const csv = await runCli(["invoice", "export", "--after", String(invoice.number - 1)], { env });
  const rows = parse<Record<string, string>>(csv.stdout, { columns: true });
  expect(rows.map((row) => `${Number(row.number) - invoice.number} ${row.kind} ${row.amount}`)).toEqual([
    "0 usage 0.00",
    "1 fee 31.00",
    "1 usage 10.00",
    "2 fee 31.00",
    "2 adjustment -4.00",
    "3  ",
  ]);
  expect(rows[0]).toMatchObject({
    customer: `'${customer}`,
    quantity: "-3",
    "metadata.stripe": "cus_1",
    "metadata.note": "'-2+3",
  });
  const json = await runCli(["invoice", "export", "--json", "--customer", customer, "--to", "2026-02-01"], { env });
  expect(JSON.parse(json.stdout)).toEqual({ data: [{ ...invoice, metadata }], next: null });
});
