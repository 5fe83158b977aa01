import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { eraseCustomer, finishErasures } from "../../store/erasure/index.js";
import { avroBytes, framed, serve } from "../codecs/codec-fixtures.js";
import { unit } from "../cycles/cycle-fixtures.js";
import { runCli } from "../support/cli.js";
import { ADMIN_KEY, RATING, stackEnv } from "../support/meterline.js";
import { call, catalogOf, machine, SECRET, startErasing } from "./erasure-fixtures.js";
import { erasureStory } from "./erasure-story.js";

test("the embedded mode erases all but its log", async () => {
  await erasureStory(await startErasing({ env: { METERLINE_API_KEY: ADMIN_KEY } }), ["invoices", "log_records"]);
});

test("it waits for a correction's invoice, a replay and a reservation", async () => {
  const books = await startErasing({ roles: RATING });
  await books.send([call("a", "01-05", 1)]);
  books.on("02-10");
  await books.closeAll("acme");
  await books.send([call("late", "01-06", 2)]);
  expect(await books.refusal()).toMatch(/A correction to the cycle 2026-01-01/);
  books.on("03-10");
  await books.closeAll("acme");
  const { jobId } = (await books.post("/replay", { customer: "acme" })).body;
  expect(await books.refusal()).toContain(`Replay ${jobId} is queued`);
  await books.post(`/replay/${jobId}/cancel`);
  const [buckets, { properties }] = [[{ meter: "calls", estimate: 1 }], call("r", "03-10", 1)];
  await books.ok("POST", "/reservations", { id: "r", customer: "acme", buckets, properties });
  expect(await books.refusal()).toContain("The reservation r");
  await books.ok("POST", "/reservations/r/release");
  expect(await books.holders()).toContain("reservations");
  expect(await books.erase()).toMatchObject({ cycles: 2 });
  expect([await books.holders(), await books.discrepancies()]).toEqual([["invoices"], []]);
});

test("a sink that is behind holds it up, and an erasure that was cut short is finished by the invoicer", async () => {
  const books = await startErasing({ roles: ["rater", "fact-sink"] });
  const { runtime } = books;
  let sink = await books.start("event-sink");
  await books.send([call("a", "01-05", 1)]);
  books.on("02-10");
  await books.closeAll("acme");
  await sink.stop();
  await books.append([call("a", "01-05", 1)]);
  await expect(eraseCustomer(runtime, "acme", 100)).rejects.toMatchObject({ code: "notRatedYet" });
  expect(await books.holders()).toContain("lines");

  // The sink stops once the request has passed it, and more records come before the account is frozen.
  sink = await books.start("event-sink");
  const { load } = runtime.catalogs;
  const interrupted = {
    ...runtime,
    catalogs: Object.assign(Object.create(runtime.catalogs), {
      async load(tx) {
        if (tx !== runtime.db) {
          await sink.stop();
          await books.append([call("a", "01-05", 1), { ...call("bad", "01-05", 1), time: SECRET }]);
        }
        return load.call(runtime.catalogs, tx);
      },
    }),
  };
  expect(await eraseCustomer(interrupted, "acme", 3000)).toMatchObject({ finished: false });
  expect(await books.holders()).toContain("fact_contexts");
  await books.start("event-sink", "invoicer");
  await expect.poll(books.holders).toEqual(["invoices"]);
  expect(await books.events()).toHaveLength(4);
  expect(await books.discrepancies()).toEqual([]);
});

test("a subscription goes on, with no level from before, and its erased cycles cannot change", async () => {
  const books = await startErasing({ catalog: catalogOf({ defaultPlan: undefined }) });
  const id = await books.subscribe("acme", "pro");
  await books.send([machine("on", "01-01", 31)]);
  await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-02-01" });
  books.on("03-10");
  const [january] = await books.closeAll("acme");
  expect(january?.total).toBe("41.00");
  await books.erase();

  expect((await books.post("/customers/acme/subscriptions", { plan: "open", start: "2026-01-20" })).body.code).toBe(
    "erased",
  );
  await books.subscribe("acme", "pro", { start: "2026-03-01" });
  await books.send([machine("new", "03-01", 2, "kept")]);
  books.on("05-10");
  expect(
    (await books.job("/replay", { catalog: catalogOf({ defaultPlan: undefined }, { cores: unit(2) }) })).status,
  ).toBe("promoted");
  expect((await books.closeAll("acme")).map(({ total }) => total)).toEqual(["41.00", "14.00", "14.00"]);
  expect(await books.refusal()).toMatch(/2026-05-01T00:00:00Z to 2026-06-01T00:00:00Z has usage/);
  const note = await books.ok("POST", `/invoices/${january?.id}/credit-notes`, {
    id: "n",
    amount: "5",
    reason: "Goodwill",
  });
  expect(note.total).toBe("-5.00");
  expect([await books.holders(), await books.discrepancies()]).toEqual([["invoices"], []]);
});

test("an event that is dated ahead holds it up, or the usage until then would go unbilled", async () => {
  const books = await startErasing({ now: "2026-01-20T00:00:00Z" });
  await books.send([{ ...call("ahead", "01-20", 1), type: "other" }]);
  expect(await books.refusal()).toContain("An event is dated 2026-01-20T12:00:00Z");
  books.on("01-20");
  await books.erase();
  await books.send([{ ...call("next", "01-21", 3, {}, "bolt"), customer: "acme" }]);
  books.on("02-10");
  expect(await books.closeAll("acme")).toMatchObject([{ total: "5.00" }]);
  expect([await books.holders(), await books.discrepancies()]).toEqual([[], []]);
});

test("so does a closed cycle that was lengthened, and still runs", async () => {
  const books = await startErasing({ catalog: catalogOf({ defaultPlan: undefined }) });
  const id = await books.subscribe("acme", "open");
  await books.send([call("a", "01-05", 1)]);
  await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-01-10" });
  await books.closeAll("acme");
  await books.subscribe("acme", "open", { start: "2026-01-08" });
  expect(await books.refusal()).toContain("2026-01-01T00:00:00Z to 2026-02-01T00:00:00Z was lengthened");
  books.on("01-25");
  await books.send([call("b", "01-25", 7)]);
  books.on("02-10");
  expect((await books.closeAll("acme")).map(({ total }) => total)).toEqual(["3.00", "7.00"]);
  expect(await books.erase()).toMatchObject({ erasedBefore: "2026-02-01T00:00:00Z", finished: true });
  expect([await books.holders(), await books.discrepancies()]).toEqual([["invoices"], []]);
});

test("advance fees, thresholds, commitments and leases bill after an erasure as they do without one", async () => {
  const catalog = catalogOf({}, { users: undefined, calls: { groupBy: ["model"], allowance: 1, ...unit(1) } });
  Object.assign(catalog.plans.pro, { feeTiming: "advance" });
  const books = await startErasing({ catalog });
  const ids = new Map<string, string>();
  for (const customer of ["acme", "bolt"]) {
    ids.set(customer, await books.subscribe(customer, "pro", { invoiceThreshold: "15" }));
    await books.commit(customer, "year", "postpaid", 200, "01-01", "04-01");
    await books.ok("POST", `/customers/${customer}/grants`, { id: "g", amount: "5", start: "2026-01-01" });
    const event = call("a", "01-05", 40, {}, customer);
    const buckets = [{ meter: "calls", estimate: 40 }];
    await books.ok("POST", "/reservations", { id: customer, customer, buckets, properties: event.properties });
    await books.ok("POST", `/reservations/${customer}/release`);
    await books.send([event, call("b", "01-06", 9, { model: "large" }, customer)]);
    await books.closeAll(customer);
  }
  books.on("02-10");
  for (const customer of ids.keys()) await books.closeAll(customer);
  expect(await books.holders()).toContain("leases");
  expect(await books.erase()).toMatchObject({ erasedBefore: "2026-02-01T00:00:00Z" });
  for (const [customer, id] of ids) {
    await books.send([{ ...call("c", "02-05", 7, {}, "bolt"), customer }]);
    await books.ok("POST", `/customers/${customer}/grants`, { id: "later", amount: "2", start: "2026-01-01" });
    await books.ok("POST", `/customers/${customer}/grants/g/revoke`);
    await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-02-15" });
  }
  books.on("04-10");
  await books.job("/replay", {});
  for (const customer of ids.keys()) await books.closeAll(customer);
  const bills = async (customer: string) =>
    (await books.invoicesOf(customer)).map(({ kind, status, total }) => `${kind} ${status} ${total}`).sort();
  expect(await bills("acme")).toEqual(await bills("bolt"));
  expect([await books.holders(), await books.discrepancies()]).toEqual([["invoices"], []]);
});

test("a member of a tree is erased alone, and its payer's contract goes on", async () => {
  const books = await startErasing();
  await books.ok("PUT", "/customers/group", { name: "kept" });
  const id = await books.subscribe("group", "pro");
  await books.commit("group", "year", "prepaid", 20, "01-01", "04-01");
  for (const customer of ["acme", "bolt"]) await books.ok("PUT", `/customers/${customer}`, { parent: "group" });
  await books.ok("PUT", "/customers/acme", { name: SECRET });
  await books.send([call("a", "01-05", 10), call("b", "01-05", 1, {}, "bolt")]);
  books.on("02-10");
  await books.closeAll("group");
  await books.erase();
  await books.send([call("late", "01-06", 10, {}, "bolt"), call("late", "01-06", 50)]);
  await books.ok("PATCH", `/subscriptions/${id}`, { at: "2026-02-15", spendLimit: "1000" });
  await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-04-01" });
  books.on("03-10");
  expect((await books.closeAll("group")).map(({ total }) => total).sort()).toEqual(["10.00", "15.00", "20.00"]);
  expect([await books.holders(), await books.discrepancies()]).toEqual([["invoices"], []]);
});

test("a cycle that a backdated subscription emptied loses its groups too", async () => {
  const books = await startErasing();
  await books.send([call("a", "01-15", 1)]);
  await books.subscribe("acme", "pro", { start: "2025-12-20", end: "2026-02-20" });
  books.on("03-10");
  await books.closeAll("acme");
  await books.erase();
  expect([await books.holders(), await books.discrepancies()]).toEqual([["invoices"], []]);
});

test("a record with an unknown schema is erased once it can be read, before or after the erasure", async () => {
  const fields = ["id", "customer", "type", "time", "properties"].map((name) => ({ name, type: "string" }));
  const schema = { type: "record", name: "E", fields };
  const schemas = new Map<string, string>();
  const registry = await serve((request, response, body) => {
    if (request.method === "POST") schemas.set("1", JSON.parse(body).schema);
    const text = schemas.get(/\/ids\/(\d+)/.exec(request.url)?.[1] ?? "1");
    response.writeHead(text ? 200 : 404).end(JSON.stringify(text ? { id: 1, schema: text } : { error_code: 40403 }));
  });
  const books = await startErasing({ env: stackEnv({ SCHEMA_REGISTRY_URL: registry.url }) });
  const recordOf = (schemaId: number) => {
    const event = call(`${schemaId}`, "01-05", 1);
    return framed(schemaId, avroBytes(schema, { ...event, properties: JSON.stringify(event.properties) }));
  };
  await books.send([recordOf(7), recordOf(8)], 0);
  schemas.set("7", JSON.stringify(schema));
  await books.job("/replay", {});
  books.on("02-10");
  expect(await books.closeAll("acme")).toMatchObject([{ total: "3.00" }]);
  await books.erase();
  const payloads = async () => (await books.events("partition=0")).map(({ payloadBase64 }) => payloadBase64 !== null);
  expect(await payloads()).toEqual([false, true]);

  schemas.set("8", JSON.stringify(schema));
  await books.job("/replay", {});
  await finishErasures(books.runtime);
  expect([await books.holders(), await books.discrepancies()]).toEqual([["invoices"], []]);
  expect(await books.texts("acme")).toHaveLength(1);
});

test("a webhook's copy of the invoice goes once it is delivered", async () => {
  vi.stubEnv("METERLINE_WEBHOOK_SECRET", `whsec_${Buffer.from("twenty-four bytes of key").toString("base64")}`);
  const bodies: string[] = [];
  const { url } = await serve((_, response, body) => void (bodies.push(body) && response.writeHead(204).end()));
  const books = await startErasing({ catalog: catalogOf({ webhooks: [{ url }] }) });
  await books.send([call("a", "01-05", 1), call("k", "01-05", 1, {}, "bolt")]);
  books.on("02-10");
  for (const customer of ["acme", "bolt"]) await books.closeAll(customer);
  await books.erase();
  expect(await books.holders()).toEqual(["invoices", "webhook_deliveries"]);
  await books.start("invoicer");
  await expect.poll(async () => finishErasures(books.runtime).then(() => books.holders())).toEqual(["invoices"]);
  await expect.poll(() => bodies).toHaveLength(2);
  expect((await books.ok("GET", "/webhooks/deliveries")).data).toMatchObject([
    { payload: { data: { customer: "bolt" } } },
  ]);
});

test("a customer that has only dead letters can be erased", async () => {
  const books = await startErasing();
  await books.send([{ ...call("bad", "01-05", 1), time: SECRET }]);
  expect(await books.erase()).toMatchObject({ cycles: 0, erasedBefore: null });
  expect(await books.holders()).toEqual([]);
  expect(await books.events()).toMatchObject([{ id: "bad", reason: "invalidTime", payloadBase64: null }]);
  await expect(books.runtime.db.query("update fact_contexts set plan = null")).rejects.toThrow(/never changed/);
});

test("the command asks for --yes, and erases", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "meterline-erase-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const books = await startErasing();
  await books.send([call("a", "01-05", 1)]);
  const env = { METERLINE_URL: books.url, METERLINE_API_KEY: ADMIN_KEY };
  const erase = (...flags: string[]) => runCli(["erase", "acme", ...flags], { cwd, env });
  expect(await erase()).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect(await erase("--yes")).toMatchObject({ code: 1, stderr: expect.stringContaining("has usage and is open") });
  books.on("02-10");
  await books.closeAll("acme");
  expect(await erase("--yes")).toMatchObject({ code: 0, stdout: "Erased acme. Cycles that are frozen: 1.\n" });
});
