import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { expect, it, onTestFinished } from "vitest";
import type { Invoice } from "../../domain/invoicing/index.js";
import { projectRoot } from "../../scripts/stack/project-root.js";
import { startRoles } from "../../services/serve/index.js";
import { caughtUp } from "../../store/lanes/index.js";
import { replaysSettled } from "../../store/replay/index.js";
import { openBooks } from "../compatibility/open-books.js";
import { linesOf } from "../invoicing/invoicing-fixtures.js";

const stored = (name: string) => readFileSync(join(projectRoot, "test/fixtures/part-periods", name), "utf8");

it("upgrades part periods, keeps final invoices, and bills no one for the change of rules", async () => {
  const dataDir = mkdtempSync(join(tmpdir(), "meterline-parts-"));
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  const pglite = await PGlite.create(join(dataDir, "postgres"));
  await pglite.exec(stored("database.sql"));
  // Overrides that say what the plan does, on a stored subscription and on one that waits for its replay.
  const overrides = { charges: { storage: { price: { model: "unit", unitAmount: "2" } } } };
  const [{ schema }] = (
    await pglite.query("select schemaname as schema from pg_tables where tablename = 'replay_jobs'")
  ).rows;
  await pglite.query(`update "${schema}".subscriptions set negotiated = $1 where customer in ('open', 'waiting')`, [
    { overrides },
  ]);
  await pglite.query(
    `update "${schema}".replay_jobs set request = jsonb_set(request::jsonb, '{subscription,negotiated}', $1)::json`,
    [{ overrides }],
  );
  await pglite.close();
  const { catalog, invoices: finals } = JSON.parse(stored("records.json"));
  const { runtime, request, append, moveTo, close } = await openBooks(dataDir, "03-03");
  onTestFinished(close);
  const roles = await startRoles(runtime, ["rater", "event-sink", "fact-sink", "replay"]);
  onTestFinished(roles.stop);
  async function invoicesOf(customer: string): Promise<Invoice[]> {
    await caughtUp(runtime);
    await replaysSettled(runtime);
    await caughtUp(runtime);
    return (await request("GET", `/invoices?customer=${customer}`)).data;
  }
  const totalsOf = async (customer: string) => (await invoicesOf(customer)).map(({ total }) => total);

  expect(await request("PUT", "/catalog", catalog)).toMatchObject({ changed: false, subscriptions: { imported: 0 } });
  expect((await invoicesOf("berlin"))[0]?.periodStart).toBe("2025-02-01T00:00:00Z");
  for (const customer of ["open", "waiting"]) {
    const [february, ...rest] = await invoicesOf(customer);
    expect(linesOf(february as Invoice)).toEqual(["fee 28.00", "usage 30.00", "usage 120.00", "credit -28.00"]);
    expect(rest.map(({ periodStart }) => periodStart)).toEqual(["2025-03-01T00:00:00Z"]);
  }
  expect(await runtime.db.query("select negotiated from subscriptions where customer = 'waiting'")).toEqual(
    Array(2).fill({ negotiated: { overrides: { ...overrides, unmerged: true } } }),
  );
  expect((await request("GET", "/customers/open/subscriptions")).data[0].overrides).toEqual(overrides);
  expect(await totalsOf("half")).toEqual(["134.00", "74.00", "28.00"]);

  await request("POST", "/replay", {});
  await request("POST", "/replay", { catalogVersion: 1 });
  expect(await totalsOf("final")).toEqual(["94.00", "134.00", "28.00"]);
  // By today's rules, 28 GB on one day of 28 cost 2.
  const late = (type: string, quantity: number) => ({
    id: "late",
    customer: "final",
    type,
    time: "2025-02-04T12:00:00Z",
    quantity,
  });
  await append([late("call", 5), late("storage", 28)]);
  await request("POST", "/replay", { customer: "final" });
  const march = (await invoicesOf("final")).at(-1) as Invoice;
  moveTo("04-02");
  expect(linesOf(await request("POST", `/invoices/${march.id}/finalize`))).toEqual(["fee 28.00", "adjustment 7.00"]);
  // Only the credit of April is left.
  expect(await request("GET", "/customers/final/wallet")).toMatchObject({ balance: "28" });

  for (const invoice of finals) {
    const read = await request("GET", `/invoices/${invoice.id}`);
    // Fields that were added since come after those that it was stored with.
    const stored = Object.entries(read).slice(0, Object.keys(invoice).length);
    expect(JSON.stringify(Object.fromEntries(stored))).toBe(JSON.stringify(invoice));
    expect(read).toMatchObject({ issuedAt: invoice.finalizedAt, dueAt: null, taxes: [], totalWithTax: invoice.total });
  }
  expect(await request("GET", "/reconciliation")).toMatchObject({ balanced: true });
});
