import { cpSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { createEnforcer } from "../../sdk/enforcement/index.js";
import { fakePolicyResolver, outageStore, recordSignals } from "../../sdk/testing/index.js";

function setUp() {
  const root = mkdtempSync(join(tmpdir(), "buffer-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const store = outageStore(fakePolicyResolver({ acme: { calls: { allowance: 1000 } } }));
  const { onSignal, types } = recordSignals();
  const start = (name, more = {}) =>
    createEnforcer({ ...store, bufferDir: join(root, name), flushIntervalMs: 3_600_000, onSignal, ...more });
  return { root, store, types, start };
}
const spend = async (enforcer, properties?) =>
  enforcer.commit(await enforcer.reserve("acme", "calls", 1), 1, properties);

it("compacts away delivered usage, and keeps what is unsent and each lease's total", async () => {
  const { root, store, start } = setUp();
  const enforcer = start("live");
  for (let count = 0; count < 110; count++) await spend(enforcer, { padding: "x".repeat(40_000) });
  await enforcer.flush();
  await spend(enforcer);
  await enforcer.reserve("acme", "calls", 50);
  store.down();
  await expect(enforcer.flush()).rejects.toThrow();
  await spend(enforcer);
  const [own] = readdirSync(join(root, "live"));
  expect(readdirSync(join(root, "live", own))).toEqual(["2.log"]);
  expect(statSync(join(root, "live", own, "2.log")).size).toBeLessThan(2000);

  // What a crash at this moment would leave, long silent.
  cpSync(join(root, "live"), join(root, "crashed"), { recursive: true });
  utimesSync(join(root, "crashed", own), 0, 0);
  await expect(enforcer.close()).rejects.toThrow();
  store.up();
  const heir = start("crashed");
  await heir.flush();
  expect(store.events).toHaveLength(112);
  expect(new Set(store.events.map(({ id }) => id)).size).toBe(112);
  // The last commit was admitted in the outage, on no lease.
  expect((await heir.balance("acme", "calls")).remaining).toBe("889");
  await heir.close();
});

it("says what to do when the folder cannot be made", () => {
  const { root, start } = setUp();
  writeFileSync(join(root, "file"), "");
  expect(() => start("file")).toThrow(expect.objectContaining({ code: "bufferFailed" }));
});

it("sends from memory while the disk fails, even past usage that the server refuses", async () => {
  const { root, store, types, start } = setUp();
  const send = async (events) => [...(await store.usage.send(events.slice(1))), { index: 0, message: "refused" }];
  const enforcer = start("live", { usage: { send } });
  renameSync(join(root, "live"), join(root, "gone"));
  writeFileSync(join(root, "live"), "");
  await spend(enforcer);
  await spend(enforcer);
  await enforcer.flush();
  expect(new Set(types())).toEqual(new Set(["bufferFailed", "usageRejected"]));
  rmSync(join(root, "live"));
  await enforcer.close();
  expect(store.events).toHaveLength(1);
});
