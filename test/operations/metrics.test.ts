import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { parse } from "yaml";
import { projectRoot } from "../../scripts/stack/index.js";
import { startApi } from "../../services/api/index.js";
import { startRoles } from "../../services/serve/index.js";
import { markLaneStopped } from "../../store/lanes/index.js";
import { call, suiteApi } from "../api/api-fixtures.js";
import { apiClient } from "../support/api.js";
import { describeOnStack, describeWithPrograms } from "../support/stack.js";

const RULES = join(projectRoot, "infra/prometheus/alerts.yml");
const RULE_TESTS = join(projectRoot, "infra/prometheus/alerts.test.yml");

/** The sum of a metric's samples that have a label, such as `lane="0"`. NaN where there is none. */
function sample(text: string, name: string, label = "") {
  const lines = text.split("\n").filter((line) => line.startsWith(`meterline_${name}{`) && line.includes(label));
  return lines.length === 0 ? Number.NaN : lines.reduce((sum, line) => sum + Number(line.split(" ")[1]), 0);
}

function promtool(args: string[], input?: string) {
  const { status, stdout, stderr } = spawnSync("promtool", args, { input, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
}

describeOnStack("GET /metrics", () => {
  const api = suiteApi({ roles: [] });
  const scrape = async (): Promise<string> => (await api.get("/metrics")).body;

  it("needs a key that may read", async () => {
    const statusWith = async (key: string | null) => (await api.get("/metrics", { key })).status;
    expect(await statusWith(null)).toBe(401);
    expect(await statusWith(await api.keyWith("ingest"))).toBe(403);
    expect(await statusWith(await api.keyWith("read"))).toBe(200);
  });

  it("follows records from the topic, through the outbox, into the tables", async () => {
    await api.append([call("a", "1"), call("a", "2"), call("a", "1"), call("a", "3", 1, { type: "other" }), "{"], 0);
    api.setTime(new Date(Date.now() + 600_000).toISOString());
    const { log } = api.runtime;
    const read = log.read.bind(log);
    const quota = new AbortController();
    const throttled = vi
      .spyOn(log, "read")
      .mockImplementation((...place) => once(quota.signal, "abort").then(() => read(...place)));
    const unread = await scrape();
    expect([0, 1].map((lane) => sample(unread, "lag_seconds", `lane="${lane}"`))).toEqual([Number.NaN, 0]);
    throttled.mockRestore();
    quota.abort();
    const waiting = await scrape();
    expect(sample(waiting, "lag_records", 'lane="0"')).toBe(5);
    expect(sample(waiting, "lag_seconds", 'lane="0"')).toBeGreaterThan(599);
    expect(sample(waiting, "lag_seconds", 'lane="0"')).toBeLessThan(720);
    expect(sample(waiting, "lag_seconds", 'lane="1"')).toBe(0);

    const rating = await startRoles(api.runtime, ["rater", "event-sink"]);
    await expect.poll(async () => sample(await scrape(), "lag_records")).toBe(0);
    const rated = await scrape();
    const statuses = ["rated", "unrated", "duplicate", "rejected"];
    expect(statuses.map((status) => sample(rated, "verdicts_total", `status="${status}"`))).toEqual([2, 1, 1, 1]);
    expect(sample(rated, "lag_seconds")).toBe(0);
    expect(sample(rated, "batches_total")).toBe(1);
    expect(sample(rated, "batch_seconds_total")).toBeGreaterThan(0);
    expect(sample(rated, "outbox_facts")).toBe(2);

    const storing = await startRoles(api.runtime, ["fact-sink"]);
    await expect.poll(async () => sample(await scrape(), "outbox_facts")).toBe(0);
    await Promise.all([rating.stop(), storing.stop()]);
  });

  it("counts what needs an operator", async () => {
    const { db } = api.runtime;
    await markLaneStopped(db, 1, "retention has passed");
    await db.query(`update accounts set set_aside = '"broken"'`);
    await db.query(
      `insert into webhook_deliveries (id, type, url, body, status, created_at)
       select gen_random_uuid(), '', '', '', unnest(array['failed', 'failed', 'pending', 'delivered']), now()`,
    );
    await db.query(
      `insert into leases (customer, id, period_start, touched_at, deadline, returned, lapses)
       select 'a', id, now(), now(), now() + days * interval '1 day', returned, lapses from (values
         ('held', 1, false, false), ('reserved', 1, false, true), ('returned', 1, true, false),
         ('silent', -1, false, false), ('lapsed', -1, false, true)) given (id, days, returned, lapses)`,
    );
    const text = await scrape();
    expect(["active", "overdue"].map((state) => sample(text, "open_leases", `state="${state}"`))).toEqual([2, 1]);
    expect([0, 1].map((lane) => sample(text, "lane_stopped", `lane="${lane}"`))).toEqual([0, 1]);
    expect(sample(text, "set_aside_accounts")).toBe(1);
    expect(sample(text, "webhook_deliveries", 'status="failed"')).toBe(2);
    expect(sample(text, "webhook_deliveries", 'status="pending"')).toBe(1);
  });

  it("waits for no batch, and reads no table that grows with the events", async () => {
    const { status } = await api.runtime.db.transaction(async (tx) => {
      await tx.query("select from lanes for no key update");
      await tx.query("lock event_blocks, fact_blocks, fact_contexts, verdicts, dedup_keys, lines");
      return api.get("/metrics");
    });
    expect(status).toBe(200);
  });

  it("is served without the api role, and gives the database's figures when the log is down", async () => {
    const { runtime } = api;
    const environment = { ...runtime.environment, usageTopic: `${runtime.environment.usageTopic}.missing` };
    const worker = await startApi({ ...runtime, environment }, { host: "127.0.0.1", port: 0, operationsOnly: true });
    const { body } = await apiClient(worker.url).get("/metrics").finally(worker.stop);
    expect(sample(body, "log_up")).toBe(0);
    expect(sample(body, "lag_records")).toBeNaN();
    expect(sample(body, "verdicts_total")).toBe(5);
  });

  it("has every metric that an alert uses, and each is in the manual", async () => {
    const served = [...(await scrape()).matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name);
    expect(served).toEqual(expect.arrayContaining(readFileSync(RULES, "utf8").match(/meterline_\w+/g) as string[]));
    const manual = readFileSync(join(projectRoot, "docs/deploying.md"), "utf8");
    expect(served.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
  });

  describeWithPrograms(["promtool"], "under promtool", () => {
    it("is well formed", async () => promtool(["check", "metrics"], await scrape()));
  });
});

describeWithPrograms(["promtool"], "the alert rules", () => {
  it("are well formed", () => promtool(["check", "rules", RULES]));

  it("fire when they should, and each has a test", () => {
    promtool(["test", "rules", RULE_TESTS]);
    const tested = readFileSync(RULE_TESTS, "utf8");
    const rules: { alert: string }[] = parse(readFileSync(RULES, "utf8")).groups[0].rules;
    expect(rules.filter(({ alert }) => !tested.includes(`alertname: ${alert}\n`))).toEqual([]);
  });
});
