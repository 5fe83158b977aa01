import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { environmentNamed } from "../../infra/config/environment.js";
import { freePort } from "../../scripts/stack/free-port.js";
import { createClient } from "../../sdk/client/index.js";
import { save } from "../files/saved-file.js";
import { backUp } from "../ledger/backups.js";
import { catalogAt, describeWithBackups, use } from "../ledger/ledger-fixtures.js";
import { withAdmin } from "../log/with-admin.js";
import { type ProcessResult, type RunningProcess, runCli, startCli } from "../support/cli.js";
import { ADMIN_KEY, stackEnv } from "../support/meterline.js";
import { describeOnStack, stack, uniqueEnv } from "../support/stack.js";

const USAGE = "customer,type,date,quantity,n\nacme,use,2025-01-15,10,1\nacme,use,2025-02-15,20,2\n";
const catalogFile = (...args: Parameters<typeof catalogAt>) => save(JSON.stringify(catalogAt(...args)), "json");

const cwd = mkdtempSync(join(tmpdir(), "meterline-client-"));
const dataDir = mkdtempSync(join(tmpdir(), "meterline-server-"));
afterAll(() => {
  for (const folder of [cwd, dataDir]) rmSync(folder, { recursive: true });
});

/** `meterline serve`, and the command line of someone who has only its address and a key. */
async function serve(env: Record<string, string>, ...flags: string[]) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const server: RunningProcess = startCli(["serve", "--port", String(port), ...flags], { env });
  await server.waitForOutput(/Meterline is running/);
  const run = (...args: string[]) => runCli(args, { cwd, env: { METERLINE_URL: url, METERLINE_API_KEY: ADMIN_KEY } });
  async function json(...args: string[]) {
    const { code, stdout, stderr } = await run(...args, "--json");
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }
  return { url, run, json, client: createClient({ url, apiKey: ADMIN_KEY }), stop: () => server.stop() };
}

const failure = ({ code, stderr }: ProcessResult) => [code, JSON.parse(stderr).code];

describeOnStack("commands against a deployed server", () => {
  let server: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => {
    server = await serve(stackEnv());
  });
  afterAll(() => server.stop());
  const totals = async () =>
    (await server.client.get("/invoices")).data.map(({ total }) => total).filter((total) => total !== "0.00");

  it("apply a catalog, and send a file once with a key that can only send", async () => {
    expect(await server.json("catalog", "apply", catalogFile("1"))).toMatchObject({ version: 1, changed: true });
    const { key } = await server.json("keys", "create", "--scope", "ingest");
    const send = (...flags: string[]) => server.json("send", save(USAGE), "--key", key, "--wait", ...flags);
    expect(await send()).toEqual({ read: 2, sent: 2, rejected: 0 });
    expect(await send("--map", "quantity=n")).toEqual({ read: 2, sent: 0, rejected: 0, skipped: 2 });
    expect(await totals()).toEqual(["10.00", "20.00"]);

    expect(failure(await server.run("keys", "list", "--key", key, "--json"))).toEqual([1, "forbidden"]);
    expect(await server.json("keys", "revoke", key)).toMatchObject({ revokedAt: expect.any(String) });
    expect(readdirSync(cwd)).toEqual([]);
  });

  it("finalize, export, explain and reconcile", async () => {
    const [{ id }] = (await server.json("invoice", "list", "--customer", "acme")).data;
    expect(await server.json("invoice", "finalize", id)).toMatchObject({ number: 1, total: "10.00" });
    await server.client.put("/customers/{id}", { params: { path: { id: "acme" } }, body: { metadata: { erp: "A7" } } });
    const [exported, explained, mended, lanes, missing] = await Promise.all([
      server.run("invoice", "export", "--from", "2025-01-01"),
      server.json("explain", id),
      server.json("reconcile", "--mend"),
      server.json("lanes", "recover"),
      server.run("invoice", "show", "..", "--json"),
    ]);
    expect(exported.stdout).toMatch(/^number,.*,metadata\.erp\n1,.*,10\.00,.*"A7"\n$/);
    expect(explained).toMatchObject({
      invoice: { id },
      data: expect.arrayContaining([expect.objectContaining({ totalCost: "10" })]),
    });
    expect(mended).toMatchObject({ balanced: true, events: { rated: 2 } });
    expect(lanes).toEqual({ lanes: [] });
    expect(failure(missing)).toEqual([1, "notFound"]);

    const page = (cursor?: string) =>
      server.client.get("/exports/invoices", { params: { query: { limit: 1, cursor } } });
    expect(await page()).toMatchObject({ data: [{ id }], next: "1" });
    expect(await page("1")).toEqual({ data: [], next: null });
  });

  it("reprice the open periods only, and promote a dry run", async () => {
    const { replay } = await server.json("catalog", "apply", catalogFile("2"), "--reprice", "--yes");
    expect(replay).toMatchObject({ status: "promoted", diff: { data: [{ closed: false, after: "40.00" }] } });
    const tried = await server.json(
      "replay",
      "start",
      "--catalog",
      catalogFile("3"),
      "--from",
      "2025-02-01",
      "--dry-run",
    );
    expect(tried).toMatchObject({ status: "ready", diff: { totals: [{ after: "60.00" }] } });
    expect(await server.json("replay", "promote", tried.jobId)).toMatchObject({ status: "promoted" });
    await expect.poll(totals).toEqual(["10.00", "60.00"]);
  });

  it("void by filter, and schedule a catalog", async () => {
    const filter = ["replay", "void", "--where", "n=2", "--from", "2025-02-01", "--to", "2025-03-01"];
    const { stdout } = await server.run(...filter, "--dry-run");
    expect(stdout).toMatch(/It voids 1 event: 60(\.00)? USD/);
    expect(await totals()).toEqual(["10.00", "60.00"]);
    expect(await server.json(...filter)).toMatchObject({ status: "promoted", voided: { events: 1 } });
    await expect.poll(totals).toEqual(["10.00"]);

    const applied = await server.json("catalog", "apply", catalogFile("4"), "--effective", "2199-02-01");
    expect(applied.scheduled).toEqual([{ version: applied.version, effectiveAt: "2199-02-01T00:00:00Z" }]);
  });

  it("preview a source", async () => {
    const topic = `${uniqueEnv()}-logs`;
    await withAdmin(stack.kafkaBrokers, (admin) =>
      admin.createTopics({ topics: [{ topic, numPartitions: 1, replicationFactor: 1 }] }),
    );
    const file = catalogFile("1", { sources: { logs: { topic, map: { id: "id", customer: "org", type: "kind" } } } });
    expect(await server.json("source", "preview", "logs", "--catalog", file)).toEqual({ topic, records: [] });
  });

  it("send a file that is larger than a request", async () => {
    const rows = Array.from({ length: 120 }, (_, n) => ({
      ...use(`big${n}`, "bolt", "03-01", 1),
      note: "x".repeat(50_000),
    }));
    const file = save(rows.map((row) => JSON.stringify(row)).join("\n"), "jsonl");
    expect(await server.json("send", file)).toEqual({ read: 120, sent: 120, rejected: 0 });
  });
});

describeWithBackups("commands against a server that has halted after a restore", () => {
  it("show the halt, and recover", async () => {
    const env = stackEnv();
    const before = await serve(env, "--catalog", catalogFile("1"));
    const restore = await backUp(stack.databaseUrl, environmentNamed(env.METERLINE_ENV).schema);
    await before.json("send", save(USAGE), "--wait");
    const id = (await before.client.get("/invoices")).data[0]?.id as string;
    const final = await before.client.post("/invoices/{id}/finalize", { params: { path: { id } } });
    await before.stop();
    await restore();

    const server = await serve(env);
    onTestFinished(async () => void (await server.stop()));
    expect(await server.run("lanes", "list")).toMatchObject({ code: 3, stdout: expect.stringContaining("new-epoch") });
    expect(await server.json("lanes", "new-epoch")).toMatchObject({ invoices: 1, differences: [] });
    await server.client.post("/events", { body: use("later", "acme", "02-20", 5) });
    await expect
      .poll(async () => (await server.client.get("/invoices")).data.slice(0, 2))
      .toMatchObject([final, { total: "25.00" }]);
  });
});

it("an embedded server is reached by its address, and its folder says so", async () => {
  const server = await serve({ METERLINE_API_KEY: ADMIN_KEY }, "--data", dataDir, "--catalog", catalogFile("1"));
  onTestFinished(async () => void (await server.stop()));
  await server.json("send", save(USAGE), "--wait");
  const [listed, onFolder] = await Promise.all([
    runCli(["invoice", "list", "--url", server.url, "--key", ADMIN_KEY], { cwd }),
    server.run("invoice", "list", "--data", dataDir),
  ]);
  expect(listed).toMatchObject({ code: 0, stdout: expect.stringContaining("20.00") });
  expect(onFolder).toMatchObject({ code: 1, stderr: expect.stringMatching(/is in use .* use --url/) });
});

describe("a key", () => {
  const SECRET = "mtl_not_to_be_seen";

  async function listen(answer: RequestListener): Promise<string> {
    const server = createServer(answer).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close().closeAllConnections());
    await once(server, "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  it("does not follow a redirect", async () => {
    const seen: unknown[] = [];
    const other = await listen((request, response) => response.end(String(seen.push(request.headers))));
    const url = await listen((_, response) => response.writeHead(307, { location: other }).end());
    const result = await runCli(["keys", "revoke", SECRET, "--url", url, "--key", SECRET, "--json"], { cwd });
    expect(failure(result)).toEqual([1, "redirected"]);
    await expect(createClient({ url, apiKey: SECRET }).get("/keys")).rejects.toMatchObject({ code: "redirected" });
    expect(seen).toEqual([]);
  });

  it("is in none of the client's errors", async () => {
    const quoting = await listen(({ headers }, response) =>
      response.writeHead(401).end(JSON.stringify({ code: "unauthorized", detail: `Not ${headers.authorization}` })),
    );
    const page = await listen(({ headers }, response) => response.end(`<p>${headers.authorization}`));
    const closed = `http://127.0.0.1:${await freePort()}`;
    for (const [url, apiKey, code] of [
      [quoting, SECRET, "unauthorized"],
      [page, SECRET, "unexpectedAnswer"],
      [closed, SECRET, "unreachable"],
      [closed, `${SECRET}\nmore`, "invalidKey"],
      [SECRET, closed, "invalidUrl"],
      [closed.replace("//", `//me:${SECRET}@`), SECRET, "invalidUrl"],
    ] as const) {
      const error = await (async () => createClient({ url, apiKey }).get("/keys"))().catch((thrown) => thrown);
      expect([error.code, `${error.stack}${JSON.stringify(error)}`.includes(SECRET)]).toEqual([code, false]);
    }
  });

  it("is not quoted by a command that cannot use it", async () => {
    for (const args of [["migrate"], ["invoice", "list"]]) {
      const { code, stderr } = await runCli([...args, `--key=${SECRET}`], { cwd });
      expect([code, stderr.includes(SECRET)]).toEqual([2, false]);
    }
  });
});
