import type { Command } from "commander";
import { MeterlineError } from "../../domain/values/index.js";
import { readConfig } from "../../infra/config/config.js";
import { createLogger } from "../../infra/logger.js";
import { type OutputOptions, print, progressBar } from "../output.js";
import { withDataOption } from "../with-api.js";

export function addHistoryMigrate(history: Command): void {
  withDataOption(history.command("migrate"))
    .description("move the history from Postgres to the ClickHouse at CLICKHOUSE_URL, while the servers run")
    .option("--json", "print JSON")
    .action(migrate);
}

async function migrate(options: OutputOptions & { readonly data: string }): Promise<void> {
  const { openRuntime, prepareEnvironment } = await import("../../services/runtime/index.js");
  const { migrateHistory } = await import("../../store/history/index.js");
  const config = readConfig(process.env, options.data);
  const runtime = await openRuntime(config, createLogger(config.logLevel ?? "error"));
  const bar = progressBar("Copying and checking", 1);
  try {
    await prepareEnvironment(runtime);
    const outcome = await migrateHistory(runtime, bar.update);
    bar.stop();
    print(options, outcome, ({ switched }) =>
      switched ? "The history was copied and checked, and is now in ClickHouse." : "The history is in ClickHouse.",
    );
  } catch (error) {
    if (!(error instanceof MeterlineError) || error.code !== "historyUnavailable" || !error.cause) throw error;
    const remedy = "Check CLICKHOUSE_URL and run this again: it goes on from where it stopped.";
    throw new MeterlineError(error.code, `A request to ClickHouse failed: ${String(error.cause).trim()}\n${remedy}`);
  } finally {
    bar.stop();
    await runtime.close();
  }
}
