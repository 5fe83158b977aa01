import { expect, it } from "vitest";
import { readCatalog } from "../../domain/catalog/index.js";
import { recoverDatabase } from "../../services/recovery/index.js";
import { serve } from "../../services/serve/index.js";
import { apiClient } from "../support/api.js";
import { RATING } from "../support/meterline.js";
import { catalogAt, describeWithBackups, openBusiness, restoreAndStart, use } from "./ledger-fixtures.js";

describeWithBackups("after a restore", () => {
  it("a server with an edited catalog file accepts events, and applies the file once the halt is over", async () => {
    const business = await openBusiness();
    const { runtime, ok } = business;
    await ok("PUT", "/catalog", catalogAt("1"));
    const restore = await business.backUp();
    await ok("PUT", "/customers/acme", { name: "Acme" });
    await restoreAndStart(runtime, restore);

    const catalog = readCatalog(JSON.stringify(catalogAt("2")));
    const signal = AbortSignal.timeout(30_000);
    const server = await serve(runtime, { roles: ["api"], host: "127.0.0.1", port: 0, catalog, signal });
    const client = apiClient(server.url as string);
    try {
      expect((await client.post("/events", use("a1", "acme", "01-05", 1))).status).toBe(202);
      expect((await client.get("/health")).body.status).toBe("stopped");
      await recoverDatabase(runtime);
      await expect.poll(async () => JSON.stringify(await ok("GET", "/catalog"))).toContain('"unitAmount":"2"');
    } finally {
      await server.stop();
    }
  });

  it.each(["running", "stopped"])(
    "a source that was %s when its mapping changed reads no old record by the new",
    async (state) => {
      const business = await openBusiness();
      const { runtime, ok, db } = business;
      const topic = `gateway-${runtime.environment.key}`;
      await runtime.log.ensureTopic(topic, 1);
      const map = { id: "r", customer: "c", quantity: "n", time: "at" };
      const apply = (more: object) =>
        ok(
          "PUT",
          "/catalog",
          catalogAt("1", { sources: { gateway: { topic, map, defaults: { type: "use" }, ...more } } }),
        );
      async function produce(...records: [n: number, status: number][]) {
        const values = records.map(([n, status]) =>
          JSON.stringify({ r: `r${n}`, c: "acme", n, status, at: "2025-01-05" }),
        );
        await runtime.log.append(
          topic,
          values.map((value) => ({ key: null, value })),
          0,
        );
        const end = (await runtime.log.describe(topic)).partitions[0].end;
        await expect.poll(() => db.query("select next_offset from source_positions")).toEqual([{ next_offset: end }]);
        await business.caughtUp();
      }
      await apply({ where: { status: 200 } });
      const restore = await business.backUp();
      await business.run([...RATING, "ingest"]);
      await produce([10, 200], [1000, 500]);
      if (state === "stopped") await business.stopRoles();
      await apply({});

      await business.restoreAndRecover(restore);
      await produce([5, 500]);
      expect(await business.invoices()).toMatchObject([{ total: "15.00" }]);
    },
  );

  it("a commit that names its customer is billed once, though its reservation is gone", async () => {
    const business = await openBusiness();
    const { ok } = business;
    await ok("PUT", "/catalog", catalogAt("1"));
    const restore = await business.backUp();
    await business.run(RATING);
    const commit = (id: string, units: number) =>
      ok("POST", `/reservations/${id}/commit`, { customer: "acme", actuals: { units } });
    for (const id of ["r1", "r2"])
      await ok("POST", "/reservations", { id, customer: "acme", buckets: [{ meter: "units", estimate: 50 }] });
    await commit("r1", 7);
    await business.caughtUp();

    await business.restoreAndRecover(restore);
    for (const [id, units] of [
      ["r1", 7],
      ["r2", 20],
      ["r2", 20],
    ] as const)
      await commit(id, units);
    await business.caughtUp();
    expect(await business.invoices()).toMatchObject([{ total: "27.00" }]);
  });
});
