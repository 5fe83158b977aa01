import { pipeline } from "node:stream/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { writtenTimeSchema } from "../../domain/documents/index.js";
import type { Invoice } from "../../domain/invoicing/index.js";
import { allPages, type PageRequest } from "../../infra/db/page.js";
import type { Answer, Client } from "../../sdk/client/index.js";
import { EXIT } from "../exit-status.js";
import { invoiceListText, invoiceText } from "../invoice-text.js";
import { print } from "../output.js";
import { type ApiOptions, apiCommand, withApi } from "../with-api.js";
import { addDocumentCommands } from "./invoice-documents.js";

type ListOptions = ApiOptions & Partial<Pick<Invoice, "customer" | "status">>;

interface ExportOptions extends ApiOptions {
  readonly format: "csv" | "json";
  readonly customer?: string;
  readonly from?: string;
  readonly to?: string;
  readonly after?: number;
}

const UP_TO_DATE = { invoicing: true };

export function addInvoice(program: Command): void {
  const invoice = program.command("invoice").description("work with invoices");
  apiCommand(invoice, "list", "list invoices by customer and period")
    .option("--customer <name>", "only this customer's")
    .addOption(new Option("--status <status>", "only these").choices(["draft", "final"]))
    .action(list);
  apiCommand(invoice, "show <id>", "show an invoice and its lines").action(show);
  apiCommand(invoice, "finalize <id>", "finalize the invoice of a period that has ended").action(finalize);
  addDocumentCommands(invoice, UP_TO_DATE);
  apiCommand(invoice, "export", "print the final invoices for an accounting system, by number")
    .addOption(new Option("--format <format>", "CSV has a row for each line").choices(["csv", "json"]).default("csv"))
    .option("--customer <name>", "only this customer's")
    .option("--from <time>", "only periods that start at or after this", writtenTime)
    .option("--to <time>", "only periods that start before this", writtenTime)
    .option("--after <number>", "only invoices with a higher number", invoiceNumber)
    .action(exportInvoices);
}

function writtenTime(text: string): string {
  if (writtenTimeSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError("Expected a time such as 2026-01-31 or 2026-01-31T12:00:00Z.");
}

function invoiceNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

async function list(options: ListOptions): Promise<void> {
  const { customer, status } = options;
  const data: Invoice[] = [];
  async function work(client: Client): Promise<void> {
    const invoices = allPages((page) => client.get("/invoices", { params: { query: { customer, status, ...page } } }));
    for await (const invoice of invoices) data.push(invoice);
  }
  await withApi(options, work, UP_TO_DATE);
  print(options, { data, next: null }, () => invoiceListText(data));
}

async function show(id: string, options: ApiOptions): Promise<void> {
  const params = { path: { id } };
  print(options, await withApi(options, (client) => client.get("/invoices/{id}", { params }), UP_TO_DATE), invoiceText);
}

async function finalize(id: string, options: ApiOptions): Promise<void> {
  const params = { path: { id } };
  const invoice = await withApi(options, (client) => client.post("/invoices/{id}/finalize", { params }), UP_TO_DATE);
  print(options, invoice, invoiceText);
  if (invoice.status === "final") return;
  process.stderr.write("Not final yet: it waits for the rater, the fact sink or a replay. The request stands.\n");
  process.exitCode = EXIT.attention;
}

async function exportInvoices(options: ExportOptions): Promise<void> {
  const query = { customer: options.customer, from: options.from, to: options.to, after: options.after };
  const { invoiceCsv } = await import("../invoice-csv.js");
  async function work(client: Client): Promise<void> {
    const read = (page: PageRequest): Promise<Answer<"get", "/exports/invoices">> =>
      client.get("/exports/invoices", { params: { query: { ...query, ...page } } });
    // Asked for before anything is printed, so that a refusal leaves the output empty.
    const { keys } = await client.get("/exports/metadata-keys", { params: { query } });
    const asJson = options.json || options.format === "json";
    const text = asJson ? jsonList(allPages(read)) : invoiceCsv(allPages(read), keys);
    await pipeline(text, process.stdout, { end: false });
  }
  await withApi(options, work, UP_TO_DATE);
}

/** The shape of every list, written an item at a time. */
async function* jsonList(items: AsyncIterable<object>): AsyncGenerator<string> {
  yield '{"data":[';
  let separator = "";
  for await (const item of items) {
    yield `${separator}\n${JSON.stringify(item)}`;
    separator = ",";
  }
  yield '\n],"next":null}\n';
}
