import { createServer } from "node:net";
import { relative, resolve } from "node:path";
import { expect, inject, it, onTestFinished } from "vitest";
import { apiClient } from "../support/api.js";
import { runCli, startScript } from "../support/cli.js";

it("runs the example, stays up with something for every page, and stops on Ctrl-C", async () => {
  // Whether this takes port 8080 or finds it taken, the demo cannot have it.
  const occupier = createServer();
  await new Promise((done) => occupier.once("error", done).listen(8080, "127.0.0.1", () => done(null)));
  const start = relative(inject("distDir"), resolve("scripts/start.mjs"));
  const demo = startScript(start, [], { env: { DATABASE_URL: "not for the demo" } });
  onTestFinished(async () => void (await demo.stop()));
  const [, url, key] = await demo
    .waitForOutput(/Console +(\S+)\/#key=(\w+)\n/, 240_000)
    .finally(() => occupier.close());
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:(?!8080$)\d+$/);

  const rated = await runCli(["rate", "examples/llm-api/usage.csv", "--catalog", "examples/llm-api/catalog.yaml"]);
  const invoices = rated.stdout.slice(0, rated.stdout.indexOf("1,500 events read"));
  expect(invoices).toContain("116.68");
  expect(demo.stdout.slice(0, invoices.length)).toBe(invoices);

  const api = apiClient(url, key);
  const overview = async () => (await api.get(`/overview?from=${Date.now() - 70 * 86_400_000}`)).body;
  const { reasons, events } = await overview();
  expect(new Set(reasons.map(({ status }) => status))).toEqual(new Set(["duplicate", "unrated", "rejected"]));
  const finals = (await api.get("/invoices?status=final")).body.data;
  expect(new Set(finals.map(({ paymentStatus }) => paymentStatus))).toEqual(new Set(["paid", "partlyPaid", "unpaid"]));
  const lines = finals.flatMap((invoice) => invoice.lines);
  for (const line of [{ kind: "commitment" }, { charge: "seats" }, { customer: "fjord-labs" }]) {
    expect(lines).toContainEqual(expect.objectContaining(line));
  }
  const listed = async (path) => new Set((await api.get(path)).body.data.map(({ customer }) => customer));
  expect(await listed("/overdue-invoices")).toEqual(new Set(["acme", "elm-studio"]));
  expect(await listed("/held-drafts")).toEqual(new Set(["birchwood-legal"]));
  await expect.poll(async () => (await api.get("/webhooks/deliveries?status=delivered")).body.data).not.toEqual([]);
  expect((await api.get("/catalog/changes")).body.count).toBe(3);
  expect((await api.get("/customers/cobalt-games/wallet")).body.grants).toMatchObject([{ id: "welcome" }]);
  await expect.poll(async () => (await overview()).events.read).toBeGreaterThan(events.read);
  await expect.poll(async () => (await api.get("/replay")).body.data[0].status, { timeout: 60_000 }).toBe("ready");
  await expect
    .poll(async () => (await api.get("/shadow-bills")).body.data[0].summary?.counts)
    .toEqual({ agrees: 4, differs: 1, onlyOurs: 1, onlyTheirs: 1 });
  expect((await api.get("/reconciliation")).body.discrepancies).toEqual([]);

  expect(await demo.stop("SIGINT")).toMatchObject({ code: 0, stderr: "" });
}, 360_000);
