import { randomBytes, randomUUID } from "node:crypto";
import { expect, it, onTestFinished } from "vitest";
import { recoverDatabase } from "../../services/recovery/index.js";
import { prepareEnvironment } from "../../services/runtime/index.js";
import { exportedInvoices } from "../../store/invoicing/index.js";
import { recordsOf } from "../../store/ledger/chain.js";
import {
  type Entry,
  entriesAfter,
  publishLedger,
  RECORDED_TABLES,
  type RecordedTable,
  readLedger,
} from "../../store/ledger/index.js";
import { deleteRecordsBefore, deleteTopic } from "../recovery/recovery-fixtures.js";
import { runCli } from "../support/cli.js";
import { RATING } from "../support/meterline.js";
import { catalogAt, describeWithBackups, openBusiness, refuseLedger, restoreAndStart, use } from "./ledger-fixtures.js";

async function withUsage(more: object = {}) {
  const business = await openBusiness();
  await business.ok("PUT", "/catalog", catalogAt("1", more));
  await business.run(RATING);
  await business.send([use("a1", "acme", "01-05", 10)]);
  return business;
}

describeWithBackups("the ledger", () => {
  it("has an invoice before it is shown, exported or queued for a webhook", async () => {
    const business = await withUsage({ webhooks: [{ url: "http://127.0.0.1:9/unused" }] });
    const { runtime, db } = business;
    const { id } = await business.invoiceOf("acme", "01");
    async function told() {
      const exported: unknown[] = [];
      for await (const { number } of exportedInvoices(runtime, {})) exported.push(number);
      const webhooks = (await db.query("select from webhook_deliveries")).length;
      return { shown: (await business.ok("GET", `/invoices/${id}`)).number, exported, webhooks };
    }
    const accept = refuseLedger(runtime);
    expect((await business.post(`/invoices/${id}/finalize`)).status).toBe(503);
    expect(await db.query("select number from numbered_invoices")).toEqual([{ number: 1 }]);
    expect(await told()).toEqual({ shown: null, exported: [], webhooks: 0 });

    accept();
    await business.finalize("acme", "01");
    expect(await told()).toEqual({ shown: 1, exported: [1], webhooks: 1 });
  });

  it("has an act before it is acknowledged, and gets one that was not by itself", async () => {
    const business = await withUsage();
    const isWhole = async () => readLedger(business.db).then(({ last, published }) => last === published);
    const accept = refuseLedger(business.runtime);
    const refusal = { status: 503, body: { code: "notLogged" } };
    expect(await business.put("/customers/acme", { name: "Acme" })).toMatchObject(refusal);
    expect(await business.post("/customers/acme/grants", { id: "g", amount: "1" })).toMatchObject(refusal);
    expect((await business.post("/events", use("a2", "acme", "01-06", 1))).status).toBe(202);
    accept();
    await expect.poll(isWhole).toBe(true);

    await business.stopRoles();
    expect(await runCli(["keys", "create", "--scope", "read"], { env: business.env })).toMatchObject({ code: 0 });
    expect(await isWhole()).toBe(true);
  });

  it("gets nothing from rating", async () => {
    const business = await withUsage();
    await business.ok("POST", "/customers/acme/grants", { id: "g", amount: "100" });
    await business.ok("POST", "/customers/cora/subscriptions", { plan: "pro", start: "2025-01-01" });
    const { last } = await readLedger(business.db);
    await business.send(["acme", "bolt", "cora"].map((customer) => use("more", customer, "02-05", 5)));
    expect(await readLedger(business.db)).toMatchObject({ last });
  });

  it("is written again from the database where Kafka has lost it", async () => {
    const business = await withUsage();
    const { ledgerTopic } = business.runtime.environment;
    const restore = await business.backUp();
    await business.ok("POST", "/customers/acme/grants", { id: "g", amount: "4" });
    await deleteRecordsBefore(ledgerTopic, 1);
    const { id } = await business.invoiceOf("acme", "01");
    expect(await business.post(`/invoices/${id}/finalize`)).toMatchObject({ body: { code: "ledgerDamaged" } });

    await deleteTopic(ledgerTopic);
    const sent = await business.finalize("acme", "01");
    await business.restoreAndRecover(restore);
    expect(await business.invoices()).toEqual([{ ...sent, total: "6.00" }]);
  });

  it("passes over repeats, and over an entry that came second", async () => {
    const business = await withUsage();
    const { db, log, environment } = business.runtime;
    const restore = await business.backUp();
    await business.ok("PUT", "/customers/acme", { name: "First" });
    const entries = await entriesAfter(db, 0);
    const rival: Entry = JSON.parse(JSON.stringify({ ...entries.at(-1), id: randomUUID() }).replace("First", "Second"));
    await log.append(environment.ledgerTopic, [rival, ...entries].flatMap(recordsOf), 0);
    await business.ok("POST", "/customers/acme/grants", { id: "g", amount: "4" });

    await business.restoreAndRecover(restore);
    expect(await business.ok("GET", "/customers/acme")).toMatchObject({ name: "First" });
    expect(await business.ok("GET", "/customers/acme/wallet")).toMatchObject({ balance: "4" });
  });

  it("takes a table that is named later, with rows of any size, through a change of its columns", async () => {
    const business = await openBusiness();
    const { runtime, db } = business;
    await db.query(
      "create table notes (id int generated always as identity primary key, body json, amount numeric, old text)",
    );
    const restore = await business.backUp();
    const tables = RECORDED_TABLES as RecordedTable[];
    tables.push({ name: "notes" });
    onTestFinished(() => void tables.pop());
    const add = (body: string) =>
      db.query("insert into notes (body, amount) values ($1::text::json, 12345678901234567890.000000000000000001)", [
        body,
      ]);
    await add('{ "z": 1.10,  "a": "\\u0000 é" }');
    await prepareEnvironment(runtime);
    await add(JSON.stringify(randomBytes(1_500_000).toString("base64")));
    await add("null");
    await db.query("update notes set amount = null where id = 2");
    await db.query("delete from notes where id = 3");
    await publishLedger(runtime);
    const read = () => db.query("select id, md5(body::text), amount from notes order by id");
    const before = await read();

    await restoreAndStart(runtime, async () => {
      await restore();
      await db.query("alter table notes drop column old, add column kind text not null default 'plain'");
    });
    await recoverDatabase(runtime);
    expect(await read()).toEqual(before);
    expect(await db.query("insert into notes default values returning id, kind")).toEqual([{ id: 4, kind: "plain" }]);
  });
});
