import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { addArchiveRoutes } from "./archive.js";
import { addAuditRoutes } from "./audit.js";
import { addBudgetRoutes } from "./budgets.js";
import { addCatalogRoutes } from "./catalog.js";
import { addCatalogEditingRoutes } from "./catalog-editing.js";
import { addComparisonRoutes } from "./comparisons.js";
import { addConsoleRoutes } from "./console.js";
import { addContractRoutes } from "./contracts.js";
import { addCustomerRoutes } from "./customers.js";
import { addDocumentRoutes } from "./documents.js";
import { addErasureRoutes } from "./erasure.js";
import { addEventRoutes } from "./events.js";
import { addExportRoutes } from "./exports.js";
import { addFactRoutes } from "./facts.js";
import { addFinalizeRoutes } from "./finalize.js";
import { addFinanceRoutes } from "./finance.js";
import { addHealthRoutes } from "./health.js";
import { addIngestRoutes } from "./ingest.js";
import { addInvoiceRoutes } from "./invoices.js";
import { addJournalRoutes } from "./journal.js";
import { addKeyRoutes } from "./keys.js";
import { addLaneRoutes } from "./lanes.js";
import { addLeaseRoutes } from "./leases.js";
import { addLineFactRoutes } from "./line-facts.js";
import { addMarginRoutes } from "./margin.js";
import { addMetricsRoutes } from "./metrics.js";
import { addOpenApiRoutes } from "./openapi.js";
import { addOverviewRoutes } from "./overview.js";
import { addPaymentRoutes } from "./payments.js";
import { addPortalRoutes } from "./portal.js";
import { addPortalLinkRoutes } from "./portal-links.js";
import { addReconciliationRoutes } from "./reconciliation.js";
import { addReplayRoutes } from "./replay.js";
import { addReservationRoutes } from "./reservations.js";
import { addSendRoutes } from "./sends.js";
import { addSeriesRoutes } from "./series.js";
import { addShadowBillRoutes } from "./shadow-bills.js";
import { addSourceRoutes } from "./sources.js";
import { addSubscriptionRoutes } from "./subscriptions.js";
import { addWalletRoutes } from "./wallet.js";
import { addWebhookRoutes } from "./webhooks.js";

/** Adding routes does no I/O. Timers and the like start in an `onListen` hook, and end in an `onClose` hook. */
type AddRoutes = (app: App, runtime: Runtime) => void | Promise<void>;

/** Served by every process that listens, whatever its roles. */
export const OPERATIONS_ROUTES: readonly AddRoutes[] = [addHealthRoutes, addMetricsRoutes];

export const ROUTES: readonly AddRoutes[] = [
  // They are added in this order, which is also that of the OpenAPI document.
  ...OPERATIONS_ROUTES,
  addOpenApiRoutes,
  addIngestRoutes,
  addEventRoutes,
  addSendRoutes,
  addSourceRoutes,
  addCatalogRoutes,
  addCatalogEditingRoutes,
  addCustomerRoutes,
  addErasureRoutes,
  addSeriesRoutes,
  addSubscriptionRoutes,
  addInvoiceRoutes,
  addFinalizeRoutes,
  addDocumentRoutes,
  addPaymentRoutes,
  addJournalRoutes,
  addFinanceRoutes,
  addComparisonRoutes,
  addShadowBillRoutes,
  addExportRoutes,
  addWalletRoutes,
  addContractRoutes,
  addBudgetRoutes,
  addReservationRoutes,
  addLeaseRoutes,
  addReconciliationRoutes,
  addLineFactRoutes,
  addFactRoutes,
  addWebhookRoutes,
  addReplayRoutes,
  addOverviewRoutes,
  addMarginRoutes,
  addLaneRoutes,
  addArchiveRoutes,
  addPortalLinkRoutes,
  addPortalRoutes,
  addKeyRoutes,
  addAuditRoutes,
  addConsoleRoutes,
];
