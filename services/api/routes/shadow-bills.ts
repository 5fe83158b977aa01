import { createHash } from "node:crypto";
import { z } from "zod";
import { COMPARISON_LIMITS, comparisonSchema, STATUSES } from "../../../domain/comparison/index.js";
import { nameSchema, parseWith } from "../../../domain/documents/index.js";
import {
  addShadowBill,
  KEPT_SHADOW_BILLS,
  listShadowBills,
  listShadowPeriods,
  readShadowBill,
  runShadowBill,
  shadowBillSchema,
} from "../../../store/comparison/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { idempotencyHeaders, idempotent } from "../idempotent.js";
import { idParams, listOf, pageQuery } from "../schemas.js";
import { comparisonBody } from "./comparisons.js";

const uploadQuery = z.strictObject({
  name: nameSchema.default("Invoices").describe("What to call it, such as the file's name"),
  tolerance: z.string().optional().describe("The largest difference that agrees. By default 0.01"),
  onlyListed: z.enum(["true", "false"]).optional().describe("Leaves out our invoices that have no counterpart"),
  dates: z.enum(["dayFirst", "monthFirst"]).optional().describe("How to read 01/03/2026"),
});

export function addShadowBillRoutes(app: App, runtime: Runtime): void {
  const config = { scope: "read" } as const;
  const closing = new AbortController();
  const running = new Set<Promise<void>>();
  app.addHook("onClose", async () => {
    closing.abort();
    await Promise.all(running);
  });

  app.post(
    "/shadow-bills",
    {
      config: { scope: "admin", body: "bytes" },
      bodyLimit: COMPARISON_LIMITS.bytes,
      validatorCompiler: () => (): boolean => true,
      schema: {
        summary: "Compare a file of another system's invoices with ours, and keep the result",
        description:
          "The body is a file that `meterline compare` reads, of at most 20 MB. The answer does not wait for the result.",
        consumes: ["application/octet-stream"],
        querystring: uploadQuery,
        headers: idempotencyHeaders,
        body: z.string().meta({ format: "binary" }),
        response: { 202: shadowBillSchema },
      },
    },
    async (request, reply) => {
      const { name, tolerance, onlyListed, dates } = parseWith(uploadQuery, request.query, "invalidRequest");
      const { uploadedInvoices } = await import("../../../infra/files/invoices/uploaded-invoices.js");
      const bytes = request.body as unknown as Buffer;
      const invoices = await uploadedInvoices(bytes, name, { dayOrder: dates });
      const asked = parseWith(
        comparisonBody,
        { invoices, tolerance, onlyListed: onlyListed === "true" },
        "invalidRequest",
      );
      const { headers, method, url } = request;
      const sentBody = createHash("sha256").update(bytes).digest("hex");
      let added: string | undefined;
      const { id } = await idempotent(runtime, { headers, method, url, sentBody }, async (tx) => {
        added = await addShadowBill(tx, name, runtime.clock.nowUs());
        return { id: added };
      });
      if (id === added) {
        const run: Promise<void> = runShadowBill(runtime, id, asked, closing.signal)
          .catch((error) => request.log.error({ err: error }, "A shadow bill failed"))
          .finally(() => running.delete(run));
        running.add(run);
      }
      return reply.code(202).send(await readShadowBill(runtime, id));
    },
  );

  app.get(
    "/shadow-bills",
    {
      config,
      schema: {
        summary: `The last ${KEPT_SHADOW_BILLS} shadow bills, newest first`,
        response: { 200: z.object({ data: z.array(shadowBillSchema) }) },
      },
    },
    async () => ({ data: await listShadowBills(runtime) }),
  );

  app.get(
    "/shadow-bills/:id",
    {
      config,
      schema: { summary: "A shadow bill and its progress", params: idParams, response: { 200: shadowBillSchema } },
    },
    ({ params }) => readShadowBill(runtime, params.id),
  );

  app.get(
    "/shadow-bills/:id/periods",
    {
      config,
      schema: {
        summary: "A shadow bill's periods, each currency's largest difference first",
        params: idParams,
        querystring: pageQuery.extend({ status: z.enum(STATUSES).optional() }),
        response: { 200: listOf(comparisonSchema.shape.periods.element) },
      },
    },
    ({ params, query }) => listShadowPeriods(runtime, params.id, query),
  );
}
