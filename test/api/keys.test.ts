import { expect, it } from "vitest";
import { startApi } from "../../services/api/index.js";
import { apiClient, startMeterlineApi } from "../support/api.js";
import { runCli, startCli } from "../support/cli.js";
import { RATING, stackEnv, startMeterline } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { CATALOG, call, suiteApi } from "./api-fixtures.js";

describeOnStack("API keys", () => {
  const api = suiteApi();

  it("guards every route but health and Stripe's signed webhook, each by the scope that it documents", async () => {
    const held = { ingest: await api.keyWith("ingest"), read: await api.keyWith("read") };
    const open = [];
    for (const [template, operations] of Object.entries((await api.get("/openapi.json")).body.paths)) {
      const path = template.replace(/\{\w+\}/g, "1");
      for (const [verb, { security }] of Object.entries<{ security: { apiKey: string[] }[] }>(operations as never)) {
        const method = verb.toUpperCase();
        const statusWith = async (key) => (await api.call(method, path, undefined, { key })).status;
        if (security.length === 0) {
          open.push(path);
          continue;
        }
        expect([method, path, await statusWith(null), await statusWith("mtl_wrong")]).toEqual([method, path, 401, 401]);
        for (const [scope, key] of Object.entries(held)) {
          expect((await statusWith(key)) === 403, `${scope}: ${method} ${path}`).toBe(security[0].apiKey[0] !== scope);
        }
        // A comparison or a check only reads, and is a POST for the size of its body.
        if (method !== "GET" && !["/comparisons", "/catalog/check"].includes(path))
          expect(security[0].apiKey, `${method} ${path}`).not.toEqual(["read"]);
      }
    }
    expect(open).toEqual(["/health", "/webhooks/stripe"]);
    expect((await api.get("/openapi.json", { key: null })).headers.get("www-authenticate")).toBe("Bearer");
    expect((await api.get("/nowhere", { key: held.read })).body).toMatchObject({ status: 404, code: "notFound" });
  });

  it("creates, lists and revokes from the command line, and stores no secret", async () => {
    const env = stackEnv({ METERLINE_ENV: api.runtime.environment.key });
    const keys = async (...args) => JSON.parse((await runCli(["keys", ...args, "--json"], { env })).stdout);
    const made = await keys("create", "--scope", "read,ingest", "--name", "gateway");
    const send = async () => (await api.post("/events", call("acme", "k"), { key: made.key })).status;
    expect(made).toMatchObject({ name: "gateway", scopes: ["ingest", "read"], revokedAt: null });
    expect(await send()).toBe(202);
    expect(JSON.stringify(await api.runtime.db.query("select * from api_keys"))).not.toContain(made.key);

    const revoked = await keys("revoke", made.id);
    await expect.poll(send).toBe(401);
    expect(revoked.revokedAt).not.toBeNull();
    expect((await keys("list")).data.at(-1)).toEqual(revoked);
  });

  it("prints a key at the first start only, when none is set", async () => {
    const env = stackEnv({ METERLINE_API_KEY: "" });
    const server = startCli(["serve", "--roles", "api", "--port", "0"], { env });
    const [key] = await server.waitForOutput(/mtl_\w+/);
    expect((await server.stop()).stderr).not.toContain(key);

    const again = await startMeterline({ env, roles: [] });
    const second = await startApi(again.runtime, { host: "127.0.0.1", port: 0, operationsOnly: false });
    const answer = await apiClient(second.url, key).put("/catalog", CATALOG);
    await second.stop();
    await again.stop();
    expect([second.firstKey, answer.status]).toEqual([undefined, 200]);
  });

  it("shares nothing with another environment on the same servers", async () => {
    const other = await startMeterlineApi({ env: stackEnv({ METERLINE_API_KEY: "other-key" }), roles: RATING });
    try {
      expect((await other.get("/customers", { key: await api.keyWith("admin") })).status).toBe(401);
      expect((await other.get("/catalog")).status).toBe(404);
      await other.put("/catalog", CATALOG);
      const headers = { "idempotency-key": "same" };
      for (const [side, value] of [
        [api, 20],
        [other, 30],
      ] as const) {
        await side.post("/events", call("twin", "same-id", value));
        expect((await side.post(`/customers/c${value}/subscriptions`, { plan: "pro" }, { headers })).status).toBe(201);
        await side.caughtUp();
      }
      expect((await api.invoices("twin")).map(({ total }) => total)).toEqual(["5.00"]);
      expect((await other.invoices("twin")).map(({ total }) => total)).toEqual(["10.00"]);
      expect((await other.get("/events")).body.data).toMatchObject([{ id: "same-id", status: "rated" }]);
      expect((await other.get("/customers")).body.data.map(({ id }) => id)).toEqual(["c30", "twin"]);
    } finally {
      await other.stop();
    }
  });
});
