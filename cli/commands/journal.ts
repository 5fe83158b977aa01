import { pipeline } from "node:stream/promises";
import { type Command, InvalidArgumentError } from "commander";
import type { Client } from "../../sdk/client/index.js";
import { print } from "../output.js";
import { type ApiOptions, apiCommand, withApi, withDataOption, withServerOptions } from "../with-api.js";

interface ExportOptions extends ApiOptions {
  readonly customer?: string;
}

const UP_TO_DATE = { invoicing: true };

export function addJournal(program: Command): void {
  const journal = program.command("journal").description("work with the double-entry journal");
  const inMonth = (name: string, description: string): Command =>
    apiCommand(journal, name, description).argument("<month>", "such as 2026-03", month);
  inMonth("export", "print a month's entries as CSV")
    .option("--customer <name>", "only this customer's")
    .action(exportMonth);
  inMonth("close", "close a month for good, with every month before it").action(close);
  withServerOptions(withDataOption(program.command("focus")))
    .description("print usage and cost as FOCUS 1.2 CSV")
    .argument("<month>", "in which the periods start, such as 2026-03", month)
    .option("--customer <name>", "only this customer's")
    .action(exportFocus);
}

function month(text: string): string {
  if (/^\d{4}-(?:0[1-9]|1[0-2])$/.test(text)) return text;
  throw new InvalidArgumentError("Expected a month such as 2026-03.");
}

function exportMonth(month: string, options: ExportOptions): Promise<void> {
  const query = { month, customer: options.customer, format: options.json ? "json" : "csv" } as const;
  return printStream(options, (client) => client.get("/journal", { params: { query }, parseAs: "stream" }));
}

function exportFocus(month: string, options: ExportOptions): Promise<void> {
  const query = { month, customer: options.customer };
  return printStream(options, (client) => client.get("/exports/focus", { params: { query }, parseAs: "stream" }));
}

/** The client's types do not follow `parseAs`. */
function printStream(options: ApiOptions, read: (client: Client) => Promise<unknown>): Promise<void> {
  const work = async (client: Client): Promise<void> =>
    pipeline((await read(client)) as AsyncIterable<Uint8Array>, process.stdout, { end: false });
  return withApi(options, work, UP_TO_DATE);
}

async function close(month: string, options: ApiOptions): Promise<void> {
  const closed = await withApi(options, (client) => client.post("/journal/close", { body: { month } }), UP_TO_DATE);
  print(options, closed, () => `The journal is closed up to the end of ${closed.month}.`);
}
