import { z } from "zod";
import type { Renderer } from "../../../infra/documents/renderer.js";
import { DOCUMENT_FORMATS } from "../../../infra/documents/source.js";
import { readDocumentSource } from "../../../store/invoicing/index.js";
import type { Needs } from "../../../store/needs.js";
import type { App } from "../app.js";
import { takingTurns } from "../in-turn.js";
import { idParams } from "../schemas.js";

const DOCUMENTS = {
  pdf: { summary: "An invoice as a PDF, with Factur-X inside", type: "application/pdf", extension: "pdf" },
  ubl: { summary: "A final invoice as an EN 16931 e-invoice in UBL", type: "application/xml", extension: "xml" },
};
const fileSchema = z.unknown().meta({ type: "string", format: "binary" });

export function addDocumentRoutes(app: App, runtime: Needs<"catalogs" | "db">): void {
  let renderer: Promise<Renderer> | undefined;
  app.addHook("onClose", async () => (await renderer)?.close());
  // However many requests wait, only these few hold an invoice. Some are read while others are rendered.
  const inTurn = takingTurns(4);

  for (const format of DOCUMENT_FORMATS) {
    const { summary, type, extension } = DOCUMENTS[format];
    const response = { 200: { description: "The document", content: { [type]: { schema: fileSchema } } } };
    app.get(
      `/invoices/:id/${format}`,
      { config: { scope: "read" }, schema: { summary, params: idParams, response } },
      async ({ params }, reply) => {
        const { name, bytes } = await inTurn(async () => {
          const source = await readDocumentSource(runtime, params.id);
          renderer ??= import("../../../infra/documents/renderer.js").then(({ openRenderer }) => openRenderer());
          const { id, number, creditNote } = source.invoice;
          return {
            name: number === null ? `draft-${id}` : `${creditNote ? "credit-note" : "invoice"}-${number}`,
            bytes: await (await renderer).render({ format, source }),
          };
        });
        reply.type(type).header("content-disposition", `attachment; filename="${name}.${extension}"`);
        return reply.send(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
      },
    );
  }
}
