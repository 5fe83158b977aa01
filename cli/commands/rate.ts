import type { Command } from "commander";
import { numberNames, propertyNames } from "../../domain/catalog/index.js";
import { excerpt, foldCustomer, named, type Status, withCustomers } from "../../domain/events/index.js";
import { MemoryBooks } from "../../domain/pipeline/index.js";
import { systemClock } from "../../infra/clock.js";
import { readCatalogFile } from "../catalog-file.js";
import { EXIT } from "../exit-status.js";
import { invoiceText } from "../invoice-text.js";
import { type OutputOptions, plural, print, tell } from "../output.js";
import type { RejectedRow } from "../rejection-report.js";
import { type FileOptions, readUsageFiles, type UsageRow, withFileOptions } from "../usage-files.js";

interface RateOptions extends FileOptions, OutputOptions {
  readonly catalog: string;
}

export function addRate(program: Command): void {
  withFileOptions(program.command("rate <file...>"))
    .description("price usage files, or - for standard input, in memory, and print the draft invoices")
    .requiredOption("--catalog <file>", "the catalog, in YAML or JSON")
    .option("--json", "print JSON")
    .action(rate);
}

async function rate(files: readonly string[], options: RateOptions): Promise<void> {
  const catalog = withCustomers(await readCatalogFile(options.catalog), foldCustomer);
  const nowUs = systemClock.nowUs();
  const books = new MemoryBooks(catalog, "live", nowUs);
  const events: Record<"read" | Status, number> = { read: 0, rated: 0, unrated: 0, duplicate: 0, rejected: 0 };
  const unrated = new Map<string, number>();
  let unmetered = 0;
  const names = { properties: propertyNames(catalog), numbers: numberNames(catalog) };
  for await (const { batches, report } of readUsageFiles(files, options, names, nowUs)) {
    for await (const rows of batches) {
      const arrivals = rows.map(({ event }) => ({
        lane: 0,
        offset: events.read++,
        arrivedUs: nowUs,
        event: named(event, foldCustomer),
      }));
      const rejected: RejectedRow[] = [];
      for (const [index, verdict] of (await books.rate(arrivals)).entries()) {
        events[verdict.status] += 1;
        if (verdict.status === "rejected") rejected.push({ ...verdict, line: (rows[index] as UsageRow).line });
        if (verdict.code === "noMeter") unmetered++;
        if (verdict.status === "unrated") unrated.set(verdict.message, (unrated.get(verdict.message) ?? 0) + 1);
      }
      report.add(rows.length, rejected);
    }
  }
  if (events.read > 0 && unmetered === events.read) {
    const types = [...new Set(Object.values(catalog.spec.meters).map(({ event }) => event))];
    tell(`No meter matches any row. The meters read ${types.map(excerpt).join(", ")}: check --type, and their filters`);
  }
  print(options, { events, invoices: await books.invoices() }, ({ invoices }) => {
    const { read, ...counts } = events;
    const summary = Object.entries(counts).map(([status, count]) => `${count.toLocaleString("en")} ${status}`);
    const reasons = [...unrated].map(([message, count]) => `\n  ${count.toLocaleString("en")} unrated: ${message}`);
    return [
      ...invoices.map(invoiceText),
      `${plural(read, "event")} read: ${summary.join(", ")}.${reasons.join("")}`,
    ].join("\n\n");
  });
  if (events.rejected > 0) process.exitCode = EXIT.attention;
}
