import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { MeterlineError, messageOf } from "../../domain/values/index.js";
import { DOCUMENT_FORMATS, type DocumentFormat } from "../../infra/documents/source.js";
import { EXIT } from "../exit-status.js";
import { print, printable } from "../output.js";
import { type ApiOptions, apiCommand, type LocalNeeds, withApi } from "../with-api.js";

interface DocumentOptions extends ApiOptions {
  readonly output?: string;
}

const DESCRIPTIONS = {
  pdf: "write an invoice as a PDF, with Factur-X inside",
  ubl: "write a final invoice as an EN 16931 e-invoice in UBL",
};

export function addDocumentCommands(invoice: Command, needs: LocalNeeds): void {
  for (const format of DOCUMENT_FORMATS) {
    apiCommand(invoice, `${format} <id>`, DESCRIPTIONS[format])
      .option("--output <file>", "write it here, and not to standard output")
      .action(async (id: string, options: DocumentOptions, command: Command) => {
        if (options.output === undefined && (options.json || (format === "pdf" && process.stdout.isTTY))) {
          command.error("error: name a file with --output", { exitCode: EXIT.usage });
        }
        await write(await fetchDocument(id, format, options, needs), options);
      });
  }
}

async function fetchDocument(
  id: string,
  format: DocumentFormat,
  options: ApiOptions,
  needs: LocalNeeds,
): Promise<Buffer> {
  const request = { params: { path: { id } }, parseAs: "arrayBuffer" } as const;
  const bytes: unknown = await withApi(options, (client) => client.get(`/invoices/{id}/${format}`, request), needs);
  return Buffer.from(bytes as ArrayBuffer);
}

async function write(bytes: Buffer, options: DocumentOptions): Promise<void> {
  const { output: file } = options;
  if (file === undefined) return void process.stdout.write(bytes);
  await writeFile(file, bytes).catch((error: unknown) => {
    throw new MeterlineError("unwritableFile", `${file} cannot be written: ${messageOf(error)}`);
  });
  print(options, { file, bytes: bytes.length }, () => printable(`Wrote ${file}`));
}
