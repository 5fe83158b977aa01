// One node: racer.js URL KEY BUFFER_DIR CUSTOMER [KILL_AFTER]. It takes single units until it is denied.
import { writeSync } from "node:fs";
import { createEnforcer } from "../../sdk/enforcement/index.js";

const [url, apiKey, bufferDir, customer = "", killAfter] = process.argv.slice(2);
const enforcer = createEnforcer({
  url,
  apiKey,
  bufferDir,
  leaseSize: 200,
  leaseMs: 1500,
  timeoutMs: 60_000,
  onOutage: "refuse",
});
let admitted = 0;
for (;;) {
  const outcome = await enforcer.reserveOutcome(customer, "calls", 1);
  if (outcome.outcome === "denied") break;
  if (!outcome.admitted()) throw new Error(outcome.message);
  await enforcer.commit(outcome.reservation, 1);
  if (++admitted === Number(killAfter)) {
    writeSync(1, String(admitted));
    process.kill(process.pid, "SIGKILL");
  }
}
await enforcer.close();
writeSync(1, String(admitted));
