import { z } from "zod";
import { eraseCustomer } from "../../../store/erasure/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { idParams, instantText } from "../schemas.js";

const erasureSchema = z
  .object({
    customer: z.string(),
    erasedAt: instantText,
    erasedBefore: instantText.nullable().describe("No event dated earlier is rated again. Null with no event or cycle"),
    cycles: z.int().describe("How many are frozen"),
    finished: z.boolean().describe("False while history is still to be gone through"),
  })
  .meta({ id: "Erasure" });

export function addErasureRoutes(app: App, runtime: Runtime): void {
  app.post(
    "/customers/:id/erase",
    {
      schema: {
        summary: "Erase a customer's event properties, name and metadata, and freeze its closed cycles",
        description:
          "It cannot be undone. Final invoices stay. Answers 409 while a cycle with usage is open, and 202 if a sink " +
          "falls behind or history cannot be reached meanwhile: the erasure then finishes by itself. Repeating it is safe.",
        params: idParams,
        response: { 200: erasureSchema, 202: erasureSchema },
      },
    },
    async ({ params }, reply) => {
      const erasure = await eraseCustomer(runtime, params.id);
      return reply.code(erasure.finished ? 200 : 202).send(erasure);
    },
  );
}
