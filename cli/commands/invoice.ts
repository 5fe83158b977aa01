import { type Command, Option } from "commander";
import type { Invoice } from "../../domain/invoicing/invoice.js";
import { getInvoice, type InvoiceQuery, listInvoices } from "../../store/invoices.js";
import { allPages } from "../../store/page.js";
import { invoiceListText, invoiceText } from "../invoice-text.js";
import { print } from "../output.js";
import { type StoreOptions, storeCommand, withRuntime } from "../with-runtime.js";

type ListOptions = StoreOptions & Pick<InvoiceQuery, "customer" | "status">;

export function addInvoice(program: Command): void {
  const invoice = program.command("invoice").description("work with invoices");
  storeCommand(invoice, "list", "list invoices by customer and period")
    .option("--customer <name>", "only this customer's")
    .addOption(new Option("--status <status>", "only these").choices(["draft", "final"]))
    .action(list);
  storeCommand(invoice, "show <id>", "show an invoice and its lines").action(show);
}

async function list(options: ListOptions): Promise<void> {
  const { customer, status } = options;
  const data: Invoice[] = [];
  await withRuntime(options, async (runtime) => {
    for await (const invoice of allPages((page) => listInvoices(runtime, { customer, status, ...page })))
      data.push(invoice);
  });
  print(options, { data, next: null }, () => invoiceListText(data));
}

async function show(id: string, options: StoreOptions): Promise<void> {
  print(options, await withRuntime(options, (runtime) => getInvoice(runtime, id)), invoiceText);
}
