import type { Command } from "commander";
import { EXIT } from "../exit-status.js";
import { plural, print } from "../output.js";
import { type ApiOptions, apiCommand, withApi } from "../with-api.js";
import { addHistoryMigrate } from "./history-migrate.js";

export function addHistory(program: Command): void {
  const history = program.command("history").description("move and archive the stored events and facts");
  apiCommand(history, "archive", "move what is older than METERLINE_RETENTION into the archive now").action(archive);
  apiCommand(history, "thaw", "put archived months back into history for a day")
    .option("--customer <name>", "only this customer")
    .option("--from <time>", "the first instant of event time")
    .option("--to <time>", "the instant after the last")
    .action(thaw);
  addHistoryMigrate(history);
}

async function archive(options: ApiOptions): Promise<void> {
  const run = await withApi(options, (client) => client.post("/history/archive"), { invoicing: true });
  print(options, run, ({ months, skipped, files, rows }) => {
    const written = `${plural(rows.events, "event")} and ${plural(rows.facts + rows.replayed, "fact")}`;
    return [
      months + skipped === 0
        ? "Nothing is due for the archive."
        : `Archived ${plural(months, "customer month")}. Wrote ${written} to ${plural(files, "file")}.`,
      ...(skipped > 0 ? [`In use, and left for the next run: ${plural(skipped, "customer month")}.`] : []),
    ].join("\n");
  });
  if (run.skipped > 0) process.exitCode = EXIT.attention;
}

async function thaw(options: ApiOptions & Partial<Record<"customer" | "from" | "to", string>>): Promise<void> {
  const { customer, from, to } = options;
  const thawed = await withApi(options, (client) => client.post("/history/thaw", { body: { customer, from, to } }));
  print(
    options,
    thawed,
    ({ months, rows }) => `Thawed ${plural(months, "customer month")}, with ${plural(rows, "row")}.`,
  );
}
