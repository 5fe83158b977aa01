import { afterAll, beforeAll, expect, it } from "vitest";
import { type MeterlineApi, startMeterlineApi } from "../support/api.js";
import { stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";

describeOnStack("API keys", () => {
  let api: MeterlineApi;
  beforeAll(async () => {
    api = await startMeterlineApi({ env: stackEnv(), roles: [] });
  });
  afterAll(() => api.stop());

  it("needs none for health, and one for the rest", async () => {
    expect(await api.get("/health", { key: null })).toMatchObject({ status: 200, body: { status: "ok", lag: 0 } });
    expect(await api.get("/openapi.json", { key: null })).toMatchObject({
      status: 401,
      body: { code: "unauthorized" },
    });
    expect((await api.get("/openapi.json", { key: await api.keyWith("ingest") })).status).toBe(403);
    expect((await api.get("/openapi.json", { key: await api.keyWith("read") })).body.openapi).toBe("3.1.0");
  });
});
