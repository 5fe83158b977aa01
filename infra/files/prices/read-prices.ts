import { fileFault, inFile } from "../file-fault.js";
import { readWhole } from "../read-whole.js";
import { litellmPrices } from "./litellm-prices.js";
import type { PriceFile, PriceOptions } from "./price-file.js";
import { tablePrices } from "./table-prices.js";

/** Several times LiteLLM's file. A catalog is at most 5 MB. */
const MAX_BYTES = 32 * 1024 * 1024;

/** Reads a CSV, a workbook, or LiteLLM's price file. Any price in doubt refuses the whole file. */
export async function readPrices(path: string, name: string, options: PriceOptions): Promise<PriceFile> {
  try {
    const prices = await read(path, options);
    if (prices.rows.size === 0) throw fileFault("emptyFile", "No row has a price");
    return prices;
  } catch (error) {
    throw inFile(name, error);
  }
}

function read(path: string, options: PriceOptions): Promise<PriceFile> {
  const names = [options.by ?? "model", ...(options.columns?.values() ?? [])];
  return readWhole(path, {
    holds: "Prices",
    maxBytes: MAX_BYTES,
    hints: { map: new Map(names.map((name) => [name, name])), sheet: options.sheet },
    table: (table) => tablePrices(table, options),
    json: async (text) => litellmPrices(text, options),
  });
}
