import { expect, it } from "vitest";
import { z } from "zod";
import { invoiceSchema } from "../../services/api/invoice-schema.js";
import { describeOnStack } from "../support/stack.js";
import { CATALOG, call, listAll, suiteApi } from "./api-fixtures.js";

describeOnStack("the catalog over HTTP", () => {
  const api = suiteApi({ catalog: undefined, roles: [] });

  it("applies YAML and JSON as versions, and names the line of a fault", async () => {
    expect((await api.post("/customers/a/subscriptions", { plan: "pro" })).body.code).toBe("invalidSubscription");
    const yaml = "currency: USD\nplans:\n  pro:\n    fee: 0.123456789012345678\n";
    const headers = { "content-type": "application/yaml" };
    expect((await api.put("/catalog", yaml, { headers })).body).toMatchObject({ version: 1, changed: true });
    expect((await api.put("/catalog", CATALOG)).body).toMatchObject({ version: 2, changed: true });
    expect((await api.put("/catalog", CATALOG)).body).toMatchObject({ version: 2, changed: false });

    const refused = await api.put("/catalog", yaml.replace("fee", "fees"), { headers });
    expect(refused.body).toMatchObject({ status: 400, code: "invalidCatalog", problems: [{ path: "plans.pro.fees" }] });
    expect(refused.body.detail).toContain("line 4");
    expect((await api.put("/catalog")).body.code).toBe("invalidCatalog");

    expect((await api.get("/catalog")).body).toMatchObject({ version: 2, catalog: CATALOG });
    expect((await listAll(api, "/catalog/versions", 1)).map(({ version }) => version)).toEqual([1, 2]);
    expect((await api.get("/catalog/versions/1")).body.catalog.plans.pro.fee).toBe("0.123456789012345678");
    expect((await api.get("/catalog/versions/3")).status).toBe(404);
  });
});

describeOnStack("customers, subscriptions, usage and invoices over HTTP", () => {
  const api = suiteApi({ now: "2026-02-10T00:00:00Z" });
  const subscribe = (customer, body, options?) => api.post(`/customers/${customer}/subscriptions`, body, options);

  it("stores a customer under any name, and finds it by prefix", async () => {
    const ids = ["50%", "50%/é ?#'", "500"];
    const profile = { name: "Acme", metadata: { tier: 2 }, enforcement: { onOutage: "refuse" } };
    for (const id of ids) await api.put(`/customers/${encodeURIComponent(id)}`, profile);
    const { body } = await api.get(`/customers/${encodeURIComponent(ids[1])}`);
    expect(body).toMatchObject({ id: ids[1], ...profile });
    expect((await listAll(api, "/customers?search=50%25", 1)).map(({ id }) => id)).toEqual(ids.slice(0, 2));
    expect((await api.put("/customers/500", body)).body).toMatchObject({ id: "500", ...profile });
    expect((await api.put("/customers/500")).body).toMatchObject({ name: null, metadata: {}, enforcement: {} });
  });

  it.each([
    ["GET", "/customers/nobody", undefined, 404, "notFound"],
    ["GET", "/customers/nobody/usage", undefined, 404, "notFound"],
    ["GET", "/customers/a%00b", undefined, 400, "nul"],
    ["GET", "/customers/%ff", undefined, 400, "invalidRequest"],
    ["GET", `/customers/${"x".repeat(257)}`, undefined, 400, "invalidRequest"],
    ["GET", "/customers/a/usage?at=2026-01-01&to=2026-02-01", undefined, 400, "invalidRequest"],
    ["GET", "/invoices/nonsense", undefined, 404, "notFound"],
    ["PUT", "/customers/a", { plan: "pro" }, 400, "invalidRequest"],
    ["PUT", "/customers/a", { metadata: { a: "\0" } }, 400, "nul"],
    ["POST", "/customers/a/subscriptions", { plan: "gold" }, 400, "invalidSubscription"],
    ["POST", "/customers/a/subscriptions", { plan: "pro", timezone: "Mars" }, 400, "invalidRequest"],
    ["POST", "/subscriptions/nonsense/cancel", undefined, 404, "notFound"],
  ])("refuses %s %s", async (method, path, body, status, code) => {
    expect((await api.call(method, path, body)).body).toMatchObject({ status, code });
  });

  it("subscribes once for an Idempotency-Key, and refuses the key for another request", async () => {
    const options = { headers: { "idempotency-key": "once" } };
    expect((await subscribe("idem", { plan: "gold" }, options)).status).toBe(400);
    const answers = await Promise.all([1, 2, 3, 4].map(() => subscribe("idem", { plan: "pro", end: null }, options)));
    for (const { status, body } of answers) expect([status, body]).toEqual([201, answers[0].body]);
    expect(answers[0].body).toMatchObject({
      status: "active",
      start: expect.stringMatching(/^2026-02-10T/),
      end: null,
    });
    expect(await listAll(api, "/customers/idem/subscriptions")).toHaveLength(1);
    expect((await subscribe("idem", { plan: "basic" }, options)).body.code).toBe("idempotencyKeyReused");
    expect((await subscribe("else", { plan: "pro", end: null }, options)).status).toBe(409);
  });

  it("cancels at the period's end, at a time or now, and never lengthens", async () => {
    const { id } = (await subscribe("leaver", { plan: "pro", start: "2026-01-31T00:00:00Z" })).body;
    const cancel = async (body?) => (await api.post(`/subscriptions/${id}/cancel`, body)).body;
    expect(await cancel({ atPeriodEnd: true })).toMatchObject({ status: "active", end: "2026-02-28T00:00:00Z" });
    expect((await cancel({ at: "2026-06-01" })).end).toBe("2026-02-28T00:00:00Z");
    expect((await cancel({ at: "2026-02-20" })).end).toBe("2026-02-20T00:00:00Z");
    expect(await cancel()).toMatchObject({ status: "ended", end: expect.stringMatching(/^2026-02-10T/) });
  });

  it("shows where a later subscription ends an earlier one, until it is cancelled unstarted", async () => {
    await subscribe("mover", { plan: "basic", start: "2026-01-01" });
    const later = (await subscribe("mover", { plan: "pro", start: "2026-03-01" })).body;
    const ends = async () => (await listAll(api, "/customers/mover/subscriptions", 1)).map(({ end }) => end);
    expect([later.status, await ends()]).toEqual(["scheduled", ["2026-03-01T00:00:00Z", null]]);
    await api.post(`/subscriptions/${later.id}/cancel`);
    expect(await ends()).toEqual([null, "2026-03-01T00:00:00Z"]);
  });

  it("gives usage by period, charge and group, and the invoices that bill it", async () => {
    await subscribe("user", { plan: "pro", start: "2026-02-01" });
    const february = (id, value, model) => call("user", id, 0, { time: "2026-02-05", properties: { value, model } });
    await api.post("/events", [
      call("user", "1", 25),
      february("2", 7, "big"),
      february("3", 5, "big"),
      february("4", 1, "small"),
    ]);
    await api.caughtUp();

    const periods = await listAll(api, "/customers/user/usage?from=2026-01-01", 1);
    expect(periods).toMatchObject([
      { plan: "basic", cost: "7.5", charges: [{ quantity: "25", allowance: "10", covered: "10", billable: "15" }] },
      {
        periodStart: "2026-02-01T00:00:00Z",
        cost: "1.3",
        charges: [
          { group: { model: "big" }, quantity: "12", allowance: null, cost: "1.2" },
          { group: { model: "small" }, quantity: "1", cost: "0.1" },
        ],
      },
    ]);
    expect(await listAll(api, "/customers/user/usage")).toEqual([periods[1]]);
    expect(await listAll(api, "/customers/user/usage?to=2026-02-01")).toEqual([periods[0]]);
    expect(await listAll(api, "/customers/user/usage?at=2025-12-31")).toMatchObject([
      { periodStart: "2025-12-01T00:00:00Z", charges: [{ quantity: "0", allowance: "10" }] },
    ]);

    const invoices = await listAll(api, "/invoices?customer=user&status=draft", 1);
    expect(invoices.map(({ total }) => total)).toEqual(["7.50", "21.30"]);
    expect(z.array(invoiceSchema).parse(invoices)).toEqual(invoices);
    expect((await api.get(`/invoices/${invoices[0].id}`)).body).toEqual(invoices[0]);
    expect((await subscribe("user", { plan: "basic", start: "2026-02-02" })).body).toMatchObject({
      pending: true,
      replayJobId: expect.any(String),
    });
    const fromTheEpoch = await subscribe("unused", { plan: "basic", start: "1970-01-01", end: "1970-02-01" });
    expect(fromTheEpoch.body).toMatchObject({ pending: false, replayJobId: null });
  });
});
