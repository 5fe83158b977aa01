import type { Command } from "commander";
import { EXIT } from "../exit-status.js";
import { print } from "../output.js";
import { type ApiOptions, apiCommand, withApi } from "../with-api.js";

export function addErase(program: Command): void {
  apiCommand(program, "erase <customer>", "erase a customer's event properties, name and metadata for good")
    .requiredOption("--yes", "confirm it, since it cannot be undone")
    .action(erase);
}

async function erase(id: string, options: ApiOptions): Promise<void> {
  const erasure = await withApi(
    options,
    (client) => client.post("/customers/{id}/erase", { params: { path: { id } } }),
    {
      invoicing: true,
    },
  );
  print(options, erasure, ({ customer, cycles, finished }) => {
    const frozen = `Cycles that are frozen: ${cycles}.`;
    if (finished) return `Erased ${customer}. ${frozen}`;
    return `The erasure of ${customer} has begun, and the invoicer finishes it once history can be changed. ${frozen}`;
  });
  if (!erasure.finished) process.exitCode = EXIT.attention;
}
