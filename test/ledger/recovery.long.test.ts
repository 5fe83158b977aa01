import { expect, it } from "vitest";
import { readCatalog } from "../../domain/catalog/index.js";
import { recoverDatabase } from "../../services/recovery/index.js";
import { prepareEnvironment } from "../../services/runtime/index.js";
import { createKey, listKeys, revokeKey } from "../../store/access/index.js";
import { applyCatalog } from "../../store/catalog/index.js";
import { closePeriods, completeOf, finalizeInvoices, findAwaited } from "../../store/invoicing/index.js";
import { publishLedger } from "../../store/ledger/index.js";
import { deleteRecordsBefore, deleteTopic, recreateTopic } from "../recovery/recovery-fixtures.js";
import { runCli } from "../support/cli.js";
import { storedEvents } from "../support/history.js";
import { RATING } from "../support/meterline.js";
import { stack } from "../support/stack.js";
import { restoreSchema } from "./backups.js";
import {
  type Business,
  catalogAt,
  describeWithBackups,
  finalInvoices,
  openBusiness,
  refuseLedger,
  restoreAndStart,
  use,
} from "./ledger-fixtures.js";

const CUSTOMERS = ["acme", "bolt", "cora"];

/** Everything that a user can see of the books, less what a recovery may number or time anew. */
async function booksOf(business: Business) {
  const { ok, db } = business;
  const each = (path: (customer: string) => string) => Promise.all(CUSTOMERS.map((name) => ok("GET", path(name))));
  return {
    final: await finalInvoices(business),
    drafts: (await business.invoices()).filter(({ status }) => status === "draft"),
    wallets: await each((name) => `/customers/${name}/wallet`),
    subscriptions: await each((name) => `/customers/${name}/subscriptions`),
    profile: await ok("GET", "/customers/bolt"),
    catalog: await ok("GET", "/catalog"),
    keys: await listKeys(db),
    verdicts: (await storedEvents(db)).map(({ id, status, reason }) => ({ id, status, reason })),
    replays: await db.query("select id, status from replay_jobs order by revision"),
    environment: await db.query("select id, instance_id from environment"),
    reconciled: (await ok("GET", "/reconciliation")).balanced,
  };
}

/** Two months of every kind of act, with a backup from before the first, and two from along the way. */
async function twoMonths(business: Business) {
  const { ok, send, settle, finalize, db, runtime } = business;
  const backups = [() => restoreSchema(stack.databaseUrl, runtime.environment.schema, "")];
  await business.run();
  await ok("PUT", "/catalog", catalogAt("1"));
  const leaked = await createKey(db, "leaked", ["admin"], runtime.clock.nowUs());
  await send([use("a1", "acme", "01-05", 10), use("wrong", "acme", "01-06", 1000), use("b1", "bolt", "01-07", 40)]);
  backups.push(await business.backUp());

  await revokeKey(db, leaked.id, runtime.clock.nowUs());
  await ok("POST", "/events/void", { events: [use("wrong", "acme", "01-06", 0)], reason: "a test's" });
  await ok("POST", "/customers/bolt/grants", { id: "gift", amount: "50", start: "2025-01-01" });
  await ok("PUT", "/customers/bolt", { name: "Bolt \\ “Ltd”", metadata: { po: 1.5 } });
  const subscribe = () =>
    ok("POST", "/customers/cora/subscriptions", { plan: "pro", start: "2025-01-01", end: "2025-04-01" }, "k1");
  const { id: subscription } = await subscribe();
  await send([use("c1", "cora", "01-09", 8), use("c2", "cora", "02-20", 20)]);
  await settle();
  expect([await finalize("bolt", "01"), await finalize("acme", "01")]).toMatchObject([
    { number: 1, total: "0.00" },
    { number: 2, total: "10.00" },
  ]);
  // Late for January, on a lane that is not the customer's own too.
  for (const lane of [0, 1]) await send([use(`late${lane}`, "acme", "01-20", 3)], lane);
  await send([use("a2", "acme", "02-02", 5), use("b2", "bolt", "02-03", 25)]);
  backups.push(await business.backUp());

  await ok("PATCH", `/subscriptions/${subscription}`, { plan: "basic", at: "2025-02-15" });
  await settle();
  await ok("PUT", "/catalog", catalogAt("2"));
  await ok("POST", "/replay", { catalogVersion: 2, from: "2025-02-01", to: "2025-03-01" });
  await settle();
  for (const customer of ["cora", "acme"]) await finalize(customer, customer === "cora" ? "01" : "02");
  await ok("POST", "/events/void", { events: [use("a2", "acme", "02-02", 0)] });
  await send([use("b3", "bolt", "01-25", 4)]);
  await settle();

  return { backups, leaked, subscribe, subscription };
}

/** Leaves the database as a release without the ledger would have. */
async function forgetLedger({ db }: Business) {
  await db.transaction(async (tx) => {
    await tx.query("truncate ledger, ledger_entries, ledger_changes, ledger_tables");
    await tx.query("insert into ledger default values");
  });
}

describeWithBackups("a restore", () => {
  it("to any earlier point brings back every invoice and act, and bills nothing again", async () => {
    const business = await openBusiness();
    const { backups, leaked, subscribe, subscription } = await twoMonths(business);
    const before = await booksOf(business);
    expect(before).toMatchObject({ reconciled: true, final: { length: 4 } });
    for (const [index, restore] of [...backups.entries()].reverse()) {
      const recovery = await business.restoreAndRecover(restore);
      expect(recovery).toMatchObject({ invoices: index === 2 ? 2 : 4, differences: [], epoch: 4 - index });
      await expect.poll(() => booksOf(business)).toEqual(before);
    }
    expect((await business.get("/invoices", { key: leaked.key })).status).toBe(401);
    expect((await subscribe()).id).toBe(subscription);
    const draft = await business.invoiceOf("bolt", "02");
    expect(await business.finalize("bolt", "02")).toMatchObject({ number: 5, total: draft.total, lines: draft.lines });
  });

  it("to a point before the ledger began does so too", async () => {
    const business = await openBusiness();
    const { runtime } = business;
    const { backups } = await twoMonths(business);
    const before = await booksOf(business);
    await business.stopRoles();
    const accept = refuseLedger(runtime);
    await deleteTopic(runtime.environment.ledgerTopic);
    await forgetLedger(business);
    accept();
    await prepareEnvironment(runtime);

    for (const [index, restore] of [...backups.entries()].reverse()) {
      const recovery = await business.restoreAndRecover(async () => {
        await restore();
        if (index > 0) await forgetLedger(business);
      });
      expect(recovery).toMatchObject({ invoices: 4, differences: [] });
      await expect
        .poll(() => booksOf(business))
        .toEqual({ ...before, replays: expect.arrayContaining(before.replays) });
    }
  });

  it("carries out a void that was accepted and had not run, through the command", async () => {
    const business = await openBusiness();
    await business.ok("PUT", "/catalog", catalogAt("1"));
    await business.run(RATING);
    await business.send([use("a1", "acme", "01-05", 10), use("wrong", "acme", "01-06", 1000)]);
    const restore = await business.backUp();
    await business.ok("POST", "/events/void", { events: [use("wrong", "acme", "01-06", 0)] });
    await business.stopRoles();
    await restoreAndStart(business.runtime, restore);
    expect(await business.post("/customers/acme/grants", { id: "g", amount: "1" })).toMatchObject({ status: 503 });
    expect(await business.put("/customers/acme", { name: "A" })).toMatchObject({ body: { code: "databaseRestored" } });

    expect(await runCli(["lanes", "new-epoch"], { env: business.env })).toMatchObject({ code: 0 });
    await business.run();
    await business.settle();
    expect(await business.finalize("acme", "01")).toMatchObject({ number: 1, total: "10.00" });
  });

  it("shows no number twice where the restored database has gone on unnoticed", async () => {
    const business = await openBusiness();
    const { runtime, db } = business;
    await business.ok("PUT", "/catalog", catalogAt("1"));
    await business.run();
    await business.send([use("a1", "acme", "01-05", 10), use("b1", "bolt", "01-05", 20)]);
    await business.run(RATING);
    await closeOnly(business, "bolt");
    await business.caughtUp();
    const restore = await business.backUp();
    const sent = await business.finalize("acme", "01");
    await business.ok("PUT", "/catalog", catalogAt("2"));
    await business.stopRoles();
    const accept = refuseLedger(runtime);
    await expect.poll(() => restore().then(() => true)).toBe(true);
    runtime.catalogs.forget();

    await applyCatalog(runtime, readCatalog(JSON.stringify(catalogAt("3"))));
    await createKey(db, "made meanwhile", ["read"], runtime.clock.nowUs());
    const finalizing = finalizeInvoices(runtime, completeOf(await findAwaited(db, { customer: "bolt" }, 1)));
    await expect(finalizing).rejects.toMatchObject({ code: "logUnavailable" });
    expect(await db.query("select number, customer from numbered_invoices")).toEqual([{ number: 1, customer: "bolt" }]);
    accept();
    await expect(publishLedger(runtime)).rejects.toMatchObject({ code: "databaseRestored" });
    expect(await finalInvoices(business)).toEqual([]);

    await recoverDatabase(runtime);
    await business.run();
    expect(await business.finalize("bolt", "01")).toMatchObject({ number: 2, total: "20.00" });
    expect(await business.invoiceOf("acme", "01")).toEqual(sent);
    expect(JSON.stringify(await business.ok("GET", "/catalog"))).toContain('"unitAmount":"2"');
    await business.restoreAndRecover(restore);
    expect(await listKeys(db)).toMatchObject([{ name: "made meanwhile" }]);
    expect(await finalInvoices(business)).toHaveLength(2);
  });

  it("goes on after an interruption", async () => {
    const { business, restore, sent } = await lostInvoice();
    await restoreAndStart(business.runtime, restore);
    for (const stopAt of [1, 2, 3]) {
      const onProgress = (done: number) => expect(done, "interrupted").toBeLessThan(stopAt);
      await expect(recoverDatabase(business.runtime, { onProgress })).rejects.toThrow("interrupted");
      await business.db.query("update ledger set redone = restored");
    }
    expect(await business.put("/customers/acme", { name: "A" })).toMatchObject({ status: 503 });
    expect(await recoverDatabase(business.runtime)).toMatchObject({ invoices: 1, differences: [] });
    expect(await business.invoices()).toEqual([sent]);
  });

  it.each(["deleted by retention", "lost with its topic"])(
    "keeps an invoice whose usage was %s, and names it",
    async (how) => {
      const { business, restore, sent } = await lostInvoice();
      const { usageTopic } = business.runtime.environment;
      await (how === "deleted by retention" ? deleteRecordsBefore(usageTopic, 1) : recreateTopic(business, usageTopic));
      await restoreAndStart(business.runtime, restore);
      await expect(recoverDatabase(business.runtime)).rejects.toMatchObject({ code: "usageLost" });

      expect(await recoverDatabase(business.runtime, { acceptLoss: "INC-1" })).toMatchObject({
        differences: [{ number: 1, customer: "acme", total: "10.00", rebuiltTotal: "0.00" }],
      });
      expect(await business.invoices()).toEqual([sent]);
    },
  );
});

/** Closes January, and gives its invoice no number. */
async function closeOnly({ runtime, invoiceOf }: Business, customer: string) {
  const { id, periodStart } = await invoiceOf(customer, "01");
  await runtime.db.query("insert into finalize_requests values ($1, now())", [id]);
  const startUs = Date.parse(periodStart) * 1000;
  await closePeriods(runtime, { endedByUs: null, requestedIds: [id] }, [{ id, customer, startUs }]);
}

/** One lane, and a backup from before its one event and invoice. */
async function lostInvoice() {
  const business = await openBusiness({ METERLINE_PARTITIONS: "1" });
  await business.ok("PUT", "/catalog", catalogAt("1"));
  const restore = await business.backUp();
  await business.run();
  await business.send([use("a1", "acme", "01-05", 10)]);
  const sent = await business.finalize("acme", "01");
  await business.stopRoles();
  return { business, restore, sent };
}
