import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import type { ClickHouse } from "../../infra/clickhouse/clickhouse.js";
import { openClickHouse } from "../../infra/clickhouse/open-clickhouse.js";
import { withClickHouse } from "../../infra/clickhouse/with-clickhouse.js";
import type { Sql } from "../../infra/db/database.js";
import { createLogger } from "../../infra/logger.js";
import { ofShipped } from "../../store/history/clickhouse/explain-facts.js";
import { clickHouseSchema, migrateHistory } from "../../store/history/index.js";
import { type MeterlineApi, startMeterlineApi } from "../support/api.js";
import { runCli } from "../support/cli.js";
import { useClickHouse } from "../support/clickhouse.js";
import { stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { CATALOG, call, NOW } from "./business.js";

function open(url: string, schema: readonly string[] = [], cluster?: string): ClickHouse {
  const clickhouse = openClickHouse({ url, database: "limits", cluster }, schema, createLogger("silent"));
  onTestFinished(() => clickhouse.close());
  return clickhouse;
}

/** A server that fails each request for which `faultOf` gives a message. */
async function failing(faultOf: (body: string) => string | undefined): Promise<string> {
  const server = createServer(async (request, response) => {
    const fault = faultOf(await text(request));
    response.writeHead(fault ? 500 : 200).end(fault);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("an insert waits its turn for a cluster's quorum, and no other fault is tried again", async () => {
  const busy =
    "Code: 286. DB::Exception: Another quorum insert has been already started. (UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE)";
  const faults = [busy, busy, undefined, "Code: 243. DB::Exception: No space. (NOT_ENOUGH_SPACE)"];
  const inserts: string[] = [];
  const url = await failing((body) => (body.startsWith("create") ? undefined : faults[inserts.push(body) - 1]));
  const clickhouse = open(url, [], "main");
  await clickhouse.insert("numbers", ["n"], "1\n");
  await expect(clickhouse.insert("numbers", ["n"], "2\n")).rejects.toMatchObject({ code: "historyUnavailable" });
  expect(inserts).toEqual(["1\n", "1\n", "1\n", "2\n"]);
});

describeOnStack("ClickHouse at its limits", () => {
  const server = useClickHouse();
  async function start(env: Record<string, string>, catalog?: object): Promise<MeterlineApi> {
    const api = await startMeterlineApi({ env, catalog, now: NOW });
    onTestFinished(() => api.stop());
    return api;
  }

  test.each([
    ["group_by", "max_rows_to_group_by", "select number from numbers(200000) group by number"],
    ["distinct", "max_rows_in_distinct", "select distinct toString(number) from numbers(200000)"],
    ["set", "max_rows_in_set", "select 199999 in (select number from numbers(200000))"],
    ["join", "max_rows_in_join", "select count() from numbers(200000) a join numbers(200000) b using number"],
  ])("a profile's limit on a %s is an error, and never part of a result", async (kind, limit, query) => {
    const clickhouse = open(server().url);
    await clickhouse.query("select 1");
    // The engine has one session, whose settings stand in for a profile.
    const set = (settings: string): Promise<Response> =>
      fetch(server().url, { method: "POST", body: `set ${settings}` });
    await set(`${limit} = 10, ${kind}_overflow_mode = 'break'`);
    const outcome = await clickhouse.query(query).then(
      () => "answered",
      ({ cause }) => cause,
    );
    await set(`${limit} = default, ${kind}_overflow_mode = default`);
    expect(outcome).toMatch(/limit/i);
  });

  test("the facts of any number of replayed lines are found", async () => {
    const clickhouse = open(server().url, clickHouseSchema(undefined));
    const shipment = randomUUID();
    const lines = Array.from({ length: 20_000 }, () => ({ shipment, lineId: randomUUID(), revision: 1 }));
    const rows = lines.flatMap(({ lineId }) => [1, 2].map((revision) => `${shipment}\t${lineId}\t${revision}\n`));
    await clickhouse.insert("replay_facts", ["shipment", "line_id", "revision"], rows.join(""));
    for (const count of [1, 2, lines.length]) {
      const query = `select count() as count from replay_facts final where ${ofShipped(lines.slice(0, count))}`;
      expect(await clickhouse.query(query)).toEqual([{ count }]);
    }
  });

  test("a snapshot outlasts a read that is longer than the idle limit, and a transaction that may hold locks does not", async () => {
    const { runtime } = await start({
      ...stackEnv(),
      CLICKHOUSE_URL: server().url,
      METERLINE_IDLE_TRANSACTION_MS: "2000",
    });
    const slow = "select sleep(2.5) as slept";
    async function read(tx: Sql): Promise<unknown[]> {
      const clickhouse = tx.clickhouse as ClickHouse;
      await tx.query("select");
      const rows = await clickhouse.query(slow);
      for await (const page of clickhouse.stream(slow)) rows.push(...page);
      return [...rows, ...(await tx.query("select 1 as alive"))];
    }
    expect(await runtime.db.transaction(read, { snapshot: true })).toEqual([{ slept: 0 }, { slept: 0 }, { alive: 1 }]);
    await expect(runtime.db.transaction(read)).rejects.toThrow();
  });

  test("a migration copies large events in inserts of a bounded size", async () => {
    const env: Record<string, string> = { ...stackEnv(), METERLINE_PARTITIONS: "1" };
    const old = await startMeterlineApi({ env, catalog: CATALOG, now: NOW });
    const properties = { note: "x".repeat(60_000) };
    for (let from = 0; from < 400; from += 10)
      await old.append(Array.from({ length: 10 }, (_, index) => call(from + index, { properties })));
    await old.caughtUp();
    await old.stop();
    const api = await start({ ...env, CLICKHOUSE_URL: server().url });
    const clickhouse = api.runtime.db.clickhouse as ClickHouse;
    const sizes: number[] = [];
    const db = withClickHouse(api.runtime.db, {
      ...clickhouse,
      insert(table, columns, lines) {
        sizes.push(lines.length);
        return clickhouse.insert(table, columns, lines);
      },
    });
    expect(await migrateHistory({ ...api.runtime, db })).toEqual({ switched: true });
    expect(Math.max(...sizes)).toBeLessThan(17_000_000);
    expect((await api.get("/reconciliation")).body).toMatchObject({ balanced: true, events: { rated: 400 } });
  });

  test("history migrate says why ClickHouse cannot be used, and never shows the password", async () => {
    const refusal = "Code: 516. DB::Exception: Authentication failed: password is incorrect. (AUTHENTICATION_FAILED)";
    const url = await failing(() => refusal);
    const env = stackEnv();
    await (await start(env, CATALOG)).send([call(0)]);
    for (const [password, reason] of [
      ["hunter2", "Authentication failed"],
      ["hunter%x", "written as %25"],
      ["hunter#2", "Percent-encode"],
    ] as const) {
      const CLICKHOUSE_URL = url.replace("//", `//user:${password}@`);
      const { code, stderr } = await runCli(["history", "migrate"], { env: { ...env, CLICKHOUSE_URL } });
      expect([code, stderr]).toEqual([1, expect.stringContaining(reason)]);
      expect(stderr).not.toContain("hunter");
    }
  });
});
