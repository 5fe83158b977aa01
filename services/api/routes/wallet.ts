import { z } from "zod";
import { currencySchema, nameSchema } from "../../../domain/documents/index.js";
import { topUpRequestSchema } from "../../../domain/notifications/index.js";
import { grantRequestSchema } from "../../../domain/wallet/index.js";
import {
  createGrant,
  getTopUpRule,
  getWallet,
  listWalletTransactions,
  removeTopUpRule,
  revokeGrant,
  setTopUpRule,
} from "../../../store/wallet/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { idempotencyHeaders, idempotent } from "../idempotent.js";
import { decimalText, idParams, instantText, listOf, newestFirst, pageQuery } from "../schemas.js";

const grantSchema = z
  .object({
    id: z.string(),
    status: z.enum(["scheduled", "active", "expired", "revoked"]),
    currency: z.string(),
    amount: decimalText,
    remaining: decimalText,
    revoked: decimalText.nullable().describe("What its revocation has taken back"),
    revokedAt: instantText.nullable(),
    paid: decimalText.nullable(),
    start: instantText.nullable(),
    expires: instantText.nullable(),
    priority: z.int(),
    charges: z.array(z.string()).readonly().nullable(),
    where: z.record(z.string(), z.unknown()).nullable(),
    createdAt: instantText,
  })
  .meta({ id: "Grant" });

const walletSchema = z
  .object({
    balance: decimalText.describe("What is left of the grants in `currency` that are valid now"),
    currency: z.string().nullable(),
    grants: z.array(grantSchema).readonly(),
  })
  .meta({ id: "Wallet" });

const transactionSchema = z
  .object({
    id: z.string(),
    kind: z.enum(["grant", "debit", "refund", "expiry", "revocation"]),
    time: instantText,
    amount: decimalText.describe("What it adds to the balance"),
    currency: z.string(),
    grantId: z.string(),
    factId: z.string().nullable().describe("On a debit or a refund"),
  })
  .meta({ id: "WalletTransaction" });

const topUpSchema = z
  .object({
    below: decimalText,
    amount: decimalText,
    currency: z.string(),
    due: z.boolean().describe("It has fired, and no new credit has lifted the balance since"),
  })
  .meta({ id: "TopUpRule" });

const currency = currencySchema.optional().describe("By default that of the customer's plan, else the catalog's");

export function addWalletRoutes(app: App, runtime: Runtime): void {
  app.post(
    "/customers/:id/grants",
    {
      schema: {
        summary: "Add a grant to a customer's wallet",
        params: idParams,
        headers: idempotencyHeaders,
        body: grantRequestSchema,
        response: { 201: grantSchema },
      },
    },
    async (request, reply) => {
      const { params, body } = request;
      return reply
        .code(201)
        .send(await idempotent(runtime, request, (tx) => createGrant(runtime, tx, params.id, body)));
    },
  );
  app.post(
    "/customers/:id/grants/:grant/revoke",
    {
      schema: {
        summary: "Take back what is left of a grant",
        params: idParams.extend({ grant: nameSchema }),
        response: { 200: grantSchema },
      },
    },
    ({ params }) => runtime.db.transaction((tx) => revokeGrant(runtime, tx, params.id, params.grant)),
  );
  app.get(
    "/customers/:id/wallet",
    {
      config: { scope: "read" },
      schema: {
        summary: "A customer's balance and grants",
        params: idParams,
        querystring: z.object({ currency }),
        response: { 200: walletSchema },
      },
    },
    ({ params, query }) => getWallet(runtime, { ...query, customer: params.id }),
  );
  app.get(
    "/customers/:id/wallet/transactions",
    {
      config: { scope: "read" },
      schema: {
        summary: "List a wallet's transactions, oldest first",
        params: idParams,
        querystring: pageQuery.extend({ currency, order: newestFirst }),
        response: { 200: listOf(transactionSchema) },
      },
    },
    ({ params, query }) => listWalletTransactions(runtime, { ...query, customer: params.id }),
  );

  const topUp = "/customers/:id/wallet/top-up";
  const answersRule = { params: idParams, response: { 200: topUpSchema } };
  app.put(
    topUp,
    { schema: { summary: "Set when the webhook wallet.topUpDue is raised", body: topUpRequestSchema, ...answersRule } },
    ({ params, body }) => setTopUpRule(runtime, params.id, body),
  );
  app.get(
    topUp,
    { config: { scope: "read" }, schema: { summary: "A customer's top-up rule", ...answersRule } },
    ({ params }) => getTopUpRule(runtime.db, params.id),
  );
  app.delete(
    topUp,
    {
      schema: {
        summary: "Remove a customer's top-up rule",
        params: idParams,
        response: { 204: z.null().describe("It has none now") },
      },
    },
    async ({ params }, reply) => {
      await removeTopUpRule(runtime, params.id);
      return reply.code(204).send(null);
    },
  );
}
