import { StripeClient } from "../../infra/payments/stripe-client.js";
import { connectStripe, queueTopUps, raiseDeclined, raiseOverdue } from "../../store/payments/index.js";
import { readHalt } from "../../store/recovery/index.js";
import { type Role, type Runtime, repeat, together } from "../runtime/index.js";
import { pushNext } from "./push-next.js";

export { takeStripeEvent } from "./stripe-events.js";

const INTERVAL_MS = 500;
/** They share the client's rate. */
const PUSHES_AT_ONCE = 4;

/** The invoicer's part in getting paid. Several may run at once. */
export function startCollecting(runtime: Runtime): Role {
  const overdue = repeat(runtime, "raise overdue invoices", INTERVAL_MS, () => raiseOverdue(runtime));
  if (runtime.config.stripe === undefined) return overdue;
  const client = new StripeClient(runtime.config.stripe, runtime.clock);
  let connected = false;
  return together(
    overdue,
    repeat(runtime, "queue top-ups", INTERVAL_MS, async () => {
      if ((await readHalt(runtime.db)).halt) return false;
      if (!connected) await connectStripe(runtime);
      connected = true;
      await raiseDeclined(runtime);
      return queueTopUps(runtime);
    }),
    ...Array.from({ length: PUSHES_AT_ONCE }, () =>
      repeat(runtime, "push to Stripe", INTERVAL_MS, (signal) => pushNext(runtime, client, signal)),
    ),
  );
}
