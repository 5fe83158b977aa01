import { finishErasures, recheckErasures } from "../../store/erasure/index.js";
import { checkDueTopUps } from "../../store/wallet/index.js";
import { startCollecting } from "../payments/index.js";
import { type Role, type Runtime, repeat, together } from "../runtime/index.js";
import { startArchiving } from "./archiver.js";
import { Closer } from "./closer.js";
import { Finalizer } from "./finalizer.js";
import { fireAlerts } from "./fire-alerts.js";
import { Opener } from "./opener.js";
import { prune } from "./prune.js";
import { SpendWatch } from "./spend-watch.js";
import { ThresholdWatch } from "./threshold-watch.js";
import { WebhookSender } from "./webhook-sender.js";

export { catchUpInvoicing } from "./catch-up-invoicing.js";
export { openAllPeriods } from "./opener.js";

const INTERVAL_MS = 250;
const NOTIFY_INTERVAL_MS = 500;
const SPEND_INTERVAL_MS = 3000;
const ERASURE_INTERVAL_MS = 30_000;
const RECHECK_INTERVAL_MS = 600_000;
const PRUNE_INTERVAL_MS = 3_600_000;

/** Several may run at once: each step decides under a lock whether it is still to be done. */
export async function startInvoicer(runtime: Runtime): Promise<Role> {
  const opener = new Opener(runtime);
  const closer = new Closer(runtime);
  const finalizer = new Finalizer(runtime);
  const thresholds = new ThresholdWatch(runtime);
  const spending = new SpendWatch(runtime);
  const sender = new WebhookSender(runtime);
  const running = together(
    repeat(runtime, "open periods", INTERVAL_MS, (signal) => opener.step(signal)),
    repeat(runtime, "close periods", INTERVAL_MS, (signal) => closer.step(signal)),
    repeat(runtime, "finalize invoices", INTERVAL_MS, () => finalizer.step()),
    repeat(runtime, "invoice at thresholds", NOTIFY_INTERVAL_MS, (signal) => thresholds.step(signal)),
    repeat(runtime, "fire alerts", NOTIFY_INTERVAL_MS, () => fireAlerts(runtime)),
    repeat(runtime, "fire customers' spend alerts", SPEND_INTERVAL_MS, () => spending.step()),
    repeat(runtime, "check top-ups", NOTIFY_INTERVAL_MS, () => checkDueTopUps(runtime)),
    repeat(runtime, "send webhooks", NOTIFY_INTERVAL_MS, (signal) => sender.step(signal)),
    startCollecting(runtime),
    startArchiving(runtime),
    repeat(
      runtime,
      "finish erasures",
      ERASURE_INTERVAL_MS,
      async (signal) => void (await finishErasures(runtime, { signal })),
    ),
    repeat(runtime, "check erasures", RECHECK_INTERVAL_MS, () => recheckErasures(runtime)),
    repeat(runtime, "prune", PRUNE_INTERVAL_MS, () => prune(runtime)),
  );
  return {
    async stop(): Promise<void> {
      await running.stop();
      await sender.idle();
    },
  };
}
