import { tmpdir } from "node:os";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, it } from "vitest";
import { ACTIONS } from "../../services/api/actions.js";
import { openLocalApi } from "../../services/api/index.js";
import { hashKey } from "../../store/access/index.js";
import { replaysSettled } from "../../store/replay/index.js";
import { collectorOf, stripeVariables } from "../payments/payment-fixtures.js";
import { type StripeSimulator, startStripeSimulator } from "../payments/stripe-simulator.js";
import { type MeterlineApi, startMeterlineApi } from "../support/api.js";
import { runCli } from "../support/cli.js";
import { ADMIN_KEY, RATING, stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";

const catalogAt = (unitAmount) => ({
  currency: "USD",
  meters: { units: { event: "use", aggregation: "sum" } },
  plans: { basic: { charges: { units: { price: { model: "unit", unitAmount } } } }, pro: { fee: "30" } },
  invoicing: { finalize: "manual" },
  webhooks: [{ url: "http://127.0.0.1/hook/path-secret", secretEnv: "METERLINE_WEBHOOK_UNSET" }],
});
const use = (id, time = "2025-01-10T00:00:00Z") => ({ id, customer: "acme", type: "use", time, quantity: 50 });

/** Usage intake and leases, and what only reads. */
const NO_ACTS =
  /^POST (\/events|\/api\/v1\/events.*|\/v[12]\/billing\/meter_event(s|_session|_stream)|\/sends.*|\/reservations.*|\/leases.*|\/comparisons|\/catalog\/check|\/sources\/:name\/preview)$/;

describeOnStack("the audit log", () => {
  let api: MeterlineApi;
  let env: Record<string, string>;
  let stripe: StripeSimulator;
  let maria: { id: string; key: string };
  const acted = new Set();
  const log = async (query = "") => (await api.get(`/audit?${query}`)).body.entries;

  /** Makes a request as Maria, and checks that it left exactly one entry. */
  async function act(route, ids = [], body = undefined, query = "") {
    const [method, template] = route.split(" ");
    const [last] = await log("limit=1");
    const path = template.replace(/:\w+/g, () => ids.shift());
    const answer = await api.call(method, path + query, body, { key: maria.key });
    expect(answer.status, `${route} ${JSON.stringify(answer.body)}`).toBeLessThan(300);
    const [entry, previous] = await log("limit=2");
    expect(previous.id, route).toBe(last.id);
    expect(entry).toMatchObject({ actor: "maria", keyId: maria.id, action: ACTIONS[route] });
    expect(entry.before, route).not.toEqual(entry.after);
    acted.add(route);
    return { ...entry, body: answer.body };
  }

  beforeAll(async () => {
    stripe = await startStripeSimulator();
    // Nothing is that old, so no file is written.
    const archive = { METERLINE_RETENTION: "P90Y", METERLINE_ARCHIVE_URL: pathToFileURL(tmpdir()).href };
    env = stackEnv({ ...stripeVariables(stripe.url), ...archive });
    api = await startMeterlineApi({ env, roles: [...RATING, "replay"] });
    maria = (await api.post("/keys", { name: "maria", scopes: ["admin"] })).body;
  });
  afterAll(async () => {
    await api?.stop();
    await stripe?.stop();
  });

  it("has the catalog's and a customer's changes, with before and after", async () => {
    expect(await act("PUT /catalog", [], catalogAt("2"))).toMatchObject({ target: "catalog:1", before: null });
    const { before, after } = await act("PUT /catalog", [], catalogAt("1"));
    const priced = (unitAmount) => ({ plans: { basic: { charges: { units: { price: { unitAmount } } } } } });
    expect([before.catalog, after.catalog]).toEqual([priced("2"), priced("1")]);

    expect(await act("PUT /customers/:id", ["acme"], {})).toMatchObject({ target: "customer:acme", before: null });
    const renamed = await act("PUT /customers/:id", ["acme"], { name: "Acme" });
    expect(renamed).toMatchObject({ customer: "acme", before: { name: null }, after: { name: "Acme" } });

    const { body } = await act("POST /customers/:id/subscriptions", ["beta"], { plan: "basic" });
    const amended = await act("PATCH /subscriptions/:id", [body.id], { plan: "pro", at: "2099-01-01" });
    expect(amended).toMatchObject({ before: { plan: "basic" }, after: { plan: "pro", start: "2099-01-01T00:00:00Z" } });
    const ended = await act("POST /subscriptions/:id/cancel", [amended.body.id], { at: "2099-02-01" });
    expect(ended).toMatchObject({ before: { end: null }, after: { end: "2099-02-01T00:00:00Z" } });
  });

  it("has what was done to wallets, contracts, budgets and keys", async () => {
    const grant = await act("POST /customers/:id/grants", ["beta"], { id: "gift", amount: "0.123456789012345678" });
    expect(grant).toMatchObject({ target: "grant:gift", after: { amount: "0.123456789012345678" } });
    await act("POST /customers/:id/grants/:grant/revoke", ["beta", "gift"]);
    await act("PUT /customers/:id/wallet/top-up", ["beta"], { below: "1", amount: "5" });
    const removed = await act("DELETE /customers/:id/wallet/top-up", ["beta"]);
    expect(removed).toMatchObject({ before: { below: "1", amount: "5" }, after: null });
    const term = { id: "c", type: "postpaid", amount: "10", start: "2098-01-01", end: "2099-01-01" };
    await act("POST /customers/:id/commitments", ["beta"], term);
    await act("POST /customers/:id/charges", ["beta"], { id: "setup", amount: "7", description: "Setup" });
    await act("PUT /customers/:id/budgets/:name", ["beta", "daily"], { period: "day", amount: "3" });
    await act("DELETE /customers/:id/budgets/:name", ["beta", "daily"]);
    const { body } = await act("POST /keys", [], { name: "gateway", scopes: ["ingest"] });
    await act("POST /keys/revoke", [], { key: body.key });

    const link = (await act("POST /customers/:id/portal-links", ["beta"], {})).body;
    await act("POST /customers/:id/portal-links/:link/revoke", ["beta", link.id]);
    await act("PUT /customers/:id/spend-alert", ["beta"], { amount: "5" });
    await act("DELETE /customers/:id/spend-alert", ["beta"]);

    const stored = await api.runtime.db.query("select * from acts join act_changes on act = acts.id");
    const text = JSON.stringify([stored, await log()]);
    for (const secret of [body.key, link.token, maria.key, ADMIN_KEY]) {
      for (const form of [secret.slice(0, 10), hashKey(secret)]) expect(text).not.toContain(form);
    }
    expect(text).not.toContain("path-secret");
  });

  it("has what was done to events and invoices", async () => {
    await api.post("/customers/acme/subscriptions", { plan: "basic", start: "2025-01-01" });
    const now = new Date().toISOString();
    await api.send([use("1"), use("2"), use("3", now), use("4", now)]);
    const voids = [{ customer: "acme", type: "use", id: "2" }];
    const voided = await act("POST /events/void", [], { events: voids, reason: "A test event" });
    expect(voided).toMatchObject({ customer: "acme", after: { reason: "A test event", voids } });
    await act("POST /v1/billing/meter_event_adjustments", [], "event_name=use&type=cancel&cancel[identifier]=3");
    const cancel = { event_name: "use", type: "cancel", cancel: { identifier: "4" } };
    await act("POST /v2/billing/meter_event_adjustments", [], cancel);
    await replaysSettled(api.runtime);

    const { jobId } = (await act("POST /replay", [], { customer: "acme", dryRun: true })).body;
    await act("POST /replay/:jobId/cancel", [jobId]);
    await act("POST /replay/:jobId/resume", [jobId]);
    await expect.poll(async () => (await api.get(`/replay/${jobId}`)).body.status).toBe("ready");
    expect((await act("POST /replay/:jobId/promote", [jobId])).before.status).toBe("ready");
    await replaysSettled(api.runtime);

    const [{ id }] = await api.invoices("acme");
    const final = await act("POST /invoices/:id/finalize", [id]);
    expect(final).toMatchObject({ before: { status: "draft" }, after: { status: "final", total: "50.00" } });
    await act("POST /invoices/:id/credit-notes", [id], { id: "n", amount: "5", reason: "Goodwill" });
    await act("POST /invoices/:id/payments", [id], { id: "p", amount: "10" });
    await api.put("/customers/acme", { billing: { stripeCustomerId: stripe.addCustomer() } });
    await act("POST /invoices/:id/push", [id]);
    const collector = collectorOf(api, stripe.url);
    await collector.collect();
    const [{ stripeId }] = (await api.get("/stripe/pushes")).body.data.filter((push) => push.id === id);
    await collector.tell("invoice.paid", stripe.pay(stripe.all("invoice", { id: stripeId })[0]));
    expect((await log("limit=1"))[0]).toMatchObject({ actor: "Stripe", action: "payment.report", customer: "acme" });
    acted.add("POST /webhooks/stripe");
    expect((await log(`target=invoice:${id}`)).map(({ action }) => action)).toEqual([
      "payment.report",
      "push.request",
      "payment.record",
      "charge.creditNote",
      "invoice.finalize",
    ]);

    const backdated = await api.post("/customers/acme/subscriptions", { plan: "pro", start: "2025-01-05" });
    expect(backdated.status).toBe(201);
    expect((await log("limit=1"))[0]).toMatchObject({
      action: "subscription.create",
      customer: "acme",
      before: { subscriptions: [{ plan: "basic" }] },
      after: { subscriptions: [{ plan: "pro", start: "2025-01-05T00:00:00Z" }] },
    });
    await replaysSettled(api.runtime);

    const [delivery] = (await api.get("/webhooks/deliveries")).body.data;
    await act("POST /webhooks/deliveries/:id/retry", [delivery.id]);
    await act("POST /shadow-bills", [], "customer,period_start,total\nacme,2025-01-01,50\n", "?name=old.csv");
    await act("POST /journal/close", [], { month: "2025-01" });
  });

  it("has repairs, and leaves out no route that changes something", async () => {
    await act("POST /history/archive");
    await act("POST /history/thaw", [], { customer: "acme" });
    await act("POST /reconciliation/mend");
    await act("POST /catalog/trials", [], catalogAt("1"));
    await api.put("/customers/gone", { name: "Gone Ltd" });
    expect(await act("POST /customers/:id/erase", ["gone"])).toMatchObject({ target: "customer:gone", before: null });
    await act("POST /lanes/recover");
    expect((await act("POST /lanes/new-epoch", [], { force: true })).after.asked).toEqual({ force: true });

    const routes = Object.entries((await api.get("/openapi.json")).body.paths).flatMap(([path, operations]) =>
      Object.keys(operations as object).map((verb) => `${verb.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`),
    );
    const changing = routes.filter((route) => !route.startsWith("GET ") && !NO_ACTS.test(route));
    expect([...acted].sort()).toEqual(changing.sort());
  });

  it("has no entry for a preview, a refusal or a repeat", async () => {
    await api.post("/customers/beta/grants", { id: "once", amount: "1" });
    const before = await log();
    await api.post("/customers/beta/grants", { id: "once", amount: "1" });
    expect((await api.post("/customers/beta/grants", { id: "once", amount: "2" })).status).toBe(409);
    expect((await api.post("/customers/gamma/subscriptions", { plan: "pro", dryRun: true })).status).toBe(200);
    await api.put("/catalog", catalogAt("1"));
    expect(await log()).toEqual(before);
  });

  it("puts requests that run at once down to their own keys", async () => {
    const names = ["a", "b", "c", "d", "e", "f"].map((name) => `clerk-${name}`);
    const keys = await Promise.all(names.map((name) => api.post("/keys", { name, scopes: ["admin"] })));
    await Promise.all(keys.map(({ body }) => api.put(`/customers/${body.name}`, {}, { key: body.key })));
    const entries = await log("limit=6");
    expect(entries.map(({ actor, customer }) => [actor, customer]).sort()).toEqual(names.map((name) => [name, name]));
  });

  it("is paged and filtered", async () => {
    const all = await log("limit=1000");
    const paged = [];
    for (let cursor = ""; cursor !== undefined; ) {
      const { entries, next } = (await api.get(`/audit?limit=7${cursor}`)).body;
      paged.push(...entries);
      cursor = next === null ? undefined : `&cursor=${next}`;
    }
    expect(paged).toEqual(all);
    const filters = {
      "actor=maria": ({ actor }) => actor === "maria",
      [`actor=${maria.id}`]: ({ actor }) => actor === "maria",
      "action=grant": ({ action }) => action.startsWith("grant."),
      "action=grant.revoke": ({ action }) => action === "grant.revoke",
      "target=customer:beta": ({ customer }) => customer === "beta",
      "target=beta": ({ customer }) => customer === "beta",
      "target=grant:gift": ({ target }) => target === "grant:gift",
      [`to=${all.at(-2).time}`]: ({ id }) => id === all.at(-1).id,
    };
    for (const [query, matches] of Object.entries(filters)) {
      expect(all.filter(matches), query).not.toEqual([]);
      expect(await log(query), query).toEqual(all.filter(matches));
    }
  });

  it("finds one customer's subscription in a large import", async () => {
    const subscriptions = Array.from({ length: 80 }, (_, n) => ({
      customer: `c${n}`,
      plan: "pro",
      start: "2099-01-01",
    }));
    await api.put("/catalog", { ...catalogAt("3"), subscriptions });
    const [entry] = await log("target=c79");
    expect(entry).toMatchObject({ target: "catalog:3", moreChanges: 111 });
    expect(entry.changes.filter(({ customer }) => customer === "c79")).toHaveLength(2);
  });

  it("names the user of a command that holds the database, and prints the log", async () => {
    const local = await openLocalApi(api.runtime);
    const init = { method: "PUT", headers: { authorization: "Bearer any" }, body: '{"name": "Red\\u001b[31m"}' };
    await local.fetch(new Request("http://meterline.invalid/customers/acme", init));
    await local.close();
    const { stdout } = await runCli(["audit", "--url", api.url, "--target", "acme", "--limit", "1"], { env });
    expect(stdout).toMatch(
      /Z {2}cli:\S+ {2}customer.put {2}customer:acme\n {2}name: \(none\) → Red\\x1b\[31m\n\nFor older/,
    );
  });
});
