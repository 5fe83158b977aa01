import type { Command } from "commander";
import { type AppliedCatalog, applyCatalog } from "../../store/catalogs.js";
import { readCatalogFile } from "../catalog-file.js";
import { shortTime } from "../invoice-text.js";
import { type OutputOptions, plural, print, table } from "../output.js";
import { type StoreOptions, storeCommand, withRuntime } from "../with-runtime.js";

export function addCatalog(program: Command): void {
  const catalog = program.command("catalog").description("check or apply a catalog");
  catalog
    .command("check <file>")
    .description("check a catalog without applying it")
    .option("--json", "print JSON")
    .action(check);
  storeCommand(catalog, "apply <file>", "make a catalog the current version").action(apply);
}

async function check(file: string, options: OutputOptions): Promise<void> {
  const { meters, plans, spec } = await readCatalogFile(file);
  const result = { valid: true, meters: meters.size, plans: plans.size, subscriptions: spec.subscriptions.length };
  const counts = [
    plural(result.meters, "meter"),
    plural(result.plans, "plan"),
    plural(result.subscriptions, "subscription"),
  ];
  print(options, result, () => `The catalog is valid: ${counts.join(", ")}.`);
}

async function apply(file: string, options: StoreOptions): Promise<void> {
  const catalog = await readCatalogFile(file);
  print(options, await withRuntime(options, (runtime) => applyCatalog(runtime, catalog)), appliedText);
}

function appliedText({ version, changed, effectiveAt, keptPeriods, subscriptions }: AppliedCatalog): string {
  const reach = effectiveAt === null ? "to all usage" : `to periods that start from ${effectiveAt}`;
  const lines = [`Version ${version} ${changed ? "is applied" : "is unchanged"}. It applies ${reach}.`];
  if (subscriptions.imported > 0) lines.push(`Imported ${plural(subscriptions.imported, "subscription")}.`);
  for (const id of subscriptions.replayJobIds)
    lines.push(`A subscription reaches back to past usage: replay ${id} follows it.`);
  if (keptPeriods.count > 0) {
    const rows = keptPeriods.first.map((period) => [
      period.customer,
      shortTime(period.periodStart),
      period.catalogVersion,
    ]);
    lines.push(
      `On an older version: ${plural(keptPeriods.count, "open period")}${keptPeriods.count > rows.length ? ", among them" : ""}:`,
      table(["Customer", "Period from", "Version>"], rows),
      "To reprice them, apply the catalog again with --reprice.",
    );
  }
  return lines.join("\n");
}
