import { expect } from "vitest";
import { unit } from "../cycles/cycle-fixtures.js";
import { call, catalogOf, machine, SECRET, type startErasing } from "./erasure-fixtures.js";

/** Puts a secret wherever one can get, erases, and tries each way to bring it back. */
export async function erasureStory(
  books: Awaited<ReturnType<typeof startErasing>>,
  remaining = ["invoices"],
): Promise<void> {
  const { ok, job } = books;
  const where = { user: [`${SECRET}-other`] };
  await ok("PUT", "/customers/acme", { name: `${SECRET} Ltd`, billing: { legalName: `${SECRET} Limited` } });
  await ok("PUT", "/customers/acme", { name: `${SECRET} Inc`, metadata: { owner: SECRET }, billing: null });
  await ok("PUT", "/customers/bolt", { name: "kept Ltd" });
  const { properties } = call("", "01-20", 1);
  const reservation = { id: "r", customer: "acme", buckets: [{ meter: "calls", estimate: 1 }], properties };
  expect(await ok("POST", "/reservations", reservation)).toMatchObject({ outcome: "allowed" });
  await ok("POST", "/reservations/r/release");
  await ok("PUT", "/customers/acme/budgets/one", { where, period: "day", amount: "1000" });
  await ok("PUT", "/customers/acme/budgets/all", { period: "day", amount: "1000" });
  await ok("POST", "/customers/acme/grants", { id: "welcome", amount: "4", start: "2026-01-01" });
  const first = call("a", "01-05", 10);
  await books.send([
    ...[first, first, call("a", "01-05", 11), call("b", "01-06", 2, { model: "large" })],
    ...[call("c", "01-07", 5, { user: where.user[0] }), call("not a number", "01-08", SECRET)],
    ...[machine("on", "01-01", 31), machine("off", "01-11", 0), call("k", "01-05", 7, {}, "bolt")],
    { ...call("no meter", "02-03", 1), type: "other" },
    { ...call("bad time", "01-01", 1), time: SECRET },
    `{"${SECRET}": 1, "customer": "acme"`,
    `{"kept": 1, "customer": "bolt"`,
  ]);
  await books.post("/events", [{ ...call("by http", "01-01", 1), quantity: SECRET }]);
  const voiding = { where, from: "2026-01-01", to: "2026-02-01" };
  await books.post("/events/void", voiding, { headers: { "idempotency-key": "void" } });
  const dryRun = await job("/replay", {
    catalog: catalogOf({}, { calls: { groupBy: ["user"], ...unit(9) } }),
    dryRun: true,
  });

  expect(await books.refusal()).toMatch(/2026-01-01T00:00:00Z to 2026-02-01T00:00:00Z has usage and is open/);
  books.on("02-10");
  const finals = [...(await books.closeAll("acme")), ...(await books.closeAll("bolt"))];
  expect(finals.map(({ total }) => total)).toEqual(["24.00", "9.00"]);
  const reports = ["/journal?month=2026-01", "/customers/acme/wallet", "/events?customer=bolt", "/customers/bolt"];
  const read = () => Promise.all(reports.map((path) => ok("GET", path)));
  const before = await read();
  expect(await books.holders()).toEqual(
    expect.arrayContaining([
      ...["accounts", "act_changes", "budgets", "fact_contexts", "gauge_levels", "idempotency_keys", "lines"],
      ...["replay_diffs", "replay_jobs", "replay_lines"],
    ]),
  );

  expect(await books.erase()).toMatchObject({ cycles: 1, erasedBefore: "2026-02-03T12:00:00.000001Z", finished: true });
  async function expectErased() {
    expect(await books.holders()).toEqual(remaining);
    expect(await books.discrepancies()).toEqual([]);
    expect((await books.finals()).toSorted((a, b) => (a.number ?? 0) - (b.number ?? 0))).toEqual(finals);
  }
  await expectErased();
  expect(await read()).toEqual(before);
  expect(await books.events("status=rejected&reason=malformed")).toEqual(
    expect.arrayContaining([expect.objectContaining({ message: expect.stringContaining("kept") })]),
  );
  expect(await ok("GET", "/customers/acme")).toMatchObject({ name: null, metadata: {} });
  expect((await ok("GET", "/customers/acme/budgets")).data).toMatchObject([{ name: "all" }]);
  expect((await ok("GET", "/audit?action=customer.erase")).entries).toMatchObject([
    { target: "customer:acme", before: null, after: { erasedBefore: "2026-02-03T12:00:00.000001Z" } },
  ]);

  const explained = (await ok("GET", `/reconciliation/processed-facts?rawEventId=b`)).data;
  expect(explained).toContainEqual(
    expect.objectContaining({ group: {}, totalCost: "6", rawEvent: expect.objectContaining({ properties: {} }) }),
  );
  const [usage] = (await ok("GET", "/customers/acme/usage?at=2026-01-15")).data;
  expect(usage.charges.map(({ charge, quantity, cost }) => `${charge} ${quantity} ${cost}`).sort()).toEqual([
    "calls 12 16",
    "cores 10 10",
    "users 1 2",
  ]);
  expect(await ok("GET", "/margin?groupBy=customer")).toMatchObject({
    data: [{ group: { customer: "bolt" } }],
    erasedCycles: 1,
  });
  const refusals = [
    await books.get("/customers/acme/usage/series?from=2026-01-01&to=2026-03-01"),
    await books.post("/customers/acme/subscriptions", { plan: "pro", start: "2026-01-15" }),
    await books.post("/customers/acme/subscriptions", { plan: "pro", start: "2026-01-01", dryRun: true }),
  ];
  expect(refusals.map(({ status, body }) => `${status} ${body.code}`)).toEqual(Array(3).fill("409 erased"));
  for (const request of [
    { events: [{ id: "a", customer: "acme", type: "call" }] },
    { ...voiding, where: undefined, customer: "acme" },
  ])
    expect(await job("/events/void", request)).toMatchObject({
      status: "failed",
      error: expect.stringMatching(/erased/),
    });

  await books.send([first, call("late", "01-25", 100), call("later", "02-02", 100), machine("again", "01-20", 5)]);
  expect(await books.events("customer=acme&reason=erased")).toMatchObject(Array(3).fill({ properties: {} }));
  // It reads the usage topic, and would rate the event that had no meter.
  const catalog = catalogOf({}, { others: { groupBy: ["model"], ...unit(1) } });
  Object.assign(catalog.meters, { others: { event: "other", aggregation: "count" } });
  for (const [path, body] of [
    [`/replay/${dryRun.jobId}/promote`],
    ["/replay", { catalog }],
    ["/replay", { customer: "acme" }],
  ])
    expect((await job(path as string, body as object)).status).toBe("promoted");
  await ok("POST", "/reconciliation/mend");
  expect(await books.texts("acme")).toHaveLength(1);
  await expectErased();
  expect(await books.erase()).toMatchObject({ cycles: 1, finished: true });

  await books.send([{ ...call("new", "02-09", 3, {}, "bolt"), customer: "acme" }]);
  books.on("03-05");
  expect((await job("/replay", {})).status).toBe("promoted");
  expect((await books.closeAll("acme")).map(({ total }) => total)).toEqual(["24.00", "5.00"]);
  expect(await books.events("id=new")).toMatchObject([{ properties: { model: "kept-model" } }]);
  expect([await books.holders(), await books.discrepancies()]).toEqual([remaining, []]);
}
