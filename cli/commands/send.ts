import type { Command } from "commander";
import type { UsageEvent } from "../../domain/events/event.js";
import { findOversize } from "../../domain/events/event-size.js";
import { Rejection } from "../../domain/events/verdict.js";
import { createUsageEncoder } from "../../infra/codecs/usage-encoder.js";
import { currentCatalog } from "../../store/catalogs.js";
import type { Runtime } from "../../store/runtime.js";
import { EXIT } from "../exit-status.js";
import { plural, print } from "../output.js";
import { type FileOptions, readUsageFiles, reportRejected, withFileOptions } from "../usage-files.js";
import { catchUp, type StoreOptions, storeCommand, withRuntime } from "../with-runtime.js";

interface SendOptions extends FileOptions, StoreOptions {
  readonly wait?: boolean;
}

interface Sent {
  read: number;
  sent: number;
  rejected: number;
}

export function addSend(program: Command): void {
  withFileOptions(storeCommand(program, "send <file...>", "write usage files to the usage topic"))
    .option("--wait", "wait until a running server has rated and stored everything")
    .action(async (files: readonly string[], options: SendOptions) => {
      const result = await withRuntime(options, (runtime) => send(runtime, files, options));
      print(
        options,
        result,
        ({ read, sent, rejected }) => `${plural(read, "row")} read: ${sent} sent, ${rejected} rejected.`,
      );
      if (result.rejected > 0) process.exitCode = EXIT.attention;
    });
}

/** Sending a file again is safe, after a failure too: its events have the same identities. */
async function send(runtime: Runtime, files: readonly string[], options: SendOptions): Promise<Sent> {
  const { log, registry, environment, clock } = runtime;
  const encoder = createUsageEncoder(registry, environment.usageTopic);
  const counts: Sent = { read: 0, sent: 0, rejected: 0 };
  for await (const rows of readUsageFiles(files, options, (await currentCatalog(runtime))?.catalog, clock.nowUs())) {
    const events: UsageEvent[] = [];
    for (const row of rows) {
      const event = row.event instanceof Rejection ? row.event : (findOversize(row.event) ?? row.event);
      if (event instanceof Rejection) reportRejected(row, event);
      else events.push(event);
    }
    await log.append(environment.usageTopic, await encoder.encode(events));
    counts.read += rows.length;
    counts.sent += events.length;
    counts.rejected += rows.length - events.length;
  }
  if (options.wait) await catchUp(runtime);
  return counts;
}
