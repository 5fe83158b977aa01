import { z } from "zod";
import { commitmentRequestSchema, oneOffRequestSchema } from "../../../domain/contracts/index.js";
import { creditNoteRequestSchema } from "../../../domain/invoicing/index.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../../infra/db/page.js";
import { getCustomer } from "../../../store/accounts/index.js";
import {
  addCommitment,
  addOneOff,
  getCommitment,
  listCommitments,
  listOneOffs,
} from "../../../store/contracts/index.js";
import { enterCreditNote, requestFinalize } from "../../../store/invoicing/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { invoiceSchema } from "../invoice-schema.js";
import { decimalText, idParams, instantText, listOf, pageQuery } from "../schemas.js";

const commitmentSchema = z
  .object({
    id: z.string(),
    type: commitmentRequestSchema.shape.type,
    status: z.enum(["scheduled", "active", "ended"]),
    currency: z.string(),
    amount: decimalText,
    start: instantText,
    end: instantText,
    charges: z.array(z.string()).readonly().nullable(),
    rollover: decimalText,
    rolledIn: decimalText.describe("What the term before it has added"),
    refunded: decimalText.describe("What credit notes against its invoice have taken back"),
    used: decimalText.describe("With the usage of the drafts"),
    remaining: decimalText.describe(
      "`amount` + `rolledIn` − `refunded` − `used`. Once it has ended, the sum of the next three",
    ),
    rolledOver: decimalText,
    lapsed: decimalText,
    trueUp: decimalText,
    runsOutAt: instantText
      .nullable()
      .describe("At the present rate. Null where it outlasts its term, or nothing remains"),
    burnDown: z
      .array(z.object({ start: instantText, used: decimalText, remaining: decimalText }))
      .readonly()
      .describe("For each cycle that has drawn on it: how much, and what was left after"),
    createdAt: instantText,
  })
  .meta({ id: "Commitment" });

const chargeSchema = z
  .object({
    id: z.string(),
    customer: z.string(),
    amount: decimalText,
    currency: z.string(),
    description: z.string(),
    time: instantText,
    invoiceId: z.string().nullable().describe("Null where it is on the next invoice of the customer's payer"),
    createdAt: instantText,
  })
  .meta({ id: "OneOff" });

export function addContractRoutes(app: App, runtime: Runtime): void {
  const { db } = runtime;
  const config = { scope: "read" } as const;
  async function paged<Each extends { id: string }>(
    customer: string,
    query: PageRequest,
    all: readonly Each[],
  ): Promise<Page<Each>> {
    await getCustomer(db, customer);
    const after = readCursor(query.cursor, z.string());
    return pageOf(all.slice(all.findIndex(({ id }) => id === after) + 1), query.limit, ({ id }) => id);
  }

  const commitments = "/customers/:id/commitments";
  app.post(
    commitments,
    {
      schema: {
        summary: "Add a commitment",
        params: idParams,
        body: commitmentRequestSchema,
        response: { 201: commitmentSchema },
      },
    },
    async ({ params, body }, reply) => {
      await db.transaction((tx) => addCommitment(runtime, tx, params.id, body));
      return reply.code(201).send(await getCommitment(runtime, params.id, body.id));
    },
  );
  app.get(
    commitments,
    {
      config,
      schema: {
        summary: "List commitments by start, with their burn-down",
        params: idParams,
        querystring: pageQuery,
        response: { 200: listOf(commitmentSchema) },
      },
    },
    async ({ params, query }) => paged(params.id, query, await listCommitments(runtime, params.id)),
  );

  const charges = "/customers/:id/charges";
  app.post(
    charges,
    {
      schema: {
        summary: "Add a one-off charge",
        params: idParams,
        body: oneOffRequestSchema,
        response: { 201: chargeSchema },
      },
    },
    async ({ params, body }, reply) =>
      reply.code(201).send(await db.transaction((tx) => addOneOff(runtime, tx, params.id, body))),
  );
  app.get(
    charges,
    {
      config,
      schema: {
        summary: "List one-off charges",
        params: idParams,
        querystring: pageQuery,
        response: { 200: listOf(chargeSchema) },
      },
    },
    async ({ params, query }) => paged(params.id, query, await listOneOffs(db, params.id)),
  );

  app.post(
    "/invoices/:id/credit-notes",
    {
      schema: {
        summary: "Credit a final invoice, whole or in part",
        description:
          "Answers 201 with the final credit note or, as a finalize request does, 202 with its draft. Repeating it is safe.",
        params: idParams,
        body: creditNoteRequestSchema,
        response: { 201: invoiceSchema, 202: invoiceSchema },
      },
    },
    async ({ params, body }, reply) => {
      const note = await requestFinalize(runtime, await enterCreditNote(runtime, params.id, body));
      return reply.code(note.status === "final" ? 201 : 202).send(note);
    },
  );
}
