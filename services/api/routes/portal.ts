import { z } from "zod";
import { currencySchema, positiveSchema } from "../../../domain/documents/index.js";
import { MeterlineError } from "../../../domain/values/index.js";
import { getCustomer } from "../../../store/accounts/index.js";
import type { Needs } from "../../../store/needs.js";
import { getSpendAlert, removeSpendAlert, setSpendAlert } from "../../../store/notifications/index.js";
import { readSummary } from "../../../store/portal/index.js";
import { readBurnDown } from "../../../store/wallet/index.js";
import type { App } from "../app.js";
import { decimalText, idParams, instantText } from "../schemas.js";
import { forecastSchema } from "./series.js";

const named = z.object({ id: z.string(), name: z.string().nullable() });
const meterSchema = z.object({
  meter: z.string(),
  additive: z.boolean(),
  charges: z.array(z.object({ charge: z.string(), displayName: z.string().nullable() })).readonly(),
  dimensions: z.array(z.string()).readonly().describe("Its charges' `groupBy`, and the link's `dimensions`"),
});
const summarySchema = named
  .extend({
    seller: z.string().nullable(),
    timezone: z.string(),
    plan: z.string().nullable().describe("Its `displayName`, or else its name"),
    meters: z.array(meterSchema).readonly().describe("Those that the current cycle bills"),
    forecast: forecastSchema.nullable(),
    invoiceId: z.string().nullable().describe("The current cycle's, if it has one of its own"),
    isPayer: z.boolean().describe("Whether it has had members. `meters` and `forecast` cover theirs too"),
    children: z.array(named).readonly().describe("The first 1,000"),
  })
  .meta({ id: "CustomerSummary" });

const burnDownSchema = z.object({
  currency: z.string().nullable(),
  days: z
    .array(z.object({ start: instantText, used: decimalText, balance: decimalText.describe("At its end") }))
    .readonly(),
});

const alertSchema = z.object({ amount: decimalText, currency: z.string() });

/** What the portal's page needs, besides the routes that it shares with the console. */
export function addPortalRoutes(app: App, runtime: Needs<"catalogs" | "clock" | "db" | "environment">): void {
  const { db } = runtime;
  const config = { scope: "read" } as const;
  app.get(
    "/customers/:id/summary",
    {
      config,
      schema: { summary: "A customer's plan, meters and forecast", params: idParams, response: { 200: summarySchema } },
    },
    ({ params, portalLink }) => readSummary(runtime, params.id, portalLink?.dimensions),
  );
  app.get(
    "/customers/:id/wallet/burn-down",
    {
      config,
      schema: {
        summary: "A wallet's balance on each of the last 30 days",
        params: idParams,
        querystring: z.object({ currency: currencySchema.optional() }),
        response: { 200: burnDownSchema },
      },
    },
    ({ params, query }) => readBurnDown(runtime, { ...query, customer: params.id }),
  );

  const alert = "/customers/:id/spend-alert";
  app.get(
    alert,
    {
      config,
      schema: {
        summary: "A customer's own spend alert",
        params: idParams,
        response: { 200: z.object({ alert: alertSchema.nullable() }) },
      },
    },
    async ({ params }) => ({ alert: await getSpendAlert(db, (await getCustomer(db, params.id)).id) }),
  );
  app.put(
    alert,
    {
      schema: {
        summary: "Raise alert.triggered when a cycle's usage costs this much",
        params: idParams,
        body: z.strictObject({ amount: positiveSchema.describe("In the currency of the current cycle") }),
        response: { 200: z.object({ alert: alertSchema }) },
      },
    },
    async ({ params, body }) => {
      const { forecast } = await readSummary(runtime, params.id);
      if (forecast === null) throw new MeterlineError("conflict", "No plan covers the customer now");
      return { alert: await setSpendAlert(runtime, params.id, body.amount, forecast.currency) };
    },
  );
  app.delete(
    alert,
    {
      schema: {
        summary: "Remove a customer's spend alert",
        params: idParams,
        response: { 200: z.object({ alert: alertSchema.nullable() }) },
      },
    },
    async ({ params }) => {
      await removeSpendAlert(db, params.id);
      return { alert: null };
    },
  );
}
