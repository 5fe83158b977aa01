import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { expect, it, onTestFinished } from "vitest";
import { createFactCodec } from "../../infra/codecs/fact-codec.js";
import { render } from "../../infra/documents/render.js";
import { createEnforcer } from "../../sdk/enforcement/index.js";
import { catchUpInvoicing } from "../../services/invoicer/index.js";
import { startRoles } from "../../services/serve/index.js";
import { readDocumentSource } from "../../store/invoicing/index.js";
import { caughtUp } from "../../store/lanes/index.js";
import { readPdf } from "../documents/read-pdf.js";
import { call, FORMATS_DIR, listRegistry, openBooks, visit } from "./open-books.js";

/** A data folder and an enforcer's buffer, as that version left them. */
async function restore(stored: string) {
  const dataDir = mkdtempSync(join(tmpdir(), "meterline-formats-"));
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  const pglite = await PGlite.create(join(dataDir, "postgres"));
  await pglite.exec(readFileSync(join(stored, "database.sql"), "utf8"));
  await pglite.close();
  const bufferDir = join(dataDir, "buffer");
  cpSync(join(stored, "buffer"), bufferDir, { recursive: true });
  // A folder that was touched lately is taken for a living process's.
  for (const owner of readdirSync(bufferDir)) utimesSync(join(bufferDir, owner), 0, 0);
  return { dataDir, bufferDir };
}

it.each(readdirSync(FORMATS_DIR))("goes on billing from what version %s stored", async (version) => {
  const stored = join(FORMATS_DIR, version);
  const records = JSON.parse(readFileSync(join(stored, "records.json"), "utf8"));
  const bytesOf = (base64: string) => Buffer.from(base64, "base64");
  const { dataDir, bufferDir } = await restore(stored);
  const books = await openBooks(dataDir, "02-11", listRegistry(records.schemas));
  onTestFinished(books.close);
  const { runtime } = books;
  const roles = await startRoles(runtime, ["rater", "event-sink", "fact-sink"]);
  onTestFinished(roles.stop);
  const get = (path: string) => books.request("GET", path, undefined, records.key);

  const enforcer = createEnforcer({ ...books.server, bufferDir, timeoutMs: 60_000 });
  await enforcer.flush();
  await enforcer.close();
  await books.append([
    ...records.usage.map(bytesOf),
    call("f1", "02-02", 20),
    visit("known user", "02-03", "a"),
    visit("third user", "02-03", "c"),
    call("late", "01-20", 2),
  ]);
  await caughtUp(runtime);
  books.moveTo("03-05");
  await catchUpInvoicing(runtime);

  const [january, february] = (await get("/invoices?status=final")).data;
  expect(january).toMatchObject({ ...records.finalInvoice, total: "24.00" });
  const source = await readDocumentSource(runtime, january.id);
  expect(readPdf(await render({ format: "pdf", source })).text).toMatch(/^Invoice 1 To acme .*Total \(USD\) 24.00/);
  // Calls: 20 stored, 4 in the outbox, 2 on the topic, 6 in the buffer, 2 as JSON and 4 as Avro; 10 are included.
  expect(february.lines.map(({ kind, amount }) => `${kind} ${amount}`).sort()).toEqual([
    "adjustment 1.00",
    "credit -15.00",
    "fee 10.00",
    "usage 14.00",
    "usage 6.00",
  ]);
  expect(february).toMatchObject({ number: 2, total: "16.00" });
  expect(await get("/customers/acme/wallet")).toMatchObject({ balance: "0" });
  expect(await get("/reconciliation")).toMatchObject({ balanced: true, events: { duplicate: 1, rejected: 1 } });
  expect(await runtime.db.query("select rated::int, settled from leases")).toEqual([{ rated: 6, settled: true }]);

  const { factsTopic } = runtime.environment;
  const { decode } = createFactCodec(runtime.registry, factsTopic);
  const facts = records.jsonFacts.map((json: string) => JSON.parse(json));
  expect(await decode(records.avroFacts.map(bytesOf))).toMatchObject(facts);
  const published = await decode((await runtime.log.read(factsTopic, 0, 0, 100)).records.map(({ value }) => value));
  expect(published.slice(0, facts.length)).toMatchObject(facts);
  expect(published[facts.length]).toMatchObject({ rawEventId: "f4", sequence: facts.length + 1, totalCost: "2" });
});
