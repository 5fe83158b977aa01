import { reconcile } from "../../../store/reconciliation/reconcile.js";
import { reconciliationSchema } from "../../../store/reconciliation/report-schema.js";
import { scopeSchema } from "../../../store/reconciliation/scope.js";
import type { Runtime } from "../../../store/runtime.js";
import type { App } from "../app.js";

export function addReconciliationRoutes(app: App, runtime: Runtime): void {
  const config = { scope: "read" } as const;
  // Each run reads every event in its scope, so runs take turns and leave the connections to rating.
  let turn: Promise<unknown> = Promise.resolve();

  app.get(
    "/reconciliation",
    {
      config,
      schema: {
        summary: "Check the raw events, facts, counters, wallets and invoices against each other",
        querystring: scopeSchema,
        response: { 200: reconciliationSchema },
      },
    },
    ({ query }) => {
      const report = turn.then(() => reconcile(runtime, query));
      turn = report.catch(() => undefined);
      return report;
    },
  );
}
